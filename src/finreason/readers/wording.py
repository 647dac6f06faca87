"""The wording of headers, labels and prose: periods, footnote marks, headings and sentences."""

import re

from finreason.documents.numerals import FOOTNOTE, SUPERSCRIPTS

MONTH = (
    r"(?:jan|feb|mar|apr|may|june?|july?|aug|sept?|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|ust|tember|ober|ember)?\b\.?"
)

_SPAN = re.compile(r"\b(ended|ending|as (of|at)|months|quarters?|years?|fiscal|weeks|ytd|periods?)\b", re.I)
_DATE = re.compile(rf"(?<!\d)(19|20)\d\d(?!\d)|\bFY|\b[QH][1-4]\b|\b{MONTH}|\d/\d+/\d", re.I)
_PERIOD = re.compile(
    rf"(?:(?:\w+[ -])?(?:months?|weeks|quarters?|years?|periods?) end(?:ed|ing)|as (?:of"
    rf"|at)) {MONTH}(?: \d\d?\b)?,?"
    r"(?! ?\d)",
    re.I,
)
_FOOTNOTES = re.compile(rf"(?<=\S)(?<!\b40[13])(?: ?{FOOTNOTE},?){{1,6}}(?=:?$)")
_SUPERSCRIPTS = re.compile(f"[{SUPERSCRIPTS}⁽⁾®™]+")
_SHORT_YEAR = re.compile(
    rf"\b(FY|CY|[QH][1-4]|[1-4]Q)[ -]?['’]?(\d\d|20\d\d)[AEF]?\b|\b({MONTH})[-'’](\d\d)$", re.I
)
# As databases and exports name lines: cost_of_sales, TotalRevenue. PayPal is left whole.
_IDENTIFIER = re.compile(
    r"\w+_\w+|(?:[A-Z][a-z]+){3,12}|(?:Total|Net|Gross|Operating|Other|Current|Basic|Diluted|Interest|Tax)[A-Z]\w+"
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


def period_without_year(text: str) -> str:
    """From "Millions, for the three months ended June 30," the words that its columns' years complete."""
    found = _PERIOD.search(text)
    return found[0][0].upper() + found[0][1:] if found else ""


def _full_year(match: re.Match[str]) -> str:
    year = match[2] or match[4]
    century = "" if len(year) == 4 else "19" if year > "69" else "20"
    return f"{match[1] or match[3]} {century}{year}"


def plain_label(text: str) -> str:
    """A label or header with no footnote marks, XBRL unit or closing colon, and with its years in full."""
    text = _SUPERSCRIPTS.sub("", _FOOTNOTES.sub("", re.sub(r" \(Notes? [\d, and]+\)", "", text)))
    text = re.sub(r" \| (\$|shares|\$ / shares)$|(?<=\d{4}) (USD \(\$\)|\$ / shares|shares\b).*", "", text)
    text = re.sub(r"(?<=[a-z]{5})\d$", "", text)  # a footnote mark that has lost its height
    if _IDENTIFIER.fullmatch(text):
        text = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", text)
    text = re.sub(r"^((?:19|20)\d\d)(?:\.0|[AEF])$", r"\1", text)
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
