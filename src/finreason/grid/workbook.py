"""A grid as XLSX: each answer is a live formula over a sheet of the figures that it came from.

Text is always written as text, so nothing from a report or a user can become a formula or a link.
"""

import io
from dataclasses import astuple
from functools import cache
from typing import Any

import xlsxwriter

from finreason.grid.arrange import FRACTIONS
from finreason.grid.delimited import notes_of
from finreason.grid.formulas import SOURCES, Sources, rescaled
from finreason.grid.table import Cell, Column, Grid

_SOURCE_COLUMNS = {  # with their widths, in the order of `Source`'s fields
    "Line": 50,
    "Column": 30,
    "As printed": 12,
    "Value": 14,
    "Unit": 12,
    "Report": 28,
    "Table": 45,
    "Place": 28,
}


def as_xlsx(grid: Grid) -> bytes:
    content, sources = io.BytesIO(), Sources()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        style = cache(lambda **properties: book.add_format(properties))
        _write_grid(book.add_worksheet("Grid"), style, grid, sources)
        _write_sources(book.add_worksheet(SOURCES), style, sources)
    return content.getvalue()


def _text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    if text.startswith("<r>"):  # XlsxWriter takes such a string for its own markup
        text = f" {text}"
    sheet.write_string(row, column, text.encode(errors="replace").decode(), style)


def _write_grid(sheet: Any, style: Any, grid: Grid, sources: Sources) -> None:
    last = len(grid.columns) + 2
    for c, heading in enumerate(["Measure", "Unit", *(column.heading for column in grid.columns), "Notes"]):
        align = "right" if 2 <= c < last else "left"
        _text(sheet, 0, c, heading, style(bold=True, bottom=1, text_wrap=True, align=align))
    for r, row in enumerate(grid.rows, 1):
        for c, text in ((0, row.label), (1, row.unit), (last, notes_of(grid, row))):
            _text(sheet, r, c, text)
        for c, (column, cell) in enumerate(zip(grid.columns, row.cells, strict=True), 2):
            places = "." * bool(row.decimals) + "0" * row.decimals
            shape = style(num_format=f"0{places or '.0'}%" if cell.unit in FRACTIONS else f"#,##0{places}")
            if formula := _formula(cell, column, sources):
                sheet.write_formula(
                    r, c, formula, shape, cell.value
                )  # the value is for viewers that only show
            elif isinstance(cell.value, float):
                sheet.write_number(r, c, cell.value, shape)
            elif cell.value:
                _text(sheet, r, c, cell.value, style(align="right"))
    sheet.set_column(0, 0, 36)
    sheet.set_column(1, last - 1, 16)
    sheet.set_column(last, last, 60)
    sheet.freeze_panes(1, 2)


def _formula(cell: Cell, column: Column, sources: Sources) -> str | None:
    """An answer that is a label, such as a year, has its figures listed but stays text."""
    if cell.answer is None or cell.value is None or not (term := sources.formula(cell.answer, column.report)):
        return None
    computed = isinstance(cell.value, float) or term[0].startswith("IF(")
    return f"={rescaled(term, cell.factor)}" if computed else None


def _write_sources(sheet: Any, style: Any, sources: Sources) -> None:
    for c, (heading, width) in enumerate(_SOURCE_COLUMNS.items()):
        _text(sheet, 0, c, heading, style(bold=True, bottom=1))
        sheet.set_column(c, c, width)
    for r, source in enumerate(sources.rows.values(), 1):
        for c, field in enumerate(astuple(source)):
            if isinstance(field, str):
                _text(sheet, r, c, field)
            else:
                sheet.write_number(r, c, field, style(font_color="#0000FF"))  # blue marks an input
    sheet.freeze_panes(1, 0)
