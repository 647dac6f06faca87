"""Random numbers and expressions. A number belongs to one split, by the hash of its digits."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Union

from finreason.arith.calculator import apply
from finreason.arith.postfix import CONSTANTS
from finreason.datasets.records import page_share

_RANK = {"+": 0, "-": 0, "*": 1, "/": 1, "^": 2}


def size_of(number: str) -> Fraction:
    return Fraction(number.replace(",", "").strip("-%"))


def value_of(number: str) -> Fraction:
    return size_of(number) * (-1 if number[0] == "-" else 1) / (100 if number[-1] == "%" else 1)


def split_of(number: str) -> str:
    size = str(size_of(number))
    share = 0.0 if size in CONSTANTS else page_share(size, "number")
    return "train" if share < 0.6 else "dev" if share < 0.8 else "test"


@dataclass(frozen=True)
class Numbers:
    rng: random.Random
    split: str
    lengths: tuple[int, ...]  # in digits; each entry is as likely

    def plain(self, longest: int = 99) -> str:
        rng = self.rng
        while True:
            length = min(rng.choice(self.lengths), longest)
            digits = str(rng.randrange(10 ** (length - 1), 10**length))
            places = rng.randint(1, length) if rng.random() < 0.3 else 0
            if places == length and length > 1:  # the leading zero counts
                digits = "0" + digits[1:]
            places = min(places, length - 1)
            whole, part = int(digits[: length - places]), digits[length - places :]
            number = (f"{whole:,}" if rng.random() < 0.35 else str(whole)) + f".{part}" * bool(part)
            if size_of(number) and split_of(number) == self.split:
                return number

    def any(self) -> str:
        chance = self.rng.random()
        return f"-{self.plain()}" if chance < 0.06 else f"{self.plain(3)}%" if chance < 0.09 else self.plain()


class Operation(NamedTuple):
    operator: str
    left: "Tree"
    right: "Tree"


Tree = Union[str, Operation]  # noqa: UP007


def draw_tree(rng: random.Random, operators: list[str], number: Callable[[], str], brackets: float) -> Tree:
    """The operators stand in this order from left to right. With chance `brackets`, any may come last."""
    if not operators:
        return number()
    last = min(reversed(range(len(operators))), key=lambda place: _RANK[operators[place]])
    if rng.random() < brackets:
        last = rng.randrange(len(operators))
    left, right = (
        draw_tree(rng, part, number, brackets) for part in (operators[:last], operators[last + 1 :])
    )
    return Operation(operators[last], left, right)


def evaluate(tree: Tree) -> Fraction:
    return value_of(tree) if isinstance(tree, str) else apply(tree.operator, *map(evaluate, tree[1:]))


def leaves(tree: Tree) -> tuple[str, ...]:
    return (tree,) if isinstance(tree, str) else leaves(tree.left) + leaves(tree.right)


def postfix(tree: Tree) -> str:
    return tree if isinstance(tree, str) else f"{postfix(tree.left)} {postfix(tree.right)} {tree.operator}"


def from_postfix(text: str) -> Tree:
    stack: list[Tree] = []
    for item in text.split():
        if item in _RANK:
            stack[-2:] = [Operation(item, *stack[-2:])]
        else:
            stack.append(item)
    (tree,) = stack
    return tree


def infix(tree: Tree, spelling: Mapping[str, str]) -> str:
    """With no more brackets than it needs."""
    if isinstance(tree, str):
        return tree

    def side(part: Tree, least: int) -> str:
        text = infix(part, spelling)
        return f"({text})" if not isinstance(part, str) and _RANK[part.operator] < least else text

    rank = _RANK[tree.operator]
    return side(tree.left, rank) + spelling[tree.operator] + side(tree.right, rank + 1)
