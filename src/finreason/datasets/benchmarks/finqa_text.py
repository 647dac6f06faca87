"""FinQA's text writes some punctuation as its code point: a dash is `2013` or `2014`, a quote `201c`."""

import re

from finreason.documents.periods import MONTHS
from finreason.numeric import CODE_POINT_QUOTE, is_year

_DASH = re.compile(r"(?<![\w.,/-])201[34](?![\d/%-]|[.,]\d)")
_WORDS_BEFORE_A_YEAR = (
    "a after and as at before between by calendar during early end ended ending fall fiscal for from fy in "
    "into its late mid of on or our over quarter since spring summer than that the their through "
    "throughout to until versus vs winter with within year years year-end due both total millions thousands"
)
_BEFORE_A_YEAR = frozenset([*MONTHS, *f"{_WORDS_BEFORE_A_YEAR} , . ( ) : ;".split()])
_AFTER_A_YEAR = frozenset(("and", "compared", "versus", "vs", "to", "through", ",", ".", ")", ";"))


def repaired(text: str) -> str:
    """The text with those marks blanked out, so that they are not read as years. Offsets are kept.

    `2013` and `2014` are dashes unless the words beside them call for a year. Text with any capital
    letter is not FinQA's, and comes back as it is.
    """
    if "201" not in text or text != text.lower():
        return text

    def dash_or_year(match: re.Match[str]) -> str:
        before = text[max(0, match.start() - 40) : match.start()].split()[-2:]
        after = text[match.end() : match.end() + 20].split()[:1]
        if text[match.end() : match.end() + 1].isalpha() or before[-1:] == ["$"]:
            return "-   "
        dated = not before or before[-1] in _BEFORE_A_YEAR or before[0] in MONTHS
        listed = any(map(is_year, before[-1:] + after)) or not after or after[0] in _AFTER_A_YEAR
        return match[0] if dated or listed else "-   "

    return _DASH.sub(dash_or_year, CODE_POINT_QUOTE.sub("'   ", text))
