"""What the reranker is told: cues about the question, and features about one finished program.

A bundle stores its reranker's weights by these strings, so a string never changes its meaning. One that a
reranker has not seen counts for nothing.
"""

import math
from bisect import bisect
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np

from finreason.features.inputs import ITEM_FEATURES
from finreason.features.items import Item, Kind, Link
from finreason.features.words import Word, scale_of
from finreason.models.decoding.choices import Choices
from finreason.program import Result
from finreason.program.grammar import FIRST_OPERAND, FIRST_STEP, LOOKUP, NOTHING, OPERATIONS, Prefix

_SIZES = (0.0005, 0.02, 0.2, 0.6, 0.9999, 1.0001, 1.5, 4, 20, 100, 1e4, 1e7)
_SHARES = (0.001, 0.1, 0.2, 0.35, 0.5, 0.65)
_NAMES = np.uint16(Link.LABEL | Link.HEADER | Link.BEFORE | Link.AFTER | Link.YEAR | Link.LOOSE | Link.VALUE)
_OPERATIONS = (*(operation.name for operation in OPERATIONS), "lookup")


def _within(limit: int, number: float) -> int:
    return int(max(-limit, min(limit, number)))


def _sign(value: float) -> int:
    return int(value > 0) - int(value < 0)


def _size(result: Result) -> str:
    return result if isinstance(result, str) else f"{_sign(result)} {bisect(_SIZES, abs(result))}"


def _place(a: Item, b: Item) -> str:
    if a.row >= 0 and b.row >= 0:
        return f"rows {_within(2, a.row - b.row)} columns {_within(2, a.column - b.column)}"
    if a.sentence >= 0 and b.sentence >= 0:
        return f"sentences {_within(2, a.sentence - b.sentence)} {_sign(a.position - b.position)}"
    return f"kinds {a.kind} {b.kind}"


@cache
def _trait(place: int, index: int) -> str:
    return f"pick {place} trait {ITEM_FEATURES[index]}"


class ProgramFeatures:
    """One query, with what the descriptions of all its programs share."""

    def __init__(self, choices: Choices) -> None:
        self.choices, inputs = choices, choices.inputs
        words, ages = choices.query.aged_words
        self.words = words[: ages.count(0)]
        self.named = inputs.links[:, : len(self.words)] & _NAMES > 0  # [items, words]
        weights = inputs.word_weights[: len(self.words)]
        self.weights = weights / (weights.sum() + 0.3)
        self.on_page = self.named[[item.kind != Kind.ASKED for item in choices.items]].any(0)
        self.telling = self.named.sum(0) < 0.6 * len(self.named)
        self.overlaps = (self.named @ self.weights).tolist()
        self.scale = scale_of(self.words[::-1])
        self._known: dict[tuple[object, ...], list[str]] = {}

    def cues(self) -> list[str]:
        """The question's words and pairs of words. In a pair, `*` stands for what names something."""
        named = zip(self.words, self.on_page.tolist(), strict=True)
        plain = ["*" if on_page and word.key and not word.literal else word.form for word, on_page in named]
        earlier = [exchange.program for exchange in self.choices.query.recent[:2]]
        last = [f"turn {age} {p.steps[-1].op if p and p.steps else ''}" for age, p in enumerate(earlier)]
        pairs = map(" ".join, pairwise(["^", *plain]))
        return list(
            dict.fromkeys([*(word.form for word in self.words), *pairs, *last, f"turns {len(earlier)}"])
        )

    def _operand(self, action: int) -> str:
        if action < FIRST_OPERAND:
            return "" if action == NOTHING else f"#{action - FIRST_STEP}"
        option = self.choices.option(action)
        if option.item < 0:
            return option.text
        item = self.choices.items[option.item]
        return f"r{item.position}" if item.kind == Kind.RESULT else "n"

    def _around(self, item: Item) -> list[Word]:
        view = self.choices.query.view
        if item.kind == Kind.MENTION:
            return view.sentences[item.sentence][max(item.position - 4, 0) : item.position + 3]
        return (
            view.table.labels[item.row][:4] + view.table.headers[max(item.column, 0)][:4]
            if item.row >= 0
            else []
        )

    def _pick(self, place: int, index: int) -> list[str]:
        item, overlap = self.choices.items[index], self.overlaps[index]
        features = [
            f"kind {item.kind}",
            f"overlap {item.kind} {bisect(_SHARES, overlap)}",
            f"behind {bisect(_SHARES, max(self.overlaps) - overlap)}",
            f"scale {item.scale - self.scale if self.scale and item.scale >= 0 else ''}",
        ]
        if len(telling := np.flatnonzero(self.named[index] & self.telling)):
            before = [word.form for word in self.words[: telling[0]] if word.form != "the"]
            features.append(f"after {before[-1] if before else '^'}")
            features.append(
                f"first {not (self.on_page & self.telling & (self.weights > 0.05))[: telling[0]].any()}"
            )
        features += [f"near {word.form}" for word in self._around(item)]
        traits = np.flatnonzero(self.choices.inputs.features[index] == 1).tolist()
        return [f"pick {place} {feature}" for feature in features] + [
            _trait(place, trait) for trait in traits
        ]

    def _pair(self, place: int, op: str, left: int, right: int) -> list[str]:
        a, b = self.choices.items[left], self.choices.items[right]
        apart = self.named[left] != self.named[right]
        only = [np.flatnonzero(apart & self.named[index]).tolist() for index in (left, right)]
        order = (
            _sign(sum(only[1]) / len(only[1]) - sum(only[0]) / len(only[0]))
            if all(only)
            else list(map(bool, only))
        )
        years = _within(2, a.year - b.year) if a.year and b.year else ""
        features = [
            f"place {_place(a, b)}",
            f"order {order}",
            f"years {years}",
            f"order {order} years {years}",
            f"order {order} larger {_sign(abs(a.value) - abs(b.value))}",
            f"scales {a.scale - b.scale if min(a.scale, b.scale) >= 0 else ''}",
            f"percents {a.literal.endswith('%')} {b.literal.endswith('%')}",
        ]
        return [f"pair {place} {way}{feature}" for feature in features for way in ("", f"{op} ")]

    def _fit(self, *picks: int) -> list[str]:
        """How much of the question the operands name together, and how much they leave to other items."""
        covered = self.named[list(picks)].any(0)
        left = self.on_page & ~covered
        years = sum(
            word.form == "<year>" and unused for word, unused in zip(self.words, left.tolist(), strict=True)
        )
        return [
            f"picks {min(len(picks), 5)}",
            f"covered {bisect(_SHARES, float(self.weights @ covered))}",
            f"left over {bisect(_SHARES, float(self.weights @ left))}",
            f"gain {bisect(_SHARES, float((self.named @ (self.weights * ~covered)).max()))}",
            f"years unused {min(2, years)}",
        ]

    def _once(self, describe: Callable[..., list[str]], *arguments: object) -> list[str]:
        key = (describe.__name__, *arguments)
        return self._known.get(key) or self._known.setdefault(key, describe(*arguments))

    def features(self, prefix: Prefix, result: Result) -> list[str]:
        query, names = self.choices.query, [_OPERATIONS[op] for op, _, _ in prefix.steps]
        shape = " ".join(
            f"{_OPERATIONS[op]}({self._operand(left)},{self._operand(right)})"
            for op, left, right in prefix.steps
        )
        options = list(map(self.choices.option, prefix.picks))
        picks = list(dict.fromkeys(option.item for option in options if option.item >= 0))
        features = [
            f"shape {shape}",
            f"operations {' '.join(names)}",
            f"last {names[-1]}",
            f"size {_size(result)}",
            f"size {_size(result)} by {' '.join(names[-2:])}",
            *self._once(self._fit, *sorted(picks)),
            *(f"form {option.form} {option.text if option.item < 0 else ''}" for option in options),
        ]
        if isinstance(result, float) and prefix.steps[-1][0] != LOOKUP:
            earlier = (exchange.result for exchange in query.recent if isinstance(exchange.result, float))
            features.append(f"on page {round(abs(result), 6) in query.view.value_counts}")
            features.append(f"repeats {any(math.isclose(one, result, rel_tol=1e-4) for one in earlier)}")
        for place, index in enumerate(picks[:3]):
            features += self._once(self._pick, place, index)
        for place, pair in enumerate(pairwise(picks[:3])):
            features += self._once(self._pair, place, names[0], *pair)
        return features
