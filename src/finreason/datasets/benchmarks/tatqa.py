"""TAT-QA's arithmetic questions, with each table and derivation rewritten in FinQA's conventions."""

import re
from collections.abc import Iterator
from typing import Any

from finreason.datasets.benchmarks import fields
from finreason.datasets.records import Record, Turn
from finreason.datasets.stated import agrees
from finreason.documents.numerals import plain_value
from finreason.documents.page import Page, Table
from finreason.errors import ProgramError
from finreason.numeric import find_numbers, is_year, literal_value
from finreason.program import Program, Step, execute
from finreason.program.infix import from_infix

_CONSTANTS = {*map(str, range(1, 11)), "100", "1000", "1000000"}
_BRACKETED = re.compile(r"\(\s*\$?\s*([\d,.]+)\s*(%?)\s*\)")
_UNIT = re.compile(r"\b(?:thousand|million|billion)s?\b|[$€£]", re.IGNORECASE)


def read(entry: dict[str, Any]) -> list[Record]:
    grid = fields.required(entry, "table", dict)
    paragraphs = fields.optional(entry, "paragraphs", list)
    text = "\n".join(fields.required(paragraph, "text", str) for paragraph in paragraphs)
    table, sections = _tidy(fields.table(grid.get("table")))
    sentences = fields.sentences({"text": text}, "text")
    page = Page(fields.required(grid, "uid", str), table, sentences, sections=sections)
    return [
        Record(fields.required(question, "uid", str), "tatqa", page, (_turn(question, page),))
        for question in fields.required(entry, "questions", list)
        if not isinstance(question, dict) or question.get("answer_type", "arithmetic") == "arithmetic"
    ]


def _tidy(rows: Table) -> tuple[Table, tuple[str, ...]]:
    """One header row, plain values, and each group's heading moved beside its rows."""
    width = max(map(len, rows), default=0)
    grid = [[" ".join(cell.split()) for cell in row] + [""] * (width - len(row)) for row in rows]
    depth = next((i for i, row in enumerate(grid) if i and _starts_body(row)), 1)
    header = tuple(" ".join(filter(None, column)) for column in zip(*grid[:depth], strict=True))
    table, sections, section = [header], [""], ""
    for label, *cells in grid[depth:]:
        if any(cells):
            table.append((label, *map(_value, cells)))
            sections.append(section)
        else:
            section = label.rstrip(":")
    return (tuple(table), tuple(sections)) if grid else ((), ())


def _starts_body(row: list[str]) -> bool:
    if row[0] and not any(row[1:]):
        return not row[0].startswith("(")  # a group's heading, unless it is "(in millions)"
    return any(literal_value(value := _value(cell)) is not None and not is_year(value) for cell in row[1:])


def _value(cell: str) -> str:
    """TAT-QA's extraction left spaces inside some figures: `$ (1,250 )`."""
    joined = plain_value(cell.replace(" ", ""))
    return joined if not joined or literal_value(joined) is not None else cell


def _turn(question: Any, page: Page) -> Turn:
    text = fields.turn(fields.required(question, "question", str)).question
    if question.get("answer") in (None, ""):
        return Turn(text)
    percent = question.get("scale") == "percent"
    stated = f"{question['answer']}{'%' * percent}"
    readings = list(_readings(fields.optional(question, "derivation", str), page, percent))
    if not readings:
        return Turn(text, stated_answer=stated)
    program, result = next((r for r in readings if agrees(stated, r[1])), readings[0])
    return Turn(text, str(program), result, stated)


def _readings(derivation: str, page: Page, percent: bool) -> Iterator[tuple[Program, float | str]]:
    """A number in brackets may be a negative, and a percent sign is often left off."""
    cells = {cell for row in page.table[1:] for cell in row[1:]}
    written = cells | {number.text for text in page.sentences for number in find_numbers(text)}
    plain = _UNIT.sub("", derivation)
    for formula in (plain, _BRACKETED.sub(r"(-\1\2)", plain)):
        for spellings in (written, set()):
            try:
                program = _respelled(from_infix(formula), cells, spellings, percent)
                yield program, execute(program)
            except ProgramError:
                continue


def _respelled(program: Program, cells: set[str], written: set[str], percent: bool) -> Program:
    def respell(operand: str) -> str:
        if operand in _CONSTANTS and operand not in cells and f"{operand}%" not in cells:
            return f"const_{operand}"
        other = operand.removesuffix("%") if operand.endswith("%") else f"{operand}%"
        return other if operand not in written and other in written else operand

    steps = []
    for op, left, right in program.steps:
        counts = op == "divide" and right in _CONSTANTS and left.startswith("#") and not percent
        steps.append(Step(op, respell(left), f"const_{right}" if counts else respell(right)))
    if percent and len(steps) > 1 and steps[-1] == Step("multiply", f"#{len(steps) - 2}", "const_100"):
        steps.pop()  # a percentage is a ratio here: 14.1% is 0.141
    return Program(tuple(steps), program.bare)
