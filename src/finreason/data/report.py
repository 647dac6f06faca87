"""A user's file once it is read: pages for the model, and where each of their values came from."""

from dataclasses import dataclass

from finreason.data.records import Page, Table


@dataclass(frozen=True)
class Excerpt:
    """One table with the text around it, or one passage with no table.

    In `page.table` each column's header lines are joined into row 0 and each value is normalised
    (`-1250`, `12.5%`, or empty). `page.pre_text` ends with the table's heading and caption. The three
    grids have the shape of `page.table`, or are empty where the file does not say.
    """

    page: Page
    title: str = ""
    shown: Table = ()  # each cell as the file shows it: "$(1,250)"
    places: Table = ()  # "Income!B7", "page 41, row 3, column 2"
    units: Table = ()  # "$ million", "thousand", "$ per share", "%" or ""
    sentence_places: tuple[str, ...] = ()  # one for each of `page.sentences`


@dataclass(frozen=True)
class Report:
    name: str
    sha256: str
    excerpts: tuple[Excerpt, ...]
