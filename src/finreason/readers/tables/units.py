"""The unit of a cell, from what its label, its column and the table's caption say."""

import re
from functools import lru_cache
from typing import NamedTuple

from finreason.documents.numerals import CURRENCY, SCALES, Numeral, currency_in

_SCALE_WORDS = "thousand|million|billion|trillion|lakh|lac|crore"
_WORD = f"({_SCALE_WORDS})s"
_SCALE = re.compile(
    rf"(?i:\b{_WORD}\b(?! of (?!dollars|euros|pounds|shares|u\.?s|canadian|yen|rupees|japanese"
    rf"|indian|swiss|{CURRENCY}))"
    rf"|(?:\bin |\(|^|: )(thousand|million|billion|lakh|lac|crore|(?<=in )crs?)\b)"
    rf"|(?<![A-Za-z])(?:{CURRENCY}) ?(?i:(k|mm?|mn|mio|bn?|{_SCALE_WORDS}|crs?))\b(?!²)"
    r"|(?<![\d,.])(000)(?:['’]?s)?(?![\d,])"
    r"|(?<!\d)\((k|K|M|mm|MM|mn|bn|thous)\.?\)"
    r"|\b([kmT])(?:EUR|USD|CHF|€)"
)
_SHARE_SCALE = re.compile(rf"\bshares?(?: amounts| data)?,? (?:which are )?(?:\w+ )?in {_WORD}", re.I)
_NAMED_CURRENCY = re.compile(
    rf"(?<![A-Za-z])[kmT]?(?:{CURRENCY})(?![A-Z]| ?\d(?!00\b))|(?i:\b(dollars|euros|usd|eur|gbp|inr)\b)"
    rf"|(?i:(?:(?<=s of )|(?<=s of japanese )|(?<=\()|(?<=amounts in ))(yen|rupees)\b|\b(yen|rupees)(?= in ))"
)
_CURRENCY_NAMES = {"dollars": "$", "euros": "€", "yen": "¥", "rupees": "₹"}
_PER_SHARE = re.compile(
    r"\bper[ -](\w+ ){0,3}(share|RSU|ADS)\b|\bEPS\b|(\$|USD) ?/ ?shares?|(exercise|share|stock) price"
    r"|weighted[- ]*average grant",
    re.I,
)
_SHARES = re.compile(
    r"(?<!per )\bshares\b(?! of \w+ (?:income|earnings))|\bshare count\b|\bdilutive\b"
    r"|number of (RSUs|options)|^options (granted|outstanding|exercised)",
    re.I,
)
_MONEY_FOR_SHARES = re.compile(r"value|cost|amount|proceeds|payment|paid|par\b|authorized|capital", re.I)
_RATE = re.compile(r"\bper\b|\bprice\b(?! allocation)|\bratio\b|\baverage revenue\b", re.I)
_UNSCALED = re.compile(
    r"\b(employees|headcount|useful li(fe|ves)|in years|in days|days sales|number of stores)\b"
    r"|\((years|days)\)",
    re.I,
)
_COUNT = re.compile(
    r"\b(number of|(?<!per )units|carloads|ton-miles|members|memberships|membership additions|subscribers)\b",
    re.I,
)
_PERCENT = re.compile(r"^%|%\)?$|\(%\)|% (of|change)\b|\(percent\)|\bin percent\b|[ _]pct$", re.I)
_DECLARATION = re.compile(
    rf"\(?(?:(?:all|tabular|amounts?|dollars|figures|shares|and|are|in|of|unaudited|(?:{_SCALE_WORDS})s?"
    rf"|euros|yen|rupees|u\.?s\.?|expressed|stated|tables|crs?|{CURRENCY})[ ,;()]*)++"
    r"(?:except\b.*)?\)?",
    re.I,
)
_EVERY_TABLE = re.compile(
    r"\b(tabular|(with)?in (the )?tables|all (dollar )?(amounts|figures)|(unless|except( as)?) otherwise)\b",
    re.I,
)
# Labels that count shares even in a column of money. "Purchases of shares" there is what they cost.
_SHARE_COUNT = re.compile(
    r"average|dilut|basic|outstanding|number of|\bused\b|\(in shares\)|share count|options|denominator", re.I
)
_CLASS_OF_STOCK = re.compile(
    r"\d (\w+ ){0,4}shares|^shares\W+(at |outstanding\W+)?(\w+ \d+, )?\d{4}\W+\d", re.I
)
_NUMERATOR = re.compile(r"(net )?(income|earnings|loss)\b.* (for|used (in|to|for)) .*(EPS|per share)", re.I)


class Stated(NamedTuple):
    """What a caption, header or label says of units."""

    scale: str = ""
    currency: str = ""
    share_scale: str | None = None  # None: shares are counted on the same scale as money

    def otherwise(self, other: "Stated") -> "Stated":
        shares = other.share_scale if self.share_scale is None and not self.scale else self.share_scale
        return Stated(self.scale or other.scale, self.currency or other.currency, shares)


@lru_cache(maxsize=4096)
def stated(text: str) -> Stated:
    text, share_scale = text[:1000], None
    if shares := _SHARE_SCALE.search(text):
        share_scale = shares[1].lower()
        if not text[: shares.start()].endswith(" and ") or "except" in text[: shares.start()].lower():
            text = text.replace(shares[0], "")
    elif re.search(r"except\b.*(?<!per )(?<!per-)\bshares?\b", text, re.I):
        share_scale = ""
    scale = ""
    if found := _SCALE.search(text):
        word = next(group for group in found.groups() if group).lower()
        scale = SCALES.get(word, "crore" if word == "cr" else "thousand")
    currency = ""
    if named := _NAMED_CURRENCY.search(text):
        currency = (
            _CURRENCY_NAMES.get(named[0].lower()) or currency_in(named[0]) or currency_in(named[0].upper())
        )
    return Stated(scale, currency, share_scale)


def only_declares_units(text: str) -> bool:
    """ "(in thousands, except per share data)", and nothing else."""
    return len(text) < 200 and bool(stated(text).scale) and _DECLARATION.fullmatch(text) is not None


def declares_for_every_table(text: str) -> bool:
    return len(text) < 300 and _EVERY_TABLE.search(text) is not None and bool(stated(text).scale)


def says_percent(text: str) -> bool:
    return _PERCENT.search(text) is not None and not re.search(r"\d ?%\)?$", text)


def _kind(text: str) -> str:
    if _CLASS_OF_STOCK.search(text) or _NUMERATOR.match(text):
        return "money"
    shares, per_share = _SHARES.search(text), _PER_SHARE.search(text)
    if (
        "(in shares)" in text
        or (shares and (shares.end() == len(text) or not _MONEY_FOR_SHARES.search(text)))
    ) and not (per_share and (per_share.start() < shares.start() if shares else False)):
        return "shares" if _SHARE_COUNT.search(text) else "stock"
    # "Dividends declared ($1.34 per share)" is a total that mentions a rate.
    if re.search(r"\d per\b|par value", text):
        return ""
    if per_share:
        return "per share"
    if _RATE.search(text):
        return "rate"
    return "unscaled" if _UNSCALED.search(text) else "count" if _COUNT.search(text) else ""


class Wording(NamedTuple):
    """All that a label, a section or a header says of units."""

    stated: Stated
    kind: str
    ratio: bool


@lru_cache(maxsize=4096)
def wording(text: str) -> Wording:
    return Wording(stated(text), _kind(text), "ratio" in text.lower().split())


@lru_cache(maxsize=4096)
def section_wording(section: str) -> Wording:
    """The innermost group that says what its rows are decides: "Per share: Average shares" counts shares."""
    kinds = (wording(group).kind for group in reversed(section.split(": ")))
    return wording(section)._replace(kind=next(filter(None, kinds), ""))


class Context(NamedTuple):
    """What stands around a figure."""

    label: Wording
    section: Wording
    header: Wording
    corner: Wording
    table: Stated
    column_currency: str  # of the first figure in its column that has one
    cents: bool  # its row is in cents among rows of whole numbers, as prices and amounts per share are


def _kind_of(found: Numeral, around: Context) -> str:
    header, section = around.header.kind, around.section.kind
    if header == "per share":
        return header
    label = around.label.kind
    if around.column_currency:
        header = "" if header in ("shares", "stock", "count") else header
        label = "" if label == "stock" and not around.label.stated.scale else label
    kind = label or header
    if not kind and (section in ("shares", "stock", "count") or (section == "per share" and found.decimals)):
        kind = section
    if not kind and (around.cents or (around.corner.kind == "rate" and not around.corner.stated.scale)):
        kind = "rate"
    if kind == "per share" and found.currency == "$" and not found.decimals and "," in found.digits:
        return ""  # the earnings, in a table that works out earnings per share
    kind = "shares" if kind == "stock" else kind
    return "" if found.currency and kind in ("shares", "count", "unscaled") else kind


def unit(found: Numeral, around: Context, divided: str) -> str:
    """Such as "$ million", "thousand", "$ per share", "%" or "".

    `divided` is the scale of the cell's number format. It holds where no words state another.
    """
    if found.percent or found.measure:
        return "%" * found.percent
    near = around.label.stated.otherwise(around.header.stated).otherwise(around.section.stated)
    own, table = Stated(found.scale, found.currency).otherwise(near), around.table
    if divided and not own.scale:
        own = own._replace(scale=table.scale or divided)
    currency = own.currency or table.currency or around.column_currency
    kind = _kind_of(found, around)
    longest = len("999,999") if kind in ("shares", "count") else len("99,999,999")
    if (
        table.scale == "million"
        and not (found.decimals or around.column_currency)
        and len(found.digits) > longest
    ):
        table = Stated() if currency in ("", "$") else table  # a count in full, among dollars in millions
        currency = own.currency or table.currency
    match kind:
        case "per share" if not found.scale:
            return f"{currency} per share".strip()
        case "shares":
            return (
                near.share_scale
                or own.scale
                or (table.scale if table.share_scale is None else table.share_scale)
            )
        case "count":
            return own.scale or table.scale
        case "unscaled":
            return own.scale
        case "rate":
            money = own.currency or (around.column_currency if found.decimals != 1 else "")
            return f"{money} {own.scale}".strip() if not around.label.ratio else ""
    return f"{currency} {own.scale or table.scale}".strip()
