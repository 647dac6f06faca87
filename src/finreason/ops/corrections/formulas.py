"""Spreadsheet formulas, such as `=(B2-C2)/C2` or `=AVERAGE(B2:D2)`, as programs on a report's numbers."""

import re
from collections.abc import Sequence

from openpyxl.utils import column_index_from_string, get_column_letter

from finreason.documents.report import Excerpt, Report
from finreason.errors import InputError
from finreason.numeric import find_numbers
from finreason.program import Program, Step
from finreason.program.infix import from_infix

_ADDRESS = re.compile(r"(?<![\w.])\$?([A-Z]{1,3})\$?(\d{1,7})\b")
_RANGE = re.compile(rf"{_ADDRESS.pattern}\s*:\s*{_ADDRESS.pattern}")
_SHEET = re.compile(r"'([^']{1,100})'!|\b([^\W\d][\w.]{0,100})!")
_FUNCTION = re.compile(r"\b([A-Z]+)\s*\(([^()]*)\)")
_CONSTANTS = {*map(str, range(1, 13)), "100", "360", "365", "1000", "1000000", "1000000000"}
_LONGEST_RANGE = 100


def read_formula(text: str, report: Report, order: Sequence[int]) -> tuple[Program, int | None]:
    """The program, and the first excerpt in `order` that has all of the formula's cells, if it names any.

    A cell of a workbook or a CSV has the address that a spreadsheet shows. Any other table is lettered and
    numbered as it was read, from A1, so a formula can only mean the first excerpt.
    """
    sheets = {(quoted or bare).lower() for quoted, bare in _SHEET.findall(text)}
    if len(sheets) > 1:
        raise InputError("a formula can use the cells of one table only")
    formula = _SHEET.sub("", text).upper().replace("CONST_", "const_")
    if not _ADDRESS.search(formula):
        return _program(formula, {}, set(_cells(report.excerpts[order[0]], set()).values())), None
    single = {column + row for column, row in _ADDRESS.findall(_RANGE.sub("", formula))}
    ranges = [_expanded(match) for match in _RANGE.finditer(formula)]
    addressed = [index for index in order if _own_addresses(report.excerpts[index])] or order[:1]
    grids = {index: _cells(report.excerpts[index], sheets) for index in addressed}
    lacking = {
        index: sorted(single - cells.keys())
        + [f"{r[0]}:{r[-1]}" for r in ranges if cells.keys().isdisjoint(r)]
        for index, cells in grids.items()
    }
    best = min(lacking, key=lambda index: len(lacking[index]))
    if lacking[best]:
        raise InputError(f"{report.name}: the table has no number in {', '.join(lacking[best])}")
    return _program(formula, grids[best], set()), best


def _own_addresses(excerpt: Excerpt) -> dict[tuple[int, int], tuple[str, str]]:
    """For a row and a column of the table, the sheet and the address in the file."""
    found = {}
    for r, row in enumerate(excerpt.places):
        for c, place in enumerate(row):
            if in_workbook := re.fullmatch(r"(.*)!([A-Z]+\d+)", place):
                found[r, c] = in_workbook[1].strip("'").lower(), in_workbook[2]
            elif in_text := re.fullmatch(r"line (\d+), column (\d+)", place):
                found[r, c] = "", get_column_letter(int(in_text[2])) + in_text[1]
    return found


def _cells(excerpt: Excerpt, sheets: set[str]) -> dict[str, str]:
    """The number in each cell that has one, by address."""
    own, cells = _own_addresses(excerpt), {}
    for r, row in enumerate(excerpt.page.table[1:], 1):
        for c, cell in enumerate(row[1:], 1):
            sheet, address = own.get((r, c), ("", "")) if own else ("", f"{get_column_letter(c + 1)}{r + 1}")
            if (numbers := find_numbers(cell)) and sheets <= {sheet}:
                cells[address] = numbers[0].text
    return cells


def _expanded(match: re.Match[str]) -> list[str]:
    left, right = sorted(column_index_from_string(match[n]) for n in (1, 3))
    top, bottom = sorted(int(match[n]) for n in (2, 4))
    if (right - left + 1) * (bottom - top + 1) > _LONGEST_RANGE:
        raise InputError(f"{match[0]} has more than {_LONGEST_RANGE} cells")
    return [f"{get_column_letter(c)}{r}" for r in range(top, bottom + 1) for c in range(left, right + 1)]


def _program(formula: str, cells: dict[str, str], figures: set[str]) -> Program:
    """A round number that is typed is a constant, unless it is one of `figures`."""

    def resolve(name: str) -> str:
        if name.startswith("const_"):
            return name
        if (address := name.replace("$", "")) not in cells:
            raise InputError(f"{name} is not a number, a cell such as B2, or an operation such as add(1, 2)")
        figures.add(cells[address])
        return cells[address]

    def listed(match: re.Match[str]) -> str:
        return ";".join(name for name in _expanded(match) if name in cells)  # a sheet skips empty cells too

    def written_out(match: re.Match[str]) -> str:
        if match[1] not in ("SUM", "AVERAGE"):
            raise InputError(f"{match[1]} is not supported; use SUM, AVERAGE and + - * / ^ >")
        terms = re.split("[,;]", match[2])
        total = f"({'+'.join(terms)})"
        return total if match[1] == "SUM" else f"({total}/const_{len(terms)})"

    program = from_infix(_FUNCTION.sub(written_out, _RANGE.sub(listed, formula)), resolve)
    constants = {text: f"const_{text}" for text in _CONSTANTS - figures}
    steps = (Step(op, *(constants.get(text, text) for text in rest)) for op, *rest in program.steps)
    return Program(tuple(steps), program.bare)
