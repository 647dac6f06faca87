"""What FinQA's conversion did to its text.

Some punctuation is written as its code point: a dash is `2013` or `2014`, a quote `201c`, a bullet `2022`
and a hard space `a0`. Where a cell's text wrapped, two words are joined.
"""

import re

from finreason.documents.page import Page, Table
from finreason.documents.periods import MONTHS
from finreason.numeric import CODE_POINT_QUOTE, is_year

_DASH = re.compile(r"(?<![\w.,/-])201[34](?![\d/%-]|[.,]\d)")
_BULLET = re.compile(r"(^|[:;.] |[^\d] , |[;,] (?:and|or) )2022(?= (?!and |to |through )[a-z])")
_HARD_SPACE = re.compile(r"(?<= )a0(?=[\w$(])")
_LETTERS = re.compile(r"[a-z]+")
_IN_HEADERS = frozenset(
    "a as at be by in of on or to and for may per the yet average ended number other total year".split()
)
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
    if text != text.lower():
        return text
    text = _HARD_SPACE.sub("  ", text) if " a0" in text else text
    text = _BULLET.sub(r"\1-   ", text) if "2022" in text else text
    if "201" not in text:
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


def _parts(word: str, known: set[str]) -> list[str]:
    """The fewest known words that spell `word`, or none."""
    best: dict[int, list[str]] = {0: []}
    for end in range(1, len(word) + 1):
        ways = [
            [*way, word[at:end]] for at, way in best.items() if word[at:end] in known and end - at < len(word)
        ]
        if ways:
            best[end] = min(ways, key=len)
    return best.get(len(word), [])


def repaired_table(page: Page) -> Table:
    """With its labels repaired, and joined words parted into those of the page. Only FinQA's pages change."""
    if not any(text.endswith(" .") and text == text.lower() for text in page.sentences[:3]):
        return page.table
    prose = set(_LETTERS.findall(" ".join(page.sentences)))
    in_cells = _LETTERS.findall(" ".join(cell for row in page.table for cell in row))
    known = {word for word in (*prose, *in_cells) if len(word) > 2} | _IN_HEADERS

    def parted(match: re.Match[str]) -> str:
        word = match[0]
        parts = _parts(word, known) if 5 < len(word) < 80 and word not in prose else []
        return " ".join(parts if len(parts) > 2 else [word, *parts])  # two may be one word: "thereafter"

    return tuple(
        tuple(_LETTERS.sub(parted, cell if column else repaired(cell)) for column, cell in enumerate(row))
        for row in page.table
    )
