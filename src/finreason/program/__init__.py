"""The program language: FinQA's ten operations over numbers, constants, rows and earlier steps."""

from finreason.program.equivalence import equivalent
from finreason.program.execute import Result, execute, run_steps
from finreason.program.operators import OPERATORS, Operator
from finreason.program.syntax import Program, Step, parse

__all__ = [
    "OPERATORS",
    "Operator",
    "Program",
    "Result",
    "Step",
    "equivalent",
    "execute",
    "parse",
    "run_steps",
]
