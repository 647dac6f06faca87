"""The working table as the generator reads it.

Each line of the question is a row under a neutral name, and its periods are two columns, the earlier and the
later. The generator so learns from the wording alone which calculation is meant, whatever the lines are
called. Each operand that it picks is an address in this table, for which the report's figures are then put.
"""

from collections.abc import Sequence
from functools import cache

from finreason.answering.working.timeframe import Timeframe
from finreason.answering.working.tokens import Token
from finreason.documents.page import Page
from finreason.features.page_view import PageView
from finreason.features.query import Query
from finreason.program import Program, Step
from finreason.program.infix import from_infix

EARLIER, LATER = 1, 2  # columns
YEARS = ("", "2023", "2024")
# No two calculations on these figures give the same result.
FIGURES = (("4127", "5309"), ("2861", "3467"), ("1543", "1753"), ("733", "947"))
LINES, SEGMENTS = ("alpha", "beta", "gamma", "delta"), ("north", "south", "east", "west")
# What can be asked of a working table. x is a line in the later period, and x0 the same in the earlier one.
CALCULATIONS = {
    "lookup": "x",
    "change": "x - x0",
    "fall": "x0 - x",
    "growth": "(x - x0) / x0",
    "multiple": "x / x0",
    "rose": "x > x0",
    "fell": "x0 > x",
    "share": "x / y",
    "plus": "x + y",
    "minus": "x - y",
    "three": "x + y + z",
    "midpoint": "(x + y) / const_2",
    "exceeds": "x > y",
    "excess": "(x - y) / y",
    "joint_share": "(x + z) / y",
    "remainder": "x - y - z",
    "faster": "(x - x0) / x0 > (y - y0) / y0",
    "growth_gap": "(x - x0) / x0 - (y - y0) / y0",
}
OVER_PERIODS = ("sum", "average", "max", "min")


def shape_of(program: Program) -> str:
    """With its figures numbered as they first appear."""
    figures = list(dict.fromkeys([*program.literals(), *program.rows()]))
    return " ".join(f"f{figures.index(token)}" if token in figures else token for token in program.tokens())


def _numbered(name: str) -> str:
    return name if name.startswith("const") else str(100 * ord(name[0]) + len(name))


SHAPES = {
    *(shape_of(from_infix(formula, _numbered)) for formula in CALCULATIONS.values()),
    *(shape_of(Program((Step(f"table_{op}", "x", "none"),))) for op in OVER_PERIODS),
}


@cache
def _view(names: tuple[str, ...]) -> PageView:
    return PageView(
        Page("working table", (YEARS, *((name, *row) for name, row in zip(names, FIGURES, strict=False))))
    )


def working_query(frame: Timeframe, rows: Sequence[Token]) -> Query:
    """`rows` are the question's terms, in their order. There are at most as many as FIGURES."""
    lines, segments = iter(LINES), iter(SEGMENTS)
    names = {row.term: next(segments if row.segment else lines) for row in rows}
    words: list[str] = []
    for token in frame.tokens:
        if token.term is not None:
            words.append(names[token.term])
        elif not token.when:
            words += [
                {"+": "plus", "-": "to", "=": "is", "/": "over", ">": "above", "<": "below"}.get(
                    token.word, token.word
                )
            ] * (token.word not in ("company", "'s", "the"))
        elif len(frame.periods) == 1 and YEARS[LATER] in words:
            continue
        elif token.when.settled == frame.periods[-1]:
            words.append(YEARS[LATER])
        else:
            words.append(YEARS[EARLIER] if token.when.settled == frame.periods[0] else "through")
    return Query(_view(tuple(names.values())), " ".join(words))
