"""Lining up a table's cells in columns, and giving each column the header lines that stand over it."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from finreason.documents.numerals import FOOTNOTE, is_amount, is_nothing, is_year, numeral
from finreason.readers import limits
from finreason.readers.blocks import Cell, Grid, Row
from finreason.readers.tables import units
from finreason.readers.tables.split import Piece
from finreason.readers.wording import names_period, names_span

_FOOTNOTES = re.compile(f"(?:{FOOTNOTE},? ?)+")


@dataclass
class Column:
    left: float
    right: float
    cells: dict[int, Cell] = field(default_factory=dict)  # by row of the body
    lines: list[str] = field(default_factory=list)  # of its header, top first

    def overlap(self, cell: Cell) -> float:
        return min(self.right, cell.right) - max(self.left, cell.left)

    @property
    def holds_words(self) -> bool:
        texts = [cell.text for cell in self.cells.values()]
        words = 2 * sum(map(_is_words, texts)) > len(texts) and not any(map(is_amount, texts))
        of_units = " ".join(self.lines).lower() in ("unit", "units") and not any(map(is_amount, texts))
        return words or of_units or all(map(is_year, texts))


def _is_words(text: str) -> bool:
    return numeral(text) is None and not is_nothing(text) and any(letter.isalpha() for letter in text)


def _line_up(rows: dict[int, Row]) -> list[Column]:
    """The fullest rows go first, so that a cell which straddles two columns cannot merge them."""
    columns: list[Column] = []
    for index in sorted(rows, key=lambda index: -len(rows[index])):
        for cell in rows[index]:
            start = bisect_right(columns, cell.left, key=lambda column: column.right)
            stop = bisect_left(columns, cell.right, key=lambda column: column.left)
            under = columns[start:stop]
            if not under:
                columns.insert(start, Column(cell.left, cell.right, {index: cell}))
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


def arrange(piece: Piece, rows: dict[int, Row]) -> tuple[list[Column], list[Column], list[str]]:
    """The label columns, the value columns, and the texts of the header's corner and unit lines."""
    labels = _line_up({i: row[:1] for i, row in rows.items() if row[0].left < piece.label_edge})
    values = _line_up({i: row[row[0].left < piece.label_edge :] for i, row in rows.items()})
    corner: list[str] = []
    for row in reversed(piece.header):
        corner[:0] = [cell.text for cell in row if cell.left < piece.label_edge]
        cells = [cell for cell in row if cell.left >= piece.label_edge]
        if len(cells) == 1 and units.only_declares_units(cells[0].text):
            corner.append(cells[0].text)
        elif cells and values:
            upper = any(column.lines for column in values)
            for column, cell in zip(values, _over(cells, values, piece.grid, upper), strict=True):
                if cell and column.lines[:1] != [cell.text]:
                    column.lines.insert(0, cell.text)
    for column, following in pairwise(values):  # a year over an amount and its share, merged once
        unnamed = not following.lines and not _is_notes(following) and not piece.grid.drawn
        if unnamed and names_period(" ".join(column.lines)):
            following.lines = list(column.lines)
    while len(values) > 1 and values[0].holds_words and not re.search(r"\d", " ".join(values[0].lines[-1:])):
        labels.append(values.pop(0))
    return labels, _merge_halves([column for column in values if not _is_notes(column)]), corner


def _is_notes(column: Column) -> bool:
    if column.lines:
        return column.lines[-1].lower() in ("note", "notes", "note no.", "ref")
    texts = [cell.text for cell in column.cells.values()]
    counts_rows = len(texts) > 2 and set(texts) == set(map(str, range(len(texts))))  # a data frame's index
    return counts_rows or all(_FOOTNOTES.fullmatch(text) or text in "$%)" for text in texts)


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
