"""An answer for a person: its unit, its steps in plain arithmetic, and where each number stands."""

import re
from collections.abc import Mapping, Sequence

from finreason.answering.answer import Evidence
from finreason.documents.page import Table
from finreason.documents.report import Excerpt
from finreason.features.items import Item, Kind
from finreason.features.page_view import PageView
from finreason.numeric import format_number, literal_value
from finreason.program import OPERATORS, Program, Result, run_steps
from finreason.program.execute import row_values
from finreason.program.syntax import reference

_SCALES = ("thousand", "million", "billion", "trillion")
_RATIO, _POINTS, _PERCENT_ALREADY = "ratio", "points", "percent already"
_AS_MULTIPLE = re.compile(r"\b(ratio|times|multiple|per|turnover|divided)\b")
_AS_PERCENT = re.compile(
    r"percent|%|\b(portion|proportion|share of|growth|grow|rate|margin|return|roi|fraction)\b"
)


def _at(grid: Table, row: int, column: int) -> str:
    return grid[row][column] if row < len(grid) and column < len(grid[row]) else ""


def evidence_for(text: str, item: Item, excerpt: Excerpt, number: int) -> Evidence:
    page = excerpt.page
    if item.kind == Kind.ASKED:
        return Evidence(text, "question", "", "the question", number)
    if item.kind == Kind.MENTION:
        place = (excerpt.sentence_places[item.sentence :] or [f"sentence {item.sentence + 1}"])[0]
        return Evidence(
            text, "sentence", page.sentences[item.sentence], place, number, sentence=item.sentence
        )
    label = ": ".join(filter(None, [*page.sections[item.row : item.row + 1], _at(page.table, item.row, 0)]))
    if item.kind == Kind.ROW:
        return Evidence(
            text,
            "row",
            label,
            _at(excerpt.places, item.row, 0) or f"table row {item.row + 1}",
            number,
            item.row,
        )
    context = ", ".join(filter(None, [label, _at(page.table, 0, item.column)]))
    place = (
        _at(excerpt.places, item.row, item.column) or f"table row {item.row + 1}, column {item.column + 1}"
    )
    return Evidence(text, "cell", context, place, number, item.row, item.column)


def unit_of(evidence: Evidence, excerpt: Excerpt, view: PageView) -> str:
    """ "$ million", "thousand", "%", or "" where the page does not say."""
    if evidence.text.endswith("%"):
        return "%"
    if evidence.sentence is not None:
        words = view.sentences[evidence.sentence]
        forms = ["", *(word.form for word in words), ""]
        at = next(
            (p for p, word in enumerate(words) if word.literal.lstrip("-") == evidence.text.lstrip("-")), None
        )
        parts = [] if at is None else ["$" * (forms[at] == "$"), forms[at + 2] * (forms[at + 2] in _SCALES)]
        return " ".join(filter(None, parts))
    if evidence.row is None:
        return ""
    column = 1 if evidence.column is None else evidence.column
    if _at(excerpt.page.table, evidence.row, column).rstrip(" )").endswith("%"):
        return "%" if evidence.kind == "row" else _PERCENT_ALREADY
    if excerpt.units:
        return _at(excerpt.units, evidence.row, column).replace("%", _PERCENT_ALREADY)
    return ""


def _combined(op: str, left: str | None, right: str | None, constant: float) -> str:
    """None is the unit of a constant. Amounts at different scales give no unit."""
    if op in ("add", "subtract"):
        if left == right == "%" and op == "subtract":
            return _POINTS
        return (left or right or "") if None in (left, right) or left == right else ""
    if op == "multiply" and {left, right} & {"%", _RATIO}:
        other = right if left in ("%", _RATIO) else left
        return (_PERCENT_ALREADY if constant == 100 else _RATIO) if other is None else other
    if op == "divide" and right is None and constant == 100 and not left:
        return _RATIO  # of an index that starts at 100
    if right is None or (op == "multiply" and left is None):
        return (left or right or "") if abs(constant) < 100 else ""
    return _RATIO if op == "exp" or (op == "divide" and left in (right, _POINTS)) else ""


def _result_unit(program: Program, units: Mapping[str, str]) -> str:
    if program.bare:
        return units.get(program.bare, "")
    found: list[str] = []

    def unit(text: str) -> str | None:
        index = reference(text)
        return (
            found[index] if index is not None else None if text.startswith("const_") else units.get(text, "")
        )

    for step in program.steps:
        constants = [literal_value(text) or 0.0 for text in step.operands if text.startswith("const_")]
        if step.operands:
            found.append(_combined(step.op, unit(step.left), unit(step.right), (constants or [0.0])[0]))
        else:
            found.append(units.get(step.left, ""))
    return found[-1]


def display(result: Result, program: Program, units: Mapping[str, str], question: str) -> str:
    """`units` holds the unit of each operand, by its text."""
    if isinstance(result, str):
        return result
    unit, question = _result_unit(program, units), question.lower()
    if unit == "%" or (
        unit == _RATIO
        and _AS_PERCENT.search(question)
        and ("percent" in question or not _AS_MULTIPLE.search(question))
    ):
        return f"{format_number(result * 100, 3 if unit == '%' else 2)}%"
    if unit == _POINTS:
        return f"{format_number(result * 100, 3)} percentage points"
    amount = format_number(abs(result), 2 if abs(result) >= 1 and not program.bare else 5)
    sign = "-" if result < 0 else ""
    if unit in (_PERCENT_ALREADY, _RATIO):
        return sign + amount + "%" * (unit != _RATIO)
    currency, rest = (unit[0], unit[1:]) if unit and not unit[0].isalpha() else ("", f" {unit}")
    return f"{sign}{currency}{amount}{rest}".rstrip()


def plain_steps(program: Program, table: Sequence[Sequence[str]]) -> tuple[str, ...]:
    results = run_steps(program, table)

    def shown(value: Result) -> str:
        return value if isinstance(value, str) else format_number(value)

    def operand(text: str) -> str:
        index = reference(text)
        plain = (
            text
            if text.endswith("%")
            else shown((literal_value(text) or 0.0) if index is None else results[index])
        )
        return f"({plain})" if plain.startswith("-") else plain

    lines = []
    for step, result in zip(program.steps, results, strict=True):
        sign = OPERATORS[step.op].sign
        if step.operands:
            working = f"{operand(step.left)} {sign} {operand(step.right)}"
        else:
            working = f"{sign} of {'; '.join(map(format_number, row_values(table, step.left)))}"
        lines.append(f"{working}{':' if isinstance(result, str) else ' ='} {shown(result)}")
    return tuple(lines)
