"""Whether two programs are the same formula, with each distinct operand text as a symbol.

A program is a rational function of its symbols. Two are compared by giving each symbol a
pseudo-random value in a field of about 2**127 elements. Different functions agree there with
negligible probability, and unlike expanding them it takes linear time on any input.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

from finreason.program.operators import OPERATORS
from finreason.program.syntax import Program, reference

_PRIME = 2**127 - 1


@dataclass(frozen=True)
class _Element:
    value: int

    def __add__(self, other: "_Element") -> "_Element":
        return _Element((self.value + other.value) % _PRIME)

    def __sub__(self, other: "_Element") -> "_Element":
        return _Element((self.value - other.value) % _PRIME)

    def __mul__(self, other: "_Element") -> "_Element":
        return _Element(self.value * other.value % _PRIME)

    def __truediv__(self, other: "_Element") -> "_Element":
        if not other.value:
            return _symbol("undefined", self)
        return self * _Element(pow(other.value, -1, _PRIME))


def _symbol(*parts: object) -> _Element:
    return _Element(int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()) % _PRIME)


def _formula(program: Program) -> object:
    if program.bare:
        return _symbol(program.bare)
    results: list[Any] = []
    for step in program.steps:
        operator = OPERATORS[step.op]
        operands: list[Any] = [
            _symbol(text) if (i := reference(text)) is None else results[i] for text in step.operands
        ]
        if operator.rational and operator.on_numbers:
            results.append(operator.on_numbers(*operands))
        else:
            results.append(_symbol(step.op, *(operands or [step.left])))
    return results[-1]


def _symbols(program: Program) -> set[object]:
    symbols: set[object] = {step[:2] for step in program.steps if not step.operands}
    return symbols | {text for step in program.steps for text in step.operands if reference(text) is None}


def equivalent(first: Program, second: Program) -> bool:
    """As in the FinQA evaluator, both must also use the same symbols, apart from unused steps."""
    return _symbols(first.pruned()) == _symbols(second.pruned()) and _formula(first) == _formula(second)
