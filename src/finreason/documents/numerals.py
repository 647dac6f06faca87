"""A cell's text as a number, however it is signed, grouped, footnoted or abbreviated."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from finreason import numeric

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
RAISED_DIGITS = str.maketrans("0123456789()", SUPERSCRIPTS + "⁽⁾")
CURRENCY = (
    r"(?:US|AU?|CA?|HK|NZ|S|R)?\$|[€£¥₹₩]|Rs(?![a-z])\.?"
    r"|USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY|RMB|SEK|NOK|DKK|HKD|SGD|NZD|KRW|MXN|BRL|ZAR|PLN"
)
SCALES = {
    **dict.fromkeys(("k", "thousand", "thousands"), "thousand"),
    **dict.fromkeys(("lakh", "lakhs", "lac", "lacs"), "lakh"),
    **dict.fromkeys(("m", "mm", "mn", "mio", "million", "millions"), "million"),
    **dict.fromkeys(("crore", "crores", "crs"), "crore"),
    **dict.fromkeys(("b", "bn", "billion", "billions"), "billion"),
    **dict.fromkeys(("tn", "trillion", "trillions"), "trillion"),
}
MEASURE = r"(?:k?m[²³]|m[23]|sq\.? ?(?:m|ft)\.?|kg|km|[kMG]Wh)(?![a-z])"
FOOTNOTE = rf"(?:\((?:\d{{1,2}}|[a-z])\)|\[(?:\d{{1,2}}|[a-z])\]|[*†‡{SUPERSCRIPTS}⁽⁾])"

_SYMBOLS = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "Rs": "₹", "Rs.": "₹"}
_MINUS = r"\-−–‒‐‑"  # for use in a character class
_FIGURE = re.compile(
    rf"""(?P<before>(?:(?:[(+△▲▽▼{_MINUS}]|{CURRENCY}|[DC][Rr]\.?(?=\ ))\ ?){{0,3}})
    (?P<digits>\d{{1,3}}(?:[ '’]\d{{3}})+(?:[.,]\d+)?|\d[\d.,]*(?<=\d)|[.,]\d+)
    (?P<exponent>[eE][+-]?\d{{1,2}})?
    (?P<after>(?:\ ?(?:[)%x×]|/-|[{_MINUS}](?=\ ?€?$)|{CURRENCY}
        |(?i:[dc]r\b\.?|\([dc]r\.?\))
        |(?i:{"|".join(SCALES)}|pts?|bps|years|yrs)\b)){{0,3}})
    (?P<note>(?:[ ,]?{FOOTNOTE}){{0,6}})""",
    re.VERBOSE | re.ASCII,
)
_CURRENCY = re.compile(CURRENCY)
_PLAIN = re.compile(r"(-?)((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?)", re.ASCII)
_MEASURED = re.compile(rf"([-\d.,]+) ?{MEASURE}", re.ASCII)
_SIDE = re.compile(r"\(([dc]r)\.?\)|([dc]r)\b\.?", re.I)
_NOTHING = re.compile(
    rf"(?:{CURRENCY})? ?(?:[—―{_MINUS}]+|\*+|n/?[am]|n\.[am]\.?|nil|nan|-?inf|null|none"
    rf"|#[a-z/0]+[!?]?) ?(?:%|{CURRENCY})?",
    re.IGNORECASE,
)
_YEAR_AND_UNIT = re.compile(rf"20[0-4]\d (?:[%$£]|(?:{CURRENCY}) ?[a-zA-Z]+)")  # "2019 €m" heads a column
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?")
_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")


class Numeral(NamedTuple):
    digits: str  # with the points and commas of the file
    mark: str  # the decimal mark that the digits prove, or "" for 1250 and 1,250, which prove none
    decimals: int
    negative: bool = False
    exponent: int = 0
    currency: str = ""
    scale: str = ""
    percent: bool = False
    measure: bool = False  # 2.5x, 40 bps, 6.9 years: not an amount on the table's scale
    year: bool = False  # a bare number that could be a year
    side: str = ""  # "dr", "cr", "▲" or "▼": a mark whose meaning depends on the figures around it

    @property
    def marks(self) -> tuple[str, str, bool, bool]:
        """All that it says of its own unit."""
        return self.currency, self.scale, self.percent, self.measure

    @property
    def ambiguous(self) -> bool:
        return _EITHER.fullmatch(self.digits) is not None

    def value(self, mark: str) -> Decimal:
        """`mark` is the decimal mark of the file. It settles what 1,250 and 1.250 mean."""
        mark = self.mark or mark
        number = Decimal(self.digits.replace("," if mark == "." else ".", "").replace(",", "."))
        return (-number if self.negative and number else number).scaleb(self.exponent)

    def text(self, mark: str) -> str:
        """The value as a program writes it."""
        if self.exponent or self.digits[0] in "0.," or (self.mark or mark) != ".":
            return f"{self.value(mark):f}"
        return "-" * self.negative + self.digits.replace(",", "")


def _mark_and_decimals(digits: str) -> tuple[str, int]:
    if digits.isdigit() or _EITHER.fullmatch(digits):
        return "", 0
    mark = "." if _POINT.fullmatch(digits) else ","
    return mark, len(digits.rpartition(mark)[2]) if digits.count(mark) == 1 else 0


def currency_in(text: str) -> str:
    found = _CURRENCY.search(text)
    return _SYMBOLS.get(found[0], found[0]) if found else ""


def _arrow(signs: str) -> str:
    return "▲" if re.search("[△▲]", signs) else "▼" if re.search("[▽▼]", signs) else ""


@lru_cache(maxsize=1 << 16)
def _parse(text: str) -> Numeral | None:
    if plain := _PLAIN.fullmatch(text):
        year = len(text) < 7 and numeric.is_year(text.removesuffix(".0"))
        return Numeral(plain[2], *_mark_and_decimals(plain[2]), bool(plain[1]), year=year)
    if (measured := _MEASURED.fullmatch(text)) and (found := _parse(measured[1])):
        return found._replace(measure=True, year=False)
    match = _FIGURE.fullmatch(text.removeprefix("'"))
    if not match or _YEAR_AND_UNIT.fullmatch(text):
        return None
    digits = re.sub("[ '’]", "", match["digits"])
    side = _SIDE.search(match["before"] + match["after"])
    after = _SIDE.sub("", match["after"]).replace("/-", "")  # "500/-" is 500 rupees and no paise
    signs = match["before"] + after
    if not (_POINT.fullmatch(digits) or _COMMA.fullmatch(digits)) or (")" in signs and "(" not in signs):
        return None
    word = re.search("[a-z]+", _CURRENCY.sub("", after).lower())
    if word and word[0] in ("years", "yrs") and digits.isdigit():  # "5 years" heads a column
        return None
    return Numeral(
        digits,
        *_mark_and_decimals(digits),
        negative=re.search(f"[(△▲▽▼{_MINUS}]", signs) is not None,
        exponent=int(match["exponent"][1:]) if match["exponent"] else 0,
        currency=currency_in(signs),
        scale=SCALES.get(word[0], "") if word else "",
        percent="%" in signs,
        measure="×" in signs or (word is not None and word[0] not in SCALES),
        year=not (signs or match["after"]) and numeric.is_year(match["digits"].removesuffix(".0")),
        side=(side[1] or side[2]).lower() if side else _arrow(signs),
    )


def numeral(text: str) -> Numeral | None:
    if len(text) > 40:
        return None
    if text.isdigit() and text.isascii():
        return Numeral(text, "", 0, False, 0, "", "", False, False, len(text) == 4 and numeric.is_year(text))
    return _parse(text)


def is_nothing(text: str) -> bool:
    """A dash, "n/a" or a spreadsheet error: it stands where a figure would."""
    return len(text) <= 12 and _NOTHING.fullmatch(text) is not None


def is_amount(text: str) -> bool:
    found = numeral(text)
    return found is not None and not found.year


def is_year(text: str) -> bool:
    found = numeral(text)
    return found is not None and found.year


def plain_value(text: str) -> str:
    """One cell by itself, where the decimal mark is a point: "$(1,250)" is "-1250" and "—" is ""."""
    found = numeral(text.strip())
    if found is None or found.scale or found.side == "cr":
        return "" if is_nothing(text.strip()) else text
    return f"{found.value('.'):f}{'%' * found.percent}"


def decimal_mark(cells: Sequence[str], semicolons: bool) -> tuple[str, Numeral | None]:
    """The file's decimal mark, and an example if it had to be assumed.

    Figures such as 12.5 or 1.234,5 settle it. Without any, it is a point, except in a file separated by
    semicolons, as spreadsheets write where the mark is a comma: there 1.250 is taken as 1250.
    """
    found = (numeral(text) for text in cells if "." in text or "," in text)
    if marks := list(islice((item.mark for item in found if item and item.mark), 10_000)):
        return ("," if marks.count(",") > marks.count(".") else "."), None
    figures = list(filter(None, map(numeral, cells))) if semicolons else []
    if not (doubtful := [item for item in figures if item.ambiguous]):
        return ".", None
    dotted = "." in doubtful[0].digits
    ungrouped = any(item.digits.isdigit() and len(item.digits) > 3 and not item.year for item in figures)
    return ("," if dotted != ungrouped else "."), doubtful[0]
