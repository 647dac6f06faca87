"""A user's file once it is read: pages for the model, and where each of their values came from."""

from dataclasses import dataclass, replace
from dataclasses import fields as dataclass_fields
from typing import Any

from finreason.documents.figures import PERCENT, Address, Figure, Unit
from finreason.documents.page import Page, Table, page_from_dict
from finreason.documents.tags import Cover, Tag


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
    tags: tuple[tuple[int, int, Tag], ...] = ()  # the row, column and tag of each tagged cell

    def figure(self, number: int, row: int, column: int | None = None) -> Figure:
        """A cell's figure, or with no column a whole row's. `number` is the excerpt's own."""
        table, at = self.page.table, 1 if column is None else column
        text, line = _at(table, row, at), _at(table, row, 0)
        unit = PERCENT if text.rstrip(" )").endswith("%") else Unit.of(_at(self.units, row, at))
        address, section = Address(number, row, column), "".join(self.page.sections[row : row + 1])
        place = _at(self.places, row, column or 0)
        if column is None:
            return Figure(address, line, unit, place or f"table row {row + 1}", line, section, "", self.title)
        place = place or f"table row {row + 1}, column {column + 1}"
        return Figure(address, text, unit, place, line, section, _at(table, 0, column), self.title)

    def mention(self, number: int, sentence: int, text: str, unit: Unit) -> Figure:
        """A figure in one of the sentences."""
        place = (self.sentence_places[sentence:] or [f"sentence {sentence + 1}"])[0]
        address = Address(number, sentence=sentence)
        return Figure(address, text, unit, place, self.page.sentences[sentence], title=self.title)


def _at(grid: Table, row: int, column: int) -> str:
    return grid[row][column] if row < len(grid) and column < len(grid[row]) else ""


@dataclass(frozen=True)
class Report:
    name: str
    sha256: str
    excerpts: tuple[Excerpt, ...]
    notes: tuple[str, ...] = ()  # for the user: what the reader assumed or left out
    cover: Cover = Cover()  # noqa: RUF009

    def untagged(self) -> "Report":
        """As the same file would be read with its tags stripped."""
        return replace(self, excerpts=tuple(replace(one, tags=()) for one in self.excerpts), cover=Cover())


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
            tags=tuple((row, column, Tag(*tag)) for row, column, tag in item.get("tags", ())),
        )
        for item in fields["excerpts"]
    )
    return Report(
        fields["name"], fields["sha256"], excerpts, tuple(fields["notes"]), Cover(*fields.get("cover", ()))
    )


def report_to_dict(report: Report) -> dict[str, Any]:
    """As `dataclasses.asdict`, without copying every cell."""
    excerpts = [
        {
            **vars(item),
            "page": {field.name: getattr(item.page, field.name) for field in dataclass_fields(Page)},
        }
        for item in report.excerpts
    ]
    return {
        "name": report.name,
        "sha256": report.sha256,
        "excerpts": excerpts,
        "notes": report.notes,
        "cover": report.cover,
    }
