"""A grid once it is filled."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from finreason.answering.answer import Answer
from finreason.documents.report import Report
from finreason.errors import InputError
from finreason.files import replacing

SCALES = {"unit": 0, "thousand": 3, "million": 6, "billion": 9}
FORMATS = ("csv", "xlsx")

Position = tuple[int, int]  # a row and a column of the grid


@dataclass(frozen=True)
class Column:
    report: Report = field(repr=False)
    title: str  # the company, or the file's name
    period: str  # empty for a report that has no periods

    @property
    def heading(self) -> str:
        return f"{self.title}, {self.period}" if self.period else self.title


@dataclass(frozen=True)
class Cell:
    answer: Answer | None  # with its working, in the report's own scale and sign; None until it is asked
    value: float | str | None = None  # in the grid's scale and sign; 14.1% is 0.141; None if declined
    text: str = ""  # the value, rounded for reading
    unit: str = ""  # "$ million", "%", "$ per share"
    note: str = ""  # why it was declined, or what was assumed
    factor: float = 1.0  # the value is the answer times this


@dataclass(frozen=True)
class Row:
    label: str
    unit: str  # of all its cells, or "mixed"
    cells: tuple[Cell, ...]
    decimals: int = 0


@dataclass(frozen=True)
class Grid:
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]

    def export(self, kind: str) -> bytes:
        """`kind` is "csv" or "xlsx"."""
        from finreason.grid.delimited import as_csv
        from finreason.grid.workbook import as_xlsx

        return as_xlsx(self) if kind == "xlsx" else as_csv(self)

    def save(self, path: str | PathLike[str]) -> None:
        """As CSV, or as XLSX with a live formula for each answer. The name's ending decides."""
        content = self.export(format_of(Path(path)))
        with replacing(Path(path)) as draft:
            draft.write_bytes(content)


def format_of(path: Path) -> str:
    if (kind := path.suffix[1:].lower()) not in FORMATS:
        raise InputError(f"{path}: a grid is saved as .csv or .xlsx")
    return kind
