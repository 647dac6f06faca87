"""Items are what an encoder reads: facts for the retriever, numbers and rows for the generator."""

import math
from dataclasses import dataclass, field
from enum import IntEnum, IntFlag, auto
from itertools import pairwise

from finreason.features.words import Word, loose
from finreason.numeric import YEARS


class Kind(IntEnum):
    CELL = 0
    ROW = 1
    MENTION = 2  # a number in a sentence
    SENTENCE = 3
    ASKED = 4  # a number in the question
    RESULT = 5  # of an earlier turn


class Link(IntFlag):
    """The ways in which a word of the question can match an item."""

    LABEL = auto()
    HEADER = auto()
    CAPTION = auto()
    SECTION = auto()  # the row's section, or the sentence before
    BEFORE = auto()
    AFTER = auto()
    SENTENCE = auto()
    PHRASE = auto()  # between the number and its neighbours
    LOOSE = auto()  # a synonym or inflection of a word close to the item
    PAIR = auto()  # begins or ends a pair of words close to the item
    WIDE_PAIR = auto()  # the same, in its header, section or sentence
    YEAR = auto()
    NEXT_YEAR = auto()
    VALUE = auto()
    OWN = auto()  # belongs to the earlier question that the item answered


_LOOSE = int(Link.LOOSE)
Keys = dict[str, int]  # a word's key, loose key or pair -> its Link bits

TRAITS = (
    *(kind.name for kind in Kind),
    *("percent negative magnitude fraction small hundred year_like dollar thousand million billion").split(),
    *("row_0 first_row last_row row_place column_0 first_column last_column column_place").split(),
    *("one_column two_columns three_columns height total sum_above sum_beside column_max").split(),
    *("dated latest earliest crowded first_number last_number respectively").split(),
    *["after_table", "beside_table", "distance", "repeated", "numbers", "length"],
)


@dataclass(slots=True)
class Item:
    kind: Kind
    traits: dict[str, float] = field(default_factory=dict)  # named in TRAITS
    keys: Keys = field(default_factory=dict)
    literal: str = ""
    value: float = 0.0
    row: int = -1
    column: int = -1
    sentence: int = -1
    position: int = -1  # in its sentence
    year: int = 0
    scale: int = -1  # the power of ten that its unit stands for, where that is known


def link(keys: Keys, words: list[Word], bit: Link, pair: Link | None = None, loosely: bool = False) -> Keys:
    """Add `words` to `keys` under `bit`, and return `keys`."""
    content, known = [word.key for word in words if word.key], keys.get
    value = int(bit)
    for name in content:
        keys[name] = known(name, 0) | value
    if loosely:
        for key, name in zip(content, map(loose, content), strict=True):
            if name != key:
                keys[name] = known(name, 0) | _LOOSE
    if pair is not None:
        value = int(pair)
        for name in map(" ".join, pairwise(content)):
            keys[name] = known(name, 0) | value
    return keys


def merged(*all_keys: Keys) -> Keys:
    result = dict(all_keys[0])
    for keys in all_keys[1:]:
        for name, bits in keys.items():
            result[name] = result.get(name, 0) | bits
    return result


def dated(keys: Keys, year: int) -> Keys:
    return merged(keys, {str(year): Link.YEAR.value, str(year + 1): Link.NEXT_YEAR.value}) if year else keys


def number_traits(literal: str, value: float) -> dict[str, float]:
    whole = value == int(value)
    return {
        "percent": literal.endswith("%"),
        "negative": value < 0,
        "magnitude": min(math.log10(abs(value) + 0.01), 12) / 4,
        "fraction": not whole,
        "small": whole and 0 <= value <= 12,
        "hundred": value == 100,
        "year_like": whole and int(value) in YEARS,
    }
