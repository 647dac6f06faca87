"""Numbers as programs, cells and sentences write them."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

_LITERAL = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?", re.ASCII)
_IN_TEXT = re.compile(
    r"(?=[-−.\d])(?P<sign>(?<![\w%.)])[-−])?"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
    r"(?P<percent> ?%)?"
    # FinQA repeats each percentage and negative in brackets: "5% ( 5 % )", "-23 ( 23 )".
    r"(?: \( -?(?P=digits)(?: %)? \))?",
    re.ASCII,
)
# What FinQA's conversion left of quotation marks and apostrophes: U+201C became "201c".
CODE_POINT_QUOTE = re.compile(r"(?<![\d.,])(?:201[cd]|2019(?=s\b)|201[89](?=[a-z]))")
YEARS = range(1980, 2061)  # any other four digits are an amount
PLAIN_SIGNS = str.maketrans("−×÷", "-*/")


class Number(NamedTuple):
    text: str  # as a program writes it: no separators, "%" kept
    value: float
    start: int
    end: int


@lru_cache(maxsize=4096)
def literal_value(text: str) -> float | None:
    """The value of `1,200`, `-5%`, `const_100` or `const_m1`; None for anything else."""
    text = text.strip().replace(",", "")
    if text.startswith("const_"):
        text = "-1" if text == "const_m1" else text.removeprefix("const_")
    percent = text.endswith("%")
    digits = text.removesuffix("%").rstrip()
    if not _LITERAL.fullmatch(digits):
        return None
    value = float(digits) / 100 if percent else float(digits)
    return value if math.isfinite(value) else None


def cell_value(text: str) -> float | None:
    """A cell as the table operations read it: `$ -7 ( 7 )` is -7, while `(23)` and `-` are no number."""
    return literal_value(text.replace("$", "").partition("(")[0])


def find_numbers(text: str) -> list[Number]:
    """Every number in a sentence or cell, once each."""
    found = []
    for match in _IN_TEXT.finditer(text):
        if CODE_POINT_QUOTE.match(text, match.start("digits")):
            continue
        sign, percent = "-" * bool(match["sign"]), "%" * bool(match["percent"])
        literal = sign + match["digits"].replace(",", "") + percent
        if (value := literal_value(literal)) is not None:
            found.append(Number(literal, value, *match.span()))
    return found


def logit(probability: float) -> float:
    """Finite at 0 and at 1."""
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(bounded / (1 - bounded))


def is_year(text: str) -> bool:
    return len(text) == 4 and text.isascii() and text.isdigit() and int(text) in YEARS


def format_number(value: float, places: int = 5) -> str:
    """For people: thousands separated, no trailing zeros."""
    text = f"{value:,.{places}f}"
    if "." in text:
        text = text.rstrip("0").rstrip(".")
    return "0" if text == "-0" else text
