"""A grid as CSV."""

import csv
import io
import re

from finreason.grid.arrange import FRACTIONS, MIXED
from finreason.grid.table import Cell, Grid, Row


def as_text(cell: str) -> str:
    """So that a spreadsheet that opens the CSV does not run it as a formula."""
    return f"'{cell}" if re.match(r"\s*[-=+@＝＋－＠]|[\t\r\n]", cell) else cell


def notes_of(grid: Grid, row: Row) -> str:
    """Why cells are empty, what was assumed, and each cell's unit if they differ."""
    notes = (
        (column.heading, cell.note, f"In {cell.unit}." * (row.unit == MIXED and bool(cell.unit)))
        for column, cell in zip(grid.columns, row.cells, strict=True)
    )
    return " | ".join(f"{heading}: {' '.join(filter(None, said))}" for heading, *said in notes if any(said))


def _written(cell: Cell) -> str:
    if not isinstance(cell.value, float):
        return as_text(cell.value or "")
    return f"{100 * cell.value:.12g}%" if cell.unit in FRACTIONS else f"{cell.value:.15g}"


def as_csv(grid: Grid) -> bytes:
    stream = io.StringIO()
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL)  # unquoted, a semicolon could start a cell of its own
    writer.writerow(["Measure", "Unit", *(as_text(column.heading) for column in grid.columns), "Notes"])
    for row in grid.rows:
        writer.writerow(
            [as_text(row.label), as_text(row.unit), *map(_written, row.cells), as_text(notes_of(grid, row))]
        )
    return stream.getvalue().encode("utf-8-sig", errors="replace")
