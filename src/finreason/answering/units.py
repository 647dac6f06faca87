"""The unit of a program's result, from the units of the figures that it cites."""

from finreason.documents.figures import PERCENT, PERCENT_ALREADY, POINTS, RATIO, Unit
from finreason.numeric import literal_value
from finreason.program import Program
from finreason.program.syntax import Operand, reference

UNKNOWN = Unit()


def combined(op: str, left: Unit | None, right: Unit | None, constant: float) -> Unit:
    """None is the unit of a constant. Amounts at different scales give no unit."""
    if op in ("add", "subtract"):
        if left == right == PERCENT and op == "subtract":
            return POINTS
        return (left or right or UNKNOWN) if None in (left, right) or left == right else UNKNOWN
    if op == "multiply" and {left, right} & {PERCENT, RATIO}:
        other = right if left in (PERCENT, RATIO) else left
        return (PERCENT_ALREADY if constant == 100 else RATIO) if other is None else other
    if op == "divide" and right is None and constant == 100 and left in (None, UNKNOWN):
        return RATIO  # of an index that starts at 100
    if right is None or (op == "multiply" and left is None):
        return (left or right or UNKNOWN) if abs(constant) < 100 else UNKNOWN
    return RATIO if op == "exp" or (op == "divide" and left in (right, POINTS)) else UNKNOWN


def unit_of(program: Program) -> Unit:
    found: list[Unit] = []

    def unit(text: str) -> Unit | None:
        if isinstance(text, Operand):
            return text.source.unit
        index = reference(text)
        return found[index] if index is not None else None if text.startswith("const_") else UNKNOWN

    for step in program.steps:
        constant = next((literal_value(text) for text in step.operands if text.startswith("const_")), 0.0)
        left, right = unit(step.left), unit(step.right)
        found.append(combined(step.op, left, right, constant or 0.0) if step.operands else left or UNKNOWN)
    return (unit(program.bare) or UNKNOWN) if program.bare else found[-1]
