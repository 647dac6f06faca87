"""Spreadsheet formulas, such as `=(B2-C2)/C2` or `=AVERAGE(B2:D2)`, as programs that cite their cells."""

import re
from collections.abc import Sequence

from openpyxl.utils import column_index_from_string, get_column_letter

from finreason.documents.report import Report
from finreason.errors import InputError
from finreason.numeric import find_numbers
from finreason.ops.corrections.cells import sheet_key, sheets_of
from finreason.ops.corrections.working import cell_operand
from finreason.program import Program, Step
from finreason.program.infix import from_infix
from finreason.program.syntax import Operand

_ADDRESS = r"\$?[A-Za-z]{1,3}\$?\d{1,7}\b"
_REFERENCE = re.compile(
    r"(?<![\w.])(?:'(?P<quoted>(?:[^']|''){1,100})'!|(?P<bare>[^\W\d][\w.]{0,100})!)?"
    rf"(?P<first>{_ADDRESS})(?:\s*:\s*(?P<last>{_ADDRESS}))?"
)
_FUNCTION = re.compile(r"\b([A-Z]+)\s*\(([^()]*)\)")
_CONSTANTS = {*map(str, range(1, 13)), "100", "360", "365", "1000", "1000000", "1000000000"}
_LONGEST_RANGE = 100


def read_formula(text: str, report: Report, tables: Sequence[int], cited: Sequence[int]) -> Program:
    """An address with no sheet's name before it is a cell of `tables`, the excerpts that the user has open.

    With none open, it is on a sheet that the formula names elsewhere, or else in the excerpts that the answer
    `cited`, or else anywhere. One that could mean two cells is refused.
    """
    references, sheets = list(_REFERENCE.finditer(text)), sheets_of(report)
    named = set(filter(None, map(_sheet_named, references)))
    if unknown := named - {sheet.key for sheet in sheets}:
        raise InputError(f"{report.name} has no sheet or table called {min(unknown)}")
    tables = (
        tables or [n for n, sheet in enumerate(sheets) if sheet.key in named] or cited or range(len(sheets))
    )
    default = _default_sheet([match for match in references if not _sheet_named(match)], report, tables)
    operands: list[Operand] = []

    def numbered(match: re.Match[str]) -> str:
        found = _operands(match, _sheet_named(match) or default, report)
        if not found:
            raise InputError(f"{report.name}: the table has no number in {match[0]}")
        operands.extend(found)
        return ";".join(f"CELL_{n}" for n in range(len(operands) - len(found), len(operands)))

    def resolve(name: str) -> str:
        if name.startswith("const_"):
            return name
        if name not in (cells := {f"CELL_{n}": operand for n, operand in enumerate(operands)}):
            raise InputError(f"{name} is not a number, a cell such as B2, or an operation such as add(1, 2)")
        return cells[name]

    formula = _REFERENCE.sub(numbered, text).upper().replace("CONST_", "const_")
    program = from_infix(_FUNCTION.sub(_written_out, formula), resolve)
    printed = set() if operands else _printed(report, tables)

    def settled(operand: str) -> str:
        """A round number that is typed is a constant, unless it stands in for a figure of the table."""
        if isinstance(operand, Operand):
            return operand
        if negated := next(
            (cell for cell in operands if f"-{cell}" == operand or f"-{operand}" == cell), None
        ):
            number, row, column, _ = negated.source.address
            return cell_operand(report, number, row, column, operand)
        return f"const_{operand}" if operand in _CONSTANTS - printed else operand

    if program.bare:
        return program if program.bare in _CONSTANTS else Program(bare=settled(program.bare))
    return Program(tuple(Step(op, settled(left), settled(right)) for op, left, right in program.steps))


def _sheet_named(match: re.Match[str]) -> str | None:
    name = match["bare"] or (match["quoted"] or "").replace("''", "'")
    return sheet_key(name) if name else None


def _default_sheet(unnamed: list[re.Match[str]], report: Report, tables: Sequence[int]) -> str:
    """The one sheet that has all the cells whose sheet is not named."""
    if not unnamed:
        return ""
    sheets = sheets_of(report)
    options = {sheets[n].key: sheets[n] for n in tables if sheets[n].addresses}
    lacking = {key: [m[0] for m in unnamed if not _operands(m, key, report)] for key in options}
    whole = [key for key in options if not lacking[key]]
    if len(whole) > 1:
        choices = " or ".join(options[key].prefix + unnamed[0][0] for key in whole[:3])
        raise InputError(f"{unnamed[0][0]} is in several tables; say which, as in {choices}")
    if not whole:
        fewest = min(lacking.values(), key=len, default=[match[0] for match in unnamed])
        raise InputError(f"{report.name}: the table has no number in {', '.join(fewest)}")
    return whole[0]


def _operands(match: re.Match[str], key: str, report: Report) -> list[Operand]:
    """The numbers in a cell or a range. As in a spreadsheet, a range skips empty cells."""
    wanted = {address: order for order, address in enumerate(_expanded(match))}
    found = {}
    for number, sheet in enumerate(sheets_of(report)):
        for (row, column), address in sheet.addresses.items() if sheet.key == key else ():
            if address in wanted and (
                numbers := find_numbers(report.excerpts[number].page.table[row][column])
            ):
                found[wanted[address]] = cell_operand(report, number, row, column, numbers[0].text)
    return [found[order] for order in sorted(found)]


def _expanded(match: re.Match[str]) -> list[str]:
    corners = [match["first"].upper(), (match["last"] or match["first"]).upper()]
    left, right = sorted(column_index_from_string(re.sub("[^A-Z]", "", corner)) for corner in corners)
    top, bottom = sorted(int(re.sub(r"\D", "", corner)) for corner in corners)
    if (right - left + 1) * (bottom - top + 1) > _LONGEST_RANGE:
        raise InputError(f"{match[0]} has more than {_LONGEST_RANGE} cells")
    return [f"{get_column_letter(c)}{r}" for r in range(top, bottom + 1) for c in range(left, right + 1)]


def _written_out(match: re.Match[str]) -> str:
    if match[1] not in ("SUM", "AVERAGE"):
        raise InputError(f"{match[1]} is not supported; use SUM, AVERAGE and + - * / ^ >")
    terms = re.split("[,;]", match[2])
    total = f"({'+'.join(terms)})"
    return total if match[1] == "SUM" else f"({total}/const_{len(terms)})"


def _printed(report: Report, tables: Sequence[int]) -> set[str]:
    return {cell for n in tables for row in report.excerpts[n].page.table[1:] for cell in row[1:]}
