"""What every format is first read into: paragraphs, and grids of cells as the file lays them out."""

import re
import unicodedata
from dataclasses import dataclass

from finreason.documents.tags import Cover, Tag

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")


_FULL_WIDTH = re.compile("[\uff01-\uff5e]+")


def tidy(text: str) -> str:
    """One line with single spaces and no invisible characters."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    text = _FULL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one takes thrice as long to make
class Cell:
    text: str  # tidy, and never empty
    left: float  # its extent across the grid, in columns, characters or points
    right: float
    place: str = ""  # where the format has a name for it: "Income!B7"
    indent: float = 0
    typed: bool = False  # stored as a number, so "." is certainly the decimal point
    ruled: bool = False  # its extent is that of a rule under it, and so covers all of its columns
    tag: Tag | None = None
    scale: str = ""  # that a number format divided it by, and does not show


Row = list[Cell]  # empty for a blank row


@dataclass(frozen=True)
class Grid:
    rows: list[Row]
    place: str
    spans: bool = False  # a header's extent is known to cover all of its columns, as in HTML
    drawn: bool = False  # extents are where the ink is, as in a PDF, and not numbered columns

    @property
    def sheet(self) -> bool:
        """Its cells are fields in numbered columns, as a spreadsheet or a data tool writes them."""
        return not (self.spans or self.drawn)


@dataclass(frozen=True)
class Paragraph:
    text: str
    place: str
    heading: bool | None = None  # None where the format does not say
    margin: bool = False  # next to a page break, where running heads and page numbers stand


@dataclass(frozen=True)
class Sheet:
    """The start of a worksheet: nothing before it describes anything after it."""

    name: str


Block = Grid | Paragraph | Sheet | Cover
