"""A user's file once it is read: pages for the model, and where each of their values came from."""

from dataclasses import dataclass
from dataclasses import fields as dataclass_fields
from typing import Any

from finreason.documents.page import Page, Table, page_from_dict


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
    notes: tuple[str, ...] = ()  # for the user: what the reader assumed or left out


def page_report(page: Page) -> Report:
    """A data set's page, to be asked about as a user's file is."""
    return Report(page.id, page.digest, (Excerpt(page),))


def report_from_dict(fields: dict[str, Any]) -> Report:
    """The inverse of `report_to_dict`, after a trip through JSON."""
    excerpts = tuple(
        Excerpt(
            page_from_dict(item["page"]),
            item["title"],
            shown=tuple(map(tuple, item["shown"])),
            places=tuple(map(tuple, item["places"])),
            units=tuple(map(tuple, item["units"])),
            sentence_places=tuple(item["sentence_places"]),
        )
        for item in fields["excerpts"]
    )
    return Report(fields["name"], fields["sha256"], excerpts, tuple(fields["notes"]))


def report_to_dict(report: Report) -> dict[str, Any]:
    """As `dataclasses.asdict`, without copying every cell."""
    excerpts = [
        {
            **vars(item),
            "page": {field.name: getattr(item.page, field.name) for field in dataclass_fields(Page)},
        }
        for item in report.excerpts
    ]
    return {"name": report.name, "sha256": report.sha256, "excerpts": excerpts, "notes": report.notes}
