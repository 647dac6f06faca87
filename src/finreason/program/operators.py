"""The one table from which parsing, execution, equivalence, augmentation and decoding are driven."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Operator:
    name: str
    sign: str  # in plain arithmetic
    on_numbers: Callable[[float, float], float | bool] | None = None
    on_row: Callable[[Sequence[float]], float] | None = None
    commutative: bool = False
    rational: bool = False  # one of the four field operations, which equivalence sees through
    boolean: bool = False  # gives yes or no, which no later step may use


def _total(row: Sequence[float]) -> float:
    """Left to right with no compensation, so that the last digit is the benchmark's on any Python."""
    total = 0.0
    for value in row:
        total += value
    return total


OPERATORS = {
    entry.name: entry
    for entry in (
        Operator("add", "+", operator.add, commutative=True, rational=True),
        Operator("subtract", "−", operator.sub, rational=True),
        Operator("multiply", "×", operator.mul, commutative=True, rational=True),
        Operator("divide", "÷", operator.truediv, rational=True),
        Operator("exp", "^", math.pow),
        Operator("greater", ">", operator.gt, boolean=True),
        Operator("table_sum", "sum", on_row=_total),
        Operator("table_average", "average", on_row=lambda row: _total(row) / len(row)),
        Operator("table_max", "maximum", on_row=max),
        Operator("table_min", "minimum", on_row=min),
    )
}
