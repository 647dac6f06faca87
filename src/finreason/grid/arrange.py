"""Answers from different reports, brought to one scale and one sign convention."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from finreason.answering.answer import Answer
from finreason.documents.figures import POWERS
from finreason.grid.plan import Plan
from finreason.grid.signs import sign_for
from finreason.grid.table import SCALES, Cell, Grid, Position, Row
from finreason.numeric import find_numbers

FRACTIONS = ("%", "percentage points")  # units whose values are held as fractions
MIXED = "mixed"
_SCALE_NAMES = {power: name for name, power in POWERS.items()}


def arrange(wanted: Plan, answers: Mapping[Position, Answer], corrected: Collection[Position] = ()) -> Grid:
    """Without a scale in the plan, amounts take the one that most of them already have."""
    stated = Counter(answer.power for answer in answers.values() if answer.power)
    power = SCALES[wanted.scale] if wanted.scale else max(sorted(stated), key=stated.__getitem__, default=0)
    rows = []
    for r, label in enumerate(wanted.rows):
        own = {c: answers[r, c] for c in range(len(wanted.columns)) if (r, c) in answers}
        scaled = bool(wanted.scale) or any(answer.power for answer in own.values())
        cells = [Cell(None)] * len(wanted.columns)
        definitions = Counter(answer.definition for answer in own.values() if answer.definition)
        usual = max(definitions, key=definitions.__getitem__, default="")
        for c, answer in own.items():
            cells[c] = _cell(
                answer, power if scaled else 0, sign_for(label, answer, wanted.columns[c].report)
            )
            if answer.definition not in ("", usual):
                note = f"Defined otherwise than elsewhere in its row: {answer.definition}. {cells[c].note}"
                cells[c] = replace(cells[c], note=note.strip())
            if (r, c) in corrected:
                cells[c] = replace(cells[c], note=f"Corrected by a user. {cells[c].note}".strip())
        rows.append(_row(label, cells))
    return Grid(wanted.columns, tuple(rows))


def _cell(answer: Answer, power: int, sign: int) -> Cell:
    value = answer.answer
    if value is None:
        return Cell(answer, note=answer.display)
    if isinstance(value, str):
        return Cell(answer, value, value)
    factor, notes = 1.0, ["The sign is turned, since costs and payments are positive here."] * (sign < 0)
    if unit := next((name for name in FRACTIONS if answer.display.endswith(name)), ""):
        shown = abs(find_numbers(answer.display.rstrip("%"))[0].value)
        factor = 0.01 if abs(shown - abs(value)) < abs(shown - 100 * abs(value)) else 1.0  # 14.1 for 14.1%
    elif answer.display.endswith("per share"):
        unit = f"{answer.currency} per share".strip()
    elif answer.power or answer.currency:
        factor, unit = (
            10.0 ** (answer.power - power),
            f"{answer.currency} {_SCALE_NAMES.get(power, '')}".strip(),
        )
        notes += ["The report states no scale, so this is taken to be in single units."] * (
            power > 0 == answer.power
        )
    return Cell(answer, float(f"{value * factor * sign:.12g}"), "", unit, " ".join(notes), factor * sign)


def _row(label: str, cells: Sequence[Cell]) -> Row:
    numbers = [cell for cell in cells if isinstance(cell.value, float) and cell.answer]
    units = {cell.unit for cell in numbers}
    currencies = {cell.answer.currency for cell in numbers if cell.answer} - {""}
    if len(units) > 1 and len(currencies) == 1:  # a report that names no currency does not make a row mixed
        units = {unit.removeprefix(min(currencies)).strip() for unit in units}
    unit = MIXED if len(units) > 1 else "".join(units)
    decimals = _decimals([cell.value for cell in numbers if isinstance(cell.value, float)], unit)
    return Row(label, unit, tuple(_with_text(cell, decimals, unit == MIXED) for cell in cells), decimals)


def _decimals(values: list[float], unit: str) -> int:
    smallest = min(filter(None, map(abs, values)), default=0.0)
    if unit in FRACTIONS:
        return 1 if smallest >= 0.01 else 2
    if unit.endswith("per share"):
        return 2
    if all(value.is_integer() for value in values) or smallest >= 100:
        return 0
    return 2 if smallest >= 0.1 else 4


def _with_text(cell: Cell, decimals: int, with_unit: bool) -> Cell:
    if not isinstance(cell.value, float):
        return cell
    if cell.unit in FRACTIONS:
        return replace(
            cell, text=f"{100 * cell.value:,.{max(decimals, 1)}f}{'%' if cell.unit == '%' else ' pp'}"
        )
    return replace(cell, text=f"{cell.value:,.{decimals}f} {cell.unit * with_unit}".strip())
