"""A calculation as a tree, which questions can build on, and the program that it comes to."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple, Union

from finreason.training.synthetic.sheets import Figure

Formula = Union["Operation", Figure, str]  # a string is a constant, a row's label or a question's number


class Operation(NamedTuple):
    op: str
    left: Formula
    right: Formula


class Asked(NamedTuple):
    question: str
    program: str
    figures: Sequence[Figure]


def asked(question: str, formula: Formula, *more: Figure) -> Asked:
    steps: dict[Operation, str] = {}
    figures = list(more)

    def operand(part: Formula) -> str:
        if isinstance(part, Figure):
            figures.append(part)
            return part.literal
        if isinstance(part, str):
            return part
        if part not in steps:
            steps[part] = f"{part.op}({operand(part.left)}, {operand(part.right)})"
        return f"#{list(steps).index(part)}"

    bare = operand(formula)
    return Asked(question, ", ".join(steps.values()) or bare, figures)


def minus(left: Formula, right: Formula) -> Formula:
    return Operation("subtract", left, right)


def over(left: Formula, right: Formula) -> Formula:
    return Operation("divide", left, right)


def growth(new: Formula, old: Formula) -> Formula:
    return over(minus(new, old), old)


def total(parts: Sequence[Formula]) -> Formula:
    return reduce(lambda left, right: Operation("add", left, right), parts)


def mean(parts: Sequence[Formula]) -> Formula:
    return over(total(parts), f"const_{len(parts)}")


def rescaled(formula: Formula, scale: int, wanted: int) -> Formula:
    """From one unit to another, each given as its power of ten."""
    if scale == wanted:
        return formula
    return Operation(
        "multiply" if scale > wanted else "divide", formula, f"const_{10 ** abs(scale - wanted)}"
    )
