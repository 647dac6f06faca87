"""Excel workbooks: the stored values of the cells that show, read through their number formats."""

import datetime
import re
import zipfile
import zlib
from itertools import groupby
from typing import Any

from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries

from finreason.errors import InputError
from finreason.readers import limits
from finreason.readers.blocks import Block, Cell, Row, Sheet, tidy
from finreason.readers.sheets import sheet_grids
from finreason.readers.xlsx import formats
from finreason.readers.xlsx.package import TRUE, Workbook, Worksheet, elements, string

_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
_LAST_COLUMN = 16_384
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # of the archive
    *(SyntaxError, LookupError, ValueError, TypeError, AttributeError, ArithmeticError),  # of its XML
)


def _is_hidden(element: Any, size: str) -> bool:
    return element.get("hidden") in TRUE or element.get(size) in ("0", "0.0")


class _Reader:
    """Of one worksheet."""

    def __init__(self, book: Workbook, sheet: Worksheet) -> None:
        self.book, self.xml, self.name = book, sheet.xml, tidy(sheet.name) or "Sheet"
        self.hidden_columns = bytearray(_LAST_COLUMN + 1)
        self.unread_rows: set[int] = set()
        self.unread_columns: set[int] = set()
        self.unread_cells: list[str] = []
        self.results: list[tuple[str, str | None]] = []  # each formula's place and stored value
        self.merges = {}
        for reference in _MERGE.findall(sheet.xml):
            left, top, right, bottom = range_boundaries(reference.decode())
            self.merges[top, left] = (bottom, right)
        self.hanging: list[tuple[int, Cell]] = []

    def rows(self) -> list[Row]:
        rows: dict[int, Row] = {}
        skipped, number = set(), 0
        for element in elements(self.xml, "col", "row"):
            if element.tag.endswith("row"):
                number = int(element.get("r", number + 1))
                hidden = _is_hidden(element, "ht")
                if hidden:
                    skipped.add(number)
                if row := self.row(element, number, hidden):
                    rows[number] = row
            elif _is_hidden(element, "width"):
                first, last = int(element.get("min")), min(int(element.get("max")), _LAST_COLUMN)
                self.hidden_columns[first : last + 1] = b"\1" * (last + 1 - first)
        self.refuse_uncalculated()
        for below, cell in self.hanging:  # a label merged down the side labels each of its rows
            if below in rows:
                rows[below].append(cell)
        grid: list[Row] = []
        for number in sorted(rows):
            gap = number - 1 not in rows and number - 1 not in skipped
            grid += [[]] * gap + [sorted(rows[number], key=lambda cell: cell.left)]
        return grid

    def row(self, element: Any, number: int, hidden: bool) -> Row:
        row, column = [], 0
        for item in element[:]:
            reference = item.get("r")
            column = column_index_from_string(reference.rstrip("0123456789")) if reference else column + 1
            if not len(item):
                continue
            bottom, right = self.merges.get((number, column), (number, column))
            place = f"{self.name}!{reference or f'{get_column_letter(column)}{number}'}"
            if hidden:
                self.unread_rows.add(number)
            elif self.hidden_columns[column] and all(self.hidden_columns[column : right + 1]):
                self.unread_columns.add(column)
            elif cell := self.cell(item, column - 1, right, place):
                row.append(cell)
                if bottom > number and (not cell.typed or cell.text.isdigit()):
                    self.hanging += [(at, cell) for at in range(number + 1, min(bottom, number + 100) + 1)]
                    limits.check(len(self.hanging), limits.CELLS, "merged cells")
        return row

    def cell(self, item: Any, left: int, right: int, place: str) -> Cell | None:
        kind, stored, formula = item.get("t", "n"), None, False
        for part in item[:]:  # quicker than an iterator, for one or two
            tag = part.tag
            if tag[-1] == "v":
                stored = part.text
            elif tag[-1] == "f":
                formula = True
            elif tag[-2:] == "is":
                stored = string(part)
        if formula:
            self.results.append((place, "" if stored is None and kind == "str" else stored))
        if not stored:
            return None
        form, indent = self.book.styles.get(item.get("s")) or self.book.styles[None]
        if form.blank:
            self.unread_cells.append(place.rpartition("!")[2])
            return None
        if kind == "n":
            text = formats.number_text(stored, form, self.book.epoch)
            depth = min(2 * indent, 90) / 100 if form.date else 0
            return Cell(text, left, right, place, depth, typed=not form.date, scale=form.scale)
        if kind == "s":
            stored = self.book.strings[int(stored)]
        elif kind == "b":
            stored = str(stored in TRUE)
        elif kind == "d":
            stored = formats.date_text(datetime.date.fromisoformat(stored[:10]), form)
        spaces = len(stored) - len(stored.lstrip())
        depth = min(2 * indent + (spaces > 1) * spaces, 90) / 100
        return Cell(text, left, right, place, depth) if (text := tidy(stored)) else None

    def refuse_uncalculated(self) -> None:
        zeros = self.book.stale and all(value == "0" for _, value in self.results)  # as some libraries store
        if missing := [place for place, value in self.results if value is None or zeros]:
            raise InputError(
                f"{missing[0]}: the formula has no stored value; "
                "open the workbook in a spreadsheet program, recalculate it and save it"
            )

    def notes(self) -> list[str]:
        unread = {
            "rows": _ranges(self.unread_rows, str),
            "columns": _ranges(self.unread_columns, get_column_letter),
            "cells": self.unread_cells,
        }
        return [_note(f"{kind} of {self.name}", names) for kind, names in unread.items() if names]


def _ranges(numbers: set[int], name: Any) -> list[str]:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), lambda p: p[1] - p[0]))
    return [name(run[0]) + f" to {name(run[-1])}" * (len(run) > 1) for run in runs]


def _note(what: str, names: list[str]) -> str:
    return f"Hidden {what} were not read: {', '.join(names[:10])}{' and more' * (len(names) > 10)}."


def _read(content: bytes) -> tuple[list[Block], list[str]]:
    book = Workbook(content)
    blocks: list[Block] = []
    hidden = [tidy(sheet.name) for sheet in book.sheets if not sheet.visible]
    notes = [_note("sheets", hidden)] if hidden else []
    for sheet in book.sheets:
        if sheet.visible:
            reader = _Reader(book, sheet)
            blocks += [Sheet(reader.name), *sheet_grids(reader.rows(), reader.name)]
            notes += reader.notes()
    return blocks, notes


def read_xlsx(content: bytes) -> tuple[list[Block], list[str]]:
    """The blocks, and notes on what is hidden."""
    try:
        return _read(content)
    except _DAMAGE as error:
        raise InputError(f"the workbook is damaged or cut short: {error}") from error
