"""Lining up a table's cells in columns, and giving each column the header lines that stand over it."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from itertools import pairwise

from finreason.documents.numerals import FOOTNOTE, is_amount
from finreason.readers import limits
from finreason.readers.blocks import Cell, Grid, Row
from finreason.readers.tables import units
from finreason.readers.tables.split import Piece
from finreason.readers.wording import names_period, names_span

MARKS = re.compile(f"(?:{FOOTNOTE},? ?)+|[$%)]")


@dataclass(eq=False)
class Column:
    left: float
    right: float
    cells: dict[int, Cell] = field(default_factory=dict)  # by row of the body
    lines: list[str] = field(default_factory=list)  # of its header, top first
    name: str = ""  # the lowest cell of the header that stands right over it

    def overlap(self, cell: Cell) -> float:
        return min(self.right, cell.right) - max(self.left, cell.left)


def _line_up(rows: dict[int, Row]) -> list[Column]:
    """The fullest rows go first, so that a cell which straddles two columns cannot merge them."""
    columns: list[Column] = []
    exact: dict[tuple[float, float], Column] = {}  # in a sheet, nearly every cell has its column's extent
    for index in sorted(rows, key=lambda index: -len(rows[index])):
        for cell in rows[index]:
            if (same := exact.get((cell.left, cell.right))) and index not in same.cells:
                same.cells[index] = cell
                continue
            start = bisect_right(columns, cell.left, key=lambda column: column.right)
            stop = bisect_left(columns, cell.right, key=lambda column: column.left)
            under = columns[start:stop]
            if not under:
                columns.insert(start, Column(cell.left, cell.right, {index: cell}))
                exact[cell.left, cell.right] = columns[start]
                limits.check(len(columns), limits.COLUMNS, "columns in one table")
                continue
            column = max(
                under, key=lambda column: (index not in column.cells, column.overlap(cell), column.left)
            )
            if len(under) == 1:
                column.left, column.right = min(column.left, cell.left), max(column.right, cell.right)
            if other := column.cells.get(index):
                cell = Cell(f"{other.text} {cell.text}", other.left, cell.right, other.place)
            column.cells[index] = cell
    return columns


def _centre(item: Cell | Column) -> float:
    return (item.left + item.right) / 2


def _is_centred(cell: Cell, left: float, right: float) -> bool:
    before, after = cell.left - left, right - cell.right
    return abs(before - after) < 0.1 * (right - left) < min(before, after)


def _spans_all(cell: Cell, columns: list[Column]) -> bool:
    """Whether a lone line of a drawn header is centred over all the columns, and not over the middle one."""
    if cell.ruled or not (len(columns) == 2 or all(names_period(" ".join(c.lines)) for c in columns)):
        return False
    left, right = columns[0].left, columns[-1].right
    gap = columns[1].left - columns[0].right  # the first column's cell is as much wider than its figures
    slack = 0.05 * (right - left)
    return (left - gap + right) / 2 - slack < _centre(cell) < (left + right) / 2 + slack


def _over(row: Row, columns: list[Column], grid: Grid, upper: bool) -> list[Cell | None]:
    """The cell of one header row that stands over each column."""
    if grid.drawn and upper and len(row) == 1 and len(columns) > 1 and _spans_all(row[0], columns):
        return [row[0]] * len(columns)
    over: list[Cell | None] = []
    for column in columns:
        best = max(row, key=column.overlap)
        over.append(best if column.overlap(best) > 0 else None)
    stray = [cell for cell in row if not any(cell is other for other in over)]
    below = [" ".join(column.lines) for column in columns]
    repeats = len(set(below)) < len(below)

    def spreads(cell: Cell, at: int) -> bool:
        covered = sum(cell is other for other in over)
        if cell.ruled and covered > 1:
            return False
        if grid.drawn:
            return covered < len(columns) // len(row) and (cell in stray or names_period(cell.text))
        return covered <= 1 and bool(repeats or names_period(cell.text) or names_period(below[at]))

    found = list(over)
    for at in range(len(columns) - 1) if grid.drawn else ():
        one = over[at] or over[at + 1]
        if (
            one
            and not (over[at] and over[at + 1])
            and _is_centred(one, columns[at].left, columns[at + 1].right)
        ):
            found[at] = found[at + 1] = one
    for at, column in enumerate(columns):
        if found[at]:
            continue
        if upper and not grid.spans and below[at]:
            # On paper a group's name is centred over its columns; in a sheet it stands over the first.
            if grid.drawn:
                nearest = min(row, key=lambda cell: abs(_centre(cell) - _centre(column)))
            else:
                nearest = next((cell for cell in reversed(row) if cell.left <= column.left), row[0])
            centred = (len(row) == 1 or names_span(nearest.text)) and (
                nearest is not over[-1] or len(over) < 3
            )
            if spreads(nearest, at) and (grid.drawn or centred or nearest.left <= column.left):
                found[at] = nearest
        elif grid.drawn or grid.spans:  # a header that stands beside its figures, such as over their `$`
            for cell in stray:
                closest = max(columns, key=lambda other: (other.overlap(cell), other.left))
                if column is closest and (grid.drawn or column.overlap(cell) == 0):
                    found[at] = cell
    return found


def _first_cells(piece: Piece, rows: dict[int, Row], values: list[Column]) -> Column | None:
    """The rows' first cells as one column. A row that lacks its first field gives its second back."""
    columns = _line_up({i: row[:1] for i, row in rows.items() if row[0].left < piece.label_edge})
    later = {(column.left, column.right): column for column in values if piece.grid.sheet}
    for column in columns[1:]:
        if own := later.get((column.left, column.right)):
            own.cells.update(column.cells)
            columns.remove(column)
    if not columns:
        return None
    cells = {index: cell for column in columns for index, cell in column.cells.items()}
    return replace(max(columns, key=lambda column: len(column.cells)), cells=cells)


def arrange(piece: Piece, rows: dict[int, Row]) -> tuple[Column | None, list[Column], list[str]]:
    """The rows' first cells, the other columns, and the texts of the header's corner and unit lines."""
    values = _line_up({i: row[row[0].left < piece.label_edge :] for i, row in rows.items()})
    label = _first_cells(piece, rows, values)
    for column in [label, *values] if label else values:
        over = (max(row, key=column.overlap) for row in reversed(piece.header))
        inside = (cell for cell in over if column is not label or cell.left < piece.label_edge)
        column.name = next((cell.text for cell in inside if column.overlap(cell) > 0), "")
    corner: list[str] = []
    for row in reversed(piece.header):
        corner[:0] = [cell.text for cell in row if cell.left < piece.label_edge]
        cells = [cell for cell in row if cell.left >= piece.label_edge]
        if len(
            {cell.text for cell in cells} if piece.grid.drawn else cells
        ) == 1 and units.only_declares_units(cells[0].text):
            corner.append(cells[0].text)
        elif cells and values:
            upper = any(column.lines for column in values)
            for column, cell in zip(values, _over(cells, values, piece.grid, upper), strict=True):
                if cell and column.lines[:1] != [cell.text]:
                    column.lines.insert(0, cell.text)
    for column, following in pairwise(values):  # a year over an amount and its share, merged once
        unnamed = not following.lines and not piece.grid.drawn and _holds_amounts(following)
        if unnamed and names_period(" ".join(column.lines)):
            following.lines = list(column.lines)
    return label, _merge_halves(values), corner


def _holds_amounts(column: Column) -> bool:
    return any(is_amount(cell.text) and not MARKS.fullmatch(cell.text) for cell in column.cells.values())


def _merge_halves(columns: list[Column]) -> list[Column]:
    """Neighbours under one header that never share a row are one column, set unevenly."""
    merged: list[Column] = []
    for column in columns:
        last = merged[-1] if merged else None
        if (
            last
            and column.lines
            and last.lines == column.lines
            and not last.cells.keys() & column.cells.keys()
        ):
            last.cells.update(column.cells)
        else:
            merged.append(column)
    return merged
