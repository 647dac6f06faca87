"""A figure: one number of a report, with all that its place says about it."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

POWERS = {"thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}


class Unit(NamedTuple):
    currency: str = ""
    power: int = 0  # of ten: 6 for millions
    kind: str = ""  # "per share", one of those below, or "" for an amount

    @staticmethod
    @cache
    def of(text: str) -> "Unit":
        """From a reader's "$ million", "thousand", "$ per share" or "%"."""
        if text == "%":
            return PERCENT
        words = text.removesuffix("per share").split()
        power = POWERS[words.pop()] if words and words[-1] in POWERS else 0
        return Unit("".join(words), power, "per share" * text.endswith("per share"))


PERCENT = Unit(kind="percent")  # held as a fraction, and shown times 100
PERCENT_ALREADY = Unit(kind="percent already")  # 14.1 for 14.1%
POINTS = Unit(kind="points")  # between two percentages
RATIO = Unit(kind="ratio")  # shown as a percentage if the question asks for one


class Address(NamedTuple):
    """A cell, a whole row or a sentence of an excerpt. With none of them, the question."""

    excerpt: int
    row: int | None = None
    column: int | None = None
    sentence: int | None = None


@dataclass(frozen=True, slots=True)
class Figure:
    address: Address
    text: str  # as a program writes it; for a whole row, its label
    unit: Unit
    place: str  # the address, for a person: "Income!B7"
    line: str = ""  # the row's label, or the sentence
    section: str = ""
    header: str = ""
    title: str = ""  # of the table
