"""An answer for a person: its unit, its steps in plain arithmetic, and where each number stands."""

import re
from collections.abc import Sequence
from dataclasses import replace

from finreason.answering.answer import Answer, Evidence
from finreason.answering.units import unit_of
from finreason.documents.figures import PERCENT, PERCENT_ALREADY, POINTS, POWERS, RATIO, Address, Figure, Unit
from finreason.documents.report import Excerpt
from finreason.features.items import Item, Kind
from finreason.features.page_view import PageView
from finreason.numeric import format_number, literal_value
from finreason.program import OPERATORS, Program, Result, run_steps
from finreason.program.execute import row_values
from finreason.program.syntax import Operand, cited, reference

_SCALE_NAMES = {power: name for name, power in POWERS.items()}
_AS_MULTIPLE = re.compile(r"\b(ratio|times|multiple|per|turnover|divided)\b")
_AS_PERCENT = re.compile(
    r"percent|%|\b(portion|proportion|share of|growth|grow|rate|margin|return|roi|fraction)\b"
)


def _figure(text: str, item: Item, excerpt: Excerpt, number: int, view: PageView) -> Figure:
    unit = PERCENT if text.endswith("%") else Unit()
    if item.kind == Kind.ASKED:
        return Figure(Address(number), text, unit, "the question")
    if item.kind == Kind.MENTION:
        before, _, after = ["", *(word.form for word in view.sentences[item.sentence]), ""][item.position :][
            :3
        ]
        stated = Unit("$" * (before == "$"), POWERS.get(after, 0))
        return excerpt.mention(number, item.sentence, text, unit if unit.kind else stated)
    if item.kind == Kind.ROW:
        return excerpt.figure(number, item.row)
    figure = excerpt.figure(number, item.row, item.column)
    unit = unit if unit.kind else PERCENT_ALREADY if figure.unit == PERCENT else figure.unit
    return replace(figure, text=text, unit=unit)


def with_figures(program: Program, excerpt: Excerpt, number: int, view: PageView) -> Program:
    """The decoder cites items of a page. Here each becomes the report's figure, as earlier turns' are."""

    def bound(operand: Operand) -> Program:
        if isinstance(operand.source, Item):
            operand = cited(operand, _figure(str(operand), operand.source, excerpt, number, view))
        return Program(bare=operand)

    return program.rewritten(bound)


def evidence_of(figure: Figure) -> Evidence:
    excerpt, row, column, sentence = figure.address
    if row is None:
        return Evidence(
            figure.text,
            "question" if sentence is None else "sentence",
            figure.line,
            figure.place,
            *figure.address,
        )
    context = ", ".join(filter(None, [": ".join(filter(None, [figure.section, figure.line])), figure.header]))
    context = f"{figure.title} — {context}" if figure.title else context
    return Evidence(
        figure.text, "row" if column is None else "cell", context, figure.place, excerpt, row, column
    )


def explained(question: str, result: Result, program: Program, table: Sequence[Sequence[str]]) -> Answer:
    """From a program that cites figures. The caller adds the confidence."""
    evidence = tuple(dict.fromkeys(evidence_of(operand.source) for operand in program.citations()))
    unit, steps = unit_of(program), plain_steps(program, table)
    shown = display(result, unit, question, exact=bool(program.bare))
    return Answer(
        question, result, shown, str(program), 0.0, evidence, steps, currency=unit.currency, power=unit.power
    )


def declined(question: str, reason: str) -> Answer:
    return Answer(question, None, f"I can't tell: {reason}", None, 0.0)


def display(result: Result, unit: Unit, question: str, exact: bool = False, places: int | None = None) -> str:
    if isinstance(result, str):
        return result
    question = question.lower()
    in_percent = places if places is not None else 3 if exact else 2
    if unit == PERCENT or (
        unit == RATIO
        and _AS_PERCENT.search(question)
        and ("percent" in question or not _AS_MULTIPLE.search(question))
    ):
        return f"{format_number(result * 100, in_percent)}%"
    if unit == POINTS:
        return f"{format_number(result * 100, in_percent)} percentage points"
    amount = format_number(
        abs(result), places if places is not None else 2 if abs(result) >= 1 and not exact else 5
    )
    sign = "-" if result < 0 else ""
    if unit in (PERCENT_ALREADY, RATIO):
        return sign + amount + "%" * (unit != RATIO)
    symbol, code = ("", unit.currency) if unit.currency[:1].isalpha() else (unit.currency, "")
    return " ".join(filter(None, [sign + symbol + amount, code, _SCALE_NAMES.get(unit.power), unit.kind]))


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
