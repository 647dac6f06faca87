"""Text as the models see it. FinQA's lower-cased, spaced-out text and ordinary text come out alike."""

import re
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from finreason.datasets.benchmarks.finqa_text import repaired
from finreason.documents.periods import MONTHS
from finreason.numeric import CODE_POINT_QUOTE, find_numbers, is_year

STOPWORDS = frozenset(
    (
        "a an and are as at be by did do does for from had has have how in is it its much of on or our s "
        "that the their these this to was we were what which with , ; : ( ) $ ?"
    ).split()
)
_COUNTS = {
    word: str(n) for n, word in enumerate(("one two three four five six seven eight nine ten").split(), 1)
}
_SPELLED_OUT = {
    "r&d": "research and development",
    "sg&a": "selling general and administrative",
    "g&a": "general and administrative",
    "d&a": "depreciation and amortization",
    "pp&e": "property plant and equipment",
    "eps": "earnings per share",
    "cogs": "cost of goods sold",
    "capex": "capital expenditures",
    "opex": "operating expenses",
    "yoy": "year over year",
    "ytd": "year to date",
    "vs": "versus",
    "pct": "percent",
    "%": "percent",
    "&": "and",
    "sept": "september",
    **{month[:3]: month for month in MONTHS},
}
# Words that reports use for one another. The first stands for the group.
_SYNONYMS = (
    "revenue sale turnover",
    "income earning profit",
    "expense cost spend spending spent expenditure",
    "debt borrowing",
    "stockholder shareholder shareowner",
    "employee headcount workforce staff",
    "repurchase buyback",
    "beginning opening start",
    "end ending closing",
    "foreign international",
    "quarter 3",  # months
    "half 6",
)
_SCALES = {"thousand": 3, "million": 6, "billion": 9}
_MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_PERIODS = [
    (re.compile(rf"({_MONTH})(?: ?\.)? (\d\d?),?((?:19|20)\d\d)\b"), r" \1 \2 , \3"),  # "dec . 312012"
    (re.compile(r"\b(?:fy|fiscal (?:year )?')\s?'?(?:20)?(\d\d)\b"), r"fiscal 20\1"),
    (re.compile(r"\b\d\d?/\d\d?/([0-5]\d)\b"), r" 20\1 "),
    (re.compile(r"\b\d\d?/\d\d?/([89]\d)\b"), r" 19\1 "),
    (re.compile(r"\b\d\d?/\d\d?/(\d{4})\b"), r" \1 "),
    (re.compile(r"\b(?:\d{1,2}-)?([a-z]{3})-(?:20)?([0-3]\d)\b"), r"\1 20\2"),
    *(
        (re.compile(rf"\b(?:q{n}|{n}q|{n}(?:st|nd|rd|th) quarter)\b"), f"{word} quarter")
        for n, word in enumerate(("first", "second", "third", "fourth"), 1)
    ),
]
# Every period but "fy" has a digit. A pattern that starts with one skips the rest of the text quickly.
_PERIOD_HINT = re.compile(r"\d(?:(?:19|20)\d\d|/\d|(?<='.)|(?<=[a-z]-.)|(?<=q[1-4])|(?<=[1-4])(?:q|.. q))")
_WORD = re.compile(r"[^\W\d_]+(?:&[a-z]+)?|[,;:()$?%&]")


class Word(NamedTuple):
    form: str  # what the vocabulary embeds: the word, or <num>, <pct>, <year>, <day>
    key: str  # what is matched between question and page; empty for a stopword
    literal: str = ""  # a number, as a program writes it
    value: float = 0.0


def stem(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 4 and word.endswith(("xes", "sses")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


_GROUP = {word: group.split()[0] for group in _SYNONYMS for word in group.split()}


@lru_cache(maxsize=100_000)
def loose(key: str) -> str:
    """A key that synonyms and a word's inflections share. A number stays as it is."""
    name = _GROUP.get(key, key)
    return name if name[0].isdigit() else "~" + name[:5]


@lru_cache(maxsize=100_000)
def _plain(text: str) -> tuple[Word, ...]:
    return tuple(
        Word(word, "" if word in STOPWORDS else _COUNTS.get(word) or stem(word))
        for word in _SPELLED_OUT.get(text, text).split()
    )


def split_words(text: str) -> list[Word]:
    if text.endswith(" ."):  # a sentence as FinQA writes them
        text = repaired(text)
    text = text.lower().replace("\\n", " ")
    for pattern, replacement in _PERIODS if "fy" in text or _PERIOD_HINT.search(text) else ():
        text = pattern.sub(replacement, text)
    if "201" in text:
        text = CODE_POINT_QUOTE.sub(" ", text)
    words: list[Word] = []
    position = 0
    for number in find_numbers(text):
        words += chain.from_iterable(map(_plain, _WORD.findall(text, position, number.start)))
        position = number.end
        before = words[-1].form if words else ","
        if number.text.endswith("%"):
            form = "<pct>"
        elif is_year(text[number.start : number.end]) and before != "$":
            form = "<year>"
        elif before in MONTHS and number.text.isdigit() and number.value <= 31:
            form = "<day>"
        else:
            form = "<num>"
        words.append(Word(form, number.text.lstrip("-").rstrip("%"), number.text, number.value))
    words += chain.from_iterable(map(_plain, _WORD.findall(text, position)))
    return words


def scale_of(words: list[Word]) -> int:
    """The power of ten of the first "thousands", "millions" or "billions"; 0 for none."""
    return next((_SCALES[word.key] for word in words if word.key in _SCALES), 0)


def years_of(words: list[Word]) -> list[int]:
    return [int(word.value) for word in words if word.form == "<year>"]
