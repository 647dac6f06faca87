"""Excel workbooks: stored values, read through their number formats."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from decimal import Decimal
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter, range_boundaries

from finreason.documents.numerals import SCALES, currency_in
from finreason.errors import InputError
from finreason.readers import limits
from finreason.readers.blocks import Block, Cell, Row, Sheet, tidy
from finreason.readers.sheets import sheet_grids

_CELL = re.compile(rb"<(?:\w+:)?(?:c|si|row|xf)[ >]")
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
# openpyxl has no error of its own for a damaged workbook.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError, TypeError, SyntaxError)


def _number(value: float, number_format: str) -> str:
    """All the stored digits, with the percent sign, currency and scale that the format adds."""
    first = number_format.split(";")[0]
    literals = "".join(re.findall(r'"([^"]*)"', first)) + "".join(re.findall(r"\\(.)", first))
    code = re.sub(r'"[^"]*"|\\.|_.|\*.|\[[^]]*\]', "", first)
    number = Decimal(f"{value:.15g}")
    if "%" in code:
        number = number.scaleb(2)
    suffix = "%" if "%" in code + literals else ""
    if commas := re.search(r"[0#](,+)(?![0#?,])", code):  # #,##0, shows thousands
        number = number.scaleb(-3 * len(commas[1])).normalize()
    word = re.search("[a-z]+", literals.lower())
    if word and word[0] in SCALES:
        suffix = f" {SCALES[word[0]]}"
    if abs(number) < Decimal("1e-12"):  # what floating point leaves of a zero
        number = Decimal(0)
    currency = currency_in(re.sub(r"\[\$([^]-]*)[^]]*\]", r"\1", re.sub("_.", "", first)).replace('"', ""))
    digits = f"{abs(number):,f}" if re.search("[0#],[0#]", code) else f"{abs(number):f}"
    return f"{'-' * (number < 0)}{currency}{digits}{suffix}"


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.date):
        if re.fullmatch(r'("[^"]*"|\\.)*y+', cell.number_format.lower()):
            return str(value.year)
        return (
            f"{value:%B} {value.day}, {value.year}" if "d" in cell.number_format.lower() else f"{value:%B %Y}"
        )
    if type(value) in (int, float):
        return _number(value, cell.number_format or "")
    return tidy(str(value))


def _rows(sheet: Any, budget: list[int]) -> dict[tuple[int, int], Any]:
    """The sheet's cells by row and column. `budget` counts gaps too, which are cheaper but not free."""
    sheet.reset_dimensions()  # many writers state them wrongly
    cells = {}
    for row in sheet.iter_rows():
        found = {(cell.row, cell.column): cell for cell in row if hasattr(cell, "row")}
        budget[0] += 1 + len(row) + 15 * len(found)
        limits.check(budget[0], 10 * limits.SPREAD, "cells, counting empty ones")
        cells.update(found)
    return cells


def _refuse_uncalculated(
    name: str, formulas: list[Any], stored: dict[tuple[int, int], Any], stale: bool
) -> None:
    results = [stored[cell.row, cell.column] for cell in formulas]
    missing = [cell for cell in results if cell.value is None and cell.data_type != "str"]
    if stale and all(cell.value == 0 for cell in results):  # some libraries store 0 for every formula
        missing = results
    if missing:
        raise InputError(
            f"{name}!{missing[0].coordinate}: the formula has no stored value; "
            "open the workbook in a spreadsheet program, recalculate it and save it"
        )


def _grid_rows(name: str, cells: dict[tuple[int, int], Any], xml: bytes) -> list[Row]:
    merges = {}
    for reference in _MERGE.findall(xml):
        left, top, right, bottom = range_boundaries(reference.decode())
        merges[top, left] = (bottom, right)
    rows: dict[int, Row] = {}
    hanging = []
    for (row, column), cell in sorted(cells.items()):
        if cell.value is None or not (text := _shown(cell)):
            continue
        bottom, right = merges.get((row, column), (row, column))
        typed = type(cell.value) in (int, float)
        spaces = len(cell.value) - len(cell.value.lstrip()) if isinstance(cell.value, str) else 0
        indent = 0 if typed else min(2 * (cell.alignment.indent or 0) + (spaces > 1) * spaces, 90) / 100
        made = Cell(text, column - 1, right, f"{name}!{get_column_letter(column)}{row}", indent, typed)
        rows.setdefault(row, []).append(made)
        if not typed or text.isdigit():
            hanging += [(below, made) for below in range(row + 1, min(bottom, row + 100) + 1)]
            limits.check(len(hanging), limits.CELLS, "merged cells")
    for below, made in hanging:  # a label merged down the side labels each of its rows
        if below in rows:
            rows[below].append(made)
    grid: list[Row] = []
    for number in sorted(rows):
        grid += [[]] * (number - 1 not in rows) + [sorted(rows[number], key=lambda cell: cell.left)]
    return grid


def _unpack(content: bytes) -> tuple[dict[str, bytes], bytes]:
    """The XML parts, and a copy of the archive that is no larger than the original says it is."""
    archive, parts, copy = zipfile.ZipFile(io.BytesIO(content)), {}, io.BytesIO()
    items = {item.filename: item for item in archive.infolist()}
    limits.check(len(items), limits.ARCHIVE_PARTS, "parts in the archive")
    limits.check(sum(item.file_size for item in items.values()), limits.UNPACKED_BYTES, "bytes when unpacked")
    if "xl/workbook.xml" not in items:
        raise InputError("this archive is not an XLSX workbook; save the report as XLSX, CSV, HTML or PDF")
    with zipfile.ZipFile(copy, "w") as target:
        for name, item in items.items():
            if item.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile(f"{name} is not compressed as a workbook's parts are")
            with archive.open(item) as part:
                unpacked = part.read(item.file_size)  # with no size, zipfile unpacks past the stated one
            target.writestr(name, unpacked)
            if name.endswith(".xml"):
                parts[name] = unpacked
    return parts, copy.getvalue()


def _read(content: bytes) -> list[Block]:
    parts, content = _unpack(content)
    limits.check(sum(len(_CELL.findall(xml)) for xml in parts.values()), 2 * limits.CELLS, "cells and rows")
    stale = b'fullCalcOnLoad="1"' in parts["xl/workbook.xml"]
    values = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    formulas = None
    blocks: list[Block] = []
    budget = [0]
    for sheet in values.worksheets:
        if sheet.sheet_state != "visible":
            continue
        xml = parts.get(sheet._worksheet_path, b"")  # the streaming reader does not give merged ranges
        cells = _rows(sheet, budget)
        if _FORMULA.search(xml):
            formulas = formulas or openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, keep_links=False
            )
            found = [cell for cell in _rows(formulas[sheet.title], [0]).values() if cell.data_type == "f"]
            _refuse_uncalculated(sheet.title, found, cells, stale)
        name = tidy(sheet.title) or "Sheet"
        blocks += [Sheet(name), *sheet_grids(_grid_rows(name, cells, xml), name)]
    return blocks


def read_xlsx(content: bytes) -> list[Block]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of features that it skips
            return _read(content)
    except (*_DAMAGE, AttributeError, ArithmeticError, RuntimeError) as error:
        raise InputError(f"the workbook is damaged or cut short: {error}") from error
