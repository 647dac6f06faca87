"""The wording of headers, labels and prose: periods, footnote marks, headings and sentences."""

import re
from datetime import date, timedelta
from functools import lru_cache

from finreason.documents.numerals import FOOTNOTE, SUPERSCRIPTS

MONTH = (
    r"(?:jan|feb|mar|apr|may|june?|july?|aug|sept?|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|ust|tember|ober|ember)?\b\.?"
)

_SPAN = re.compile(r"\b(ended|ending|as (of|at)|months|quarters?|years?|fiscal|weeks|ytd|periods?)\b", re.I)
_DATE = re.compile(rf"(?<!\d)(19|20)\d\d(?!\d)|\bFY|\b[QH][1-4]\b|\b{MONTH}|\d/\d+/\d", re.I)
_PERIOD = re.compile(
    rf"(?:(?:\w+[ -])?(?:months?|weeks|quarters?|years?|periods?) end(?:ed|ing)|as (?:of"
    rf"|at)) {MONTH}(?: \d\d?\b)?+,?+(?! ?\d)"
    rf"|^(?:at )?{MONTH} \d\d?\b,?+(?! ?\d)",
    re.I,
)
_FOOTNOTES = re.compile(rf"(?<=\S)(?<!\b40[13])(?: ?{FOOTNOTE},?){{1,6}}(?=:?$)")
_SUPERSCRIPTS = re.compile(f"[{SUPERSCRIPTS}⁽⁾®™]+")
_SHORT_YEAR = re.compile(
    rf"\b(FY|CY|[QH][1-4]|[1-4]Q)[ -]?['’]?(\d\d|20\d\d)[AEF]?\b|\b({MONTH})[-'’](\d\d)$", re.I
)
# As databases and exports name lines: cost_of_sales, TotalRevenue, netIncome. PayPal and iPhone stay whole.
_IDENTIFIER = re.compile(
    r"\w+_\w+|[A-Za-z]{3,}(?:\.[A-Za-z]{2,})*\.(?!com|net|org)[A-Za-z]{3,}"
    r"|(?=.*[a-z])(?:(?:[A-Z][a-z]+|[A-Z]{2,}+(?![a-z])|\d+){3,30}|(?:[a-z]{3,}|as|is|to)(?!OS)[A-Z][A-Za-z\d]+"
    r"|(?=.{12})[A-Z][a-z]{2,}[A-Z][A-Za-z]+"
    r"|(?:Total|Net|Gross|Operating|Other|Current|Basic|Diluted|Interest|Tax|Cash|Fiscal|EBIT|EPS)[A-Z]\w+"
    r"|[A-Z][a-z]+(?:Sales|Revenues?|Income|Costs?|Expenses?|Profit|Assets|Debt|Fees|Tax|Paid|Date|Code|Name))"
)
CONCEPT_PREFIX = re.compile(
    r"(?:us-gaap|ifrs(?:-full)?|dei|srt)[_:](?=[A-Z])|[a-z]{2,6}:(?=[A-Z][a-z]+[A-Z])"
)
_WORD_BREAK = re.compile(r"[_.]+|(?<=[a-z])(?=[A-Z]|\d{4})|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_YEAR = r"(?:19|20)\d\d"
_TIME = r"(?:[ T]\d\d?:\d\d[\d:.+ APMZ-]*)?"
_DAY = re.compile(
    rf"(?:{_YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:{_YEAR}|\d\d)|\d\d?/\d\d?"
    rf"|\d\d?(?:st|nd|rd|th)?[ -]{MONTH}(?:,?[ -](?:{_YEAR}|\d\d))?"
    rf"|{MONTH} \d\d?(?:st|nd|rd|th)?(?:,? {_YEAR})?){_TIME}",
    re.I,
)
_PART_OF_YEAR = rf"(?:{MONTH}|Q[1-4]|[1-4]Q|H[12])"
_LONGER = re.compile(
    rf"(?:(?:FY|CY|fiscal(?: year)?) ?)?{_YEAR}(?:\.0|[-/–]\d\d(?:\d\d)?|[ -]?{_PART_OF_YEAR})?|\d\d?/{_YEAR}"
    rf"|(?:FY|CY) ?'?\d\d|{_PART_OF_YEAR}(?:[ ,'’-]*(?:FY ?)?(?:{_YEAR}|\d\d))?",
    re.I,
)
_PART = re.compile(r".{1,700}(?: |$)|.{700}")  # a table run into one line of text is no sentence
_STOP = re.compile(r"(?<=[.!?])[”\"’)]? (?=[A-Z“\"(•$]|i[A-Z])| (?=•)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Inc|Corp|Co|Ltd|Nos?|Mrs?|Ms|Dr|St|vs|approx|e\.g|i\.e)|^(?:Item|Note)? ?\d+[A-C]?)\.$"
)


def names_span(text: str) -> bool:
    """ "Year ended December 31", "Three months": words that belong over several dates."""
    return _SPAN.search(text) is not None


def names_period(text: str) -> bool:
    return names_span(text) or _DATE.search(text) is not None


def is_day(text: str) -> bool:
    return _DAY.fullmatch(text) is not None


def serial_day(digits: str) -> date:
    """From a spreadsheet's count of days."""
    return date(1899, 12, 30) + timedelta(int(digits))


def is_period(text: str) -> bool:
    """A day, month, quarter or year, and nothing else."""
    return is_day(text) or _LONGER.fullmatch(text) is not None


def period_without_year(text: str) -> str:
    """From "Millions, for the three months ended June 30," the words that its columns' years complete."""
    found = _PERIOD.search(text)
    return found[0][0].upper() + found[0][1:] if found else ""


def _full_year(match: re.Match[str]) -> str:
    year = match[2] or match[4]
    century = "" if len(year) == 4 else "19" if year > "69" else "20"
    return f"{match[1] or match[3]} {century}{year}"


def _spelled_out(identifier: str) -> str:
    words = _WORD_BREAK.sub(" ", identifier).split()
    if identifier[0].islower():
        words = [word.lower() if word.istitle() and word.isalpha() else word for word in words]
    return " ".join(words)


@lru_cache(maxsize=4096)
def plain_label(text: str) -> str:
    """A label or header with no footnote marks, XBRL unit or closing colon, and with its years in full."""
    text = _SUPERSCRIPTS.sub("", _FOOTNOTES.sub("", re.sub(r" \(Notes? [\d, and]+\)", "", text)))
    text = re.sub(r" \| (\$|shares|\$ / shares)$|(?<=\d{4}) (USD \(\$\)|\$ / shares|shares\b).*", "", text)
    text = re.sub(r"(?<=[a-z]{5})\d$", "", text)  # a footnote mark that has lost its height
    if " " not in text and len(text) < 200:
        text = text[prefix.end() :] if (prefix := CONCEPT_PREFIX.match(text)) else text
        text = _spelled_out(text) if prefix or _IDENTIFIER.fullmatch(text) else text
    text = re.sub(r"^X?((?:19|20)\d\d)(?:\.0|[AEF])?$", r"\1", text)
    text = re.sub(r"(?<=\d)[ T]00:00(:00(\.0+)?)?(Z|\+00:?00)?$", "", text)
    return _SHORT_YEAR.sub(_full_year, text).rstrip(": ")


def looks_like_heading(text: str) -> bool:
    return (
        len(text) <= 120
        and text.count(" ") < 15
        and (text[0].isupper() or re.match(r"\d|.[A-Z]|[a-z]\. [A-Z]", text) is not None)
        and not re.fullmatch(rf"{MONTH} \d+, \d+", text, re.I)
        and (text[-1] not in ".,;:" or text.endswith(("Inc.", "INC.")))
        and re.search(r"[^\W\d]{3}", text) is not None
        and re.search(r"[$€£] ?\d|\d%|\d,\d{3}", text) is None
    )


def sentences(text: str) -> list[str]:
    text = _SUPERSCRIPTS.sub("", text).replace("−", "-")
    found, start = [], 0
    for stop in _STOP.finditer(text):
        if not _ABBREVIATION.search(text[max(start, stop.start() - 12) : stop.start()]):
            found.append(text[start : stop.end()].strip())
            start = stop.end()
    found.append(text[start:].strip())
    return [part.strip() for sentence in found for part in _PART.findall(sentence)]
