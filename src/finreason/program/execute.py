"""Execution, with the outcomes of the FinQA evaluator and an error for anything that is not finite."""

import math
from collections.abc import Sequence

from finreason.errors import ProgramError
from finreason.numeric import cell_value, literal_value
from finreason.program.operators import OPERATORS
from finreason.program.syntax import Program, Step, reference

Result = float | str
Rows = Sequence[Sequence[str]]


def execute(program: Program, table: Rows = (), allow_bare: bool = False) -> Result:
    """The last step's result: "yes", "no", or a number rounded to 5 places. Steps are not rounded."""
    if program.bare and not allow_bare:
        raise ProgramError(
            "a bare number is a program only in a conversation; write a step such as add(1, 2)"
        )
    result = _operand(program.bare, []) if program.bare else run_steps(program, table)[-1]
    return result if isinstance(result, str) else round(result, 5) + 0.0


def run_steps(program: Program, table: Rows = ()) -> list[Result]:
    results: list[Result] = []
    for index, step in enumerate(program.steps):
        try:
            results.append(_run(step, results, table))
        except ProgramError as error:
            raise ProgramError(f"step {index} ({step.op}): {error}") from None
    return results


def find_row(table: Rows, label: str) -> int | None:
    """Of two rows with one label, the last counts."""
    return next((i for i in reversed(range(len(table))) if table[i] and table[i][0].strip() == label), None)


def row_values(table: Rows, label: str) -> list[float]:
    index = find_row(table, label)
    if index is None:
        raise ProgramError(f"the table has no row {label!r}" if table else "there is no table")
    values = []
    for column, cell in enumerate(table[index][1:], 1):
        if (value := cell_value(cell)) is None:
            raise ProgramError(f"row {label!r}, column {column}: {cell!r} is not a number")
        values.append(value)
    if not values:
        raise ProgramError(f"row {label!r} has no values")
    return values


def _operand(text: str, results: list[Result]) -> float:
    index = reference(text)
    value = literal_value(text) if index is None else results[index]
    if not isinstance(value, float):
        raise ProgramError(f"{text} is {value!r}, not a number")
    return value


def _run(step: Step, results: list[Result], table: Rows) -> Result:
    operator = OPERATORS[step.op]
    value: float | bool
    try:
        if operator.on_row:
            value = operator.on_row(row_values(table, step.left))
        else:
            assert operator.on_numbers
            value = operator.on_numbers(_operand(step.left, results), _operand(step.right, results))
    except ZeroDivisionError:
        raise ProgramError("division by zero") from None
    except OverflowError:
        value = math.inf
    except ValueError:
        raise ProgramError("the result is not a real number") from None
    if operator.boolean:
        return "yes" if value else "no"
    if not math.isfinite(value):
        raise ProgramError("the result is too large")
    return value
