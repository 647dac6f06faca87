"""The decoding grammar: which action may follow a prefix, so that every finished program is well formed.

A program is written as actions: an operation, then its operands, and so on until `END`. Actions are
numbered: the operations, the three special actions, the references to steps, then whatever numbers
and rows the caller offers, from `FIRST_OPERAND` on.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from finreason.program.operators import OPERATORS

MAX_STEPS = 8
OPERATIONS = tuple(OPERATORS.values())
ACTION_OF = {name: index for index, name in enumerate(OPERATORS)}
LOOKUP, END, DECLINE = range(len(OPERATIONS), len(OPERATIONS) + 3)
FIRST_STEP = DECLINE + 1
FIRST_OPERAND = FIRST_STEP + MAX_STEPS
NOTHING = -1


class Prefix(NamedTuple):
    """A program so far, with the value of each step (NaN where it does not execute)."""

    steps: tuple[tuple[int, int, int], ...] = ()  # operation, left, right
    values: tuple[float, ...] = ()
    unused: int = 0  # a bit for each step that no later step reads yet
    op: int = NOTHING  # of the step being written
    left: int = NOTHING
    left_value: float = 0.0
    picks: tuple[int, ...] = ()  # the offered operands chosen so far
    finished: bool = False

    def allowed(self) -> tuple[bool, ...]:
        """One flag for each action below `FIRST_OPERAND`, then one for numbers and one for rows."""
        closed = bool(self.steps) and _closes(self.steps[-1][0])
        return _allowed(len(self.steps), self.unused, self.op, self.left != NOTHING, closed)

    def advance(self, action: int, offered: Sequence[float] = ()) -> "Prefix":
        """`offered` holds the value of an offered number, or the values of an offered row."""
        steps, values, unused, op, left, left_value, picks, _ = self
        if op == NOTHING:
            return self._replace(finished=True) if action in (END, DECLINE) else self._replace(op=action)
        if action < FIRST_OPERAND:
            offered = (values[action - FIRST_STEP],)
            unused &= ~(1 << action - FIRST_STEP)
        else:
            picks += (action,)
        if op == LOOKUP or OPERATIONS[op].on_row:
            step = (op, action, NOTHING)
        elif left == NOTHING:
            return Prefix(steps, values, unused, op, action, offered[0], picks)
        else:
            step, offered = (op, left, action), (left_value, offered[0])
        return Prefix((*steps, step), (*values, _value(op, offered)), unused | 1 << len(steps), picks=picks)


def _closes(op: int) -> bool:
    return op == LOOKUP or OPERATIONS[op].boolean


def _value(op: int, operands: Sequence[float]) -> float:
    if op == LOOKUP:
        return operands[0]
    on_row, on_numbers = OPERATIONS[op].on_row, OPERATIONS[op].on_numbers
    try:
        return on_row(operands) if on_row else float(on_numbers(*operands)) if on_numbers else math.nan
    except (ArithmeticError, ValueError):
        return math.nan


@cache
def _allowed(count: int, unused: int, op: int, has_left: bool, closed: bool) -> tuple[bool, ...]:
    flags = [False] * (FIRST_OPERAND + 2)

    def owed(operation: int) -> int:
        """How many loose results this step must read, for the program still to end with none."""
        return unused.bit_count() - (0 if _closes(operation) else MAX_STEPS - count - 1)

    if op == NOTHING:
        if not closed and count < MAX_STEPS:
            for index, operation in enumerate(OPERATIONS):
                flags[index] = owed(index) <= (0 if operation.on_row else 2)
        flags[LOOKUP] = flags[DECLINE] = count == 0
        flags[END] = unused.bit_count() == 1
    elif op != LOOKUP and OPERATIONS[op].on_row:
        flags[-1] = True
    else:
        free = owed(op) < (1 if has_left else 2)
        flags[-2] = free
        for index in range(count):
            flags[FIRST_STEP + index] = free or bool(unused >> index & 1)
    return tuple(flags)
