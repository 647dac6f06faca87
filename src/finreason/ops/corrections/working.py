"""A correction's program as a whole answer: where its numbers stand, and the page that holds them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from finreason.answering.answer import Answer, Evidence
from finreason.answering.explanation import evidence_of, explained
from finreason.datasets.evidence import content_words, magnitude, missing_operands
from finreason.documents.figures import PERCENT, PERCENT_ALREADY, Address, Figure, Unit
from finreason.documents.page import Page
from finreason.documents.report import Report
from finreason.errors import InputError, ProgramError
from finreason.numeric import find_numbers
from finreason.program import Program, Step, execute
from finreason.program.execute import find_row
from finreason.program.syntax import Operand, cited

_DATE = re.compile(r"(?:\b([A-Za-z]{3})[a-z]*\.? ?\d{1,2}, ?)?\b((?:19|20)\d\d)\b")


def cell_operand(report: Report, number: int, row: int, column: int, text: str) -> Operand:
    """`text` is the cell's number as the program writes it, which may be without its sign or its %."""
    figure = report.excerpts[number].figure(number, row, column)
    unit = PERCENT if text.endswith("%") else PERCENT_ALREADY if figure.unit == PERCENT else figure.unit
    return cited(text, replace(figure, text=text, unit=unit))


def worked(
    program: Program, report: Report, questions: Sequence[str], order: Sequence[int], near: int
) -> Answer:
    """Numbers that cite no cell yet are looked for in the excerpts of `order`.

    They must all be in one of them, or else among the first `near`, which the user had before them.
    """
    own = list(dict.fromkeys(operand.source.address.excerpt for operand in program.citations()))
    close = [*own, *order[:near]]
    pages = [excerpt.page for excerpt in report.excerpts]

    def lacking(number: int) -> list[str]:
        missing = missing_operands(pages[number], list(questions), program)
        rows = [label for label in program.rows() if find_row(pages[number].table, label) is None]
        return [text for text in missing if not isinstance(text, Operand)] + rows

    whole = next((number for number in (close if own else order) if not lacking(number)), None)
    if whole is None and (absent := _in_all([lacking(number) for number in close or order[:1]])):
        raise InputError(
            f"the correction cannot be used: {', '.join(absent)}: not in the question, nor in one table and "
            "its text with the other numbers; name its cell, or write a constant as const_12"
        )
    program = _citing(program, report, (close or order[:1]) if whole is None else [whole], questions)
    evidence = [evidence_of(operand.source) for operand in program.citations()]
    first = next((item.excerpt for item in evidence if item.kind != "question"), whole or 0)
    table = page_of(report, evidence, first).table
    try:
        answer = explained(questions[-1], execute(program, table, allow_bare=True), program, table)
    except ProgramError as error:
        raise InputError(f"the correction cannot be used: {error}") from error
    return replace(answer, confidence=1.0, excerpt=first)


def _in_all(lists: list[list[str]]) -> list[str]:
    return [text for text in dict.fromkeys(lists[0]) if all(text in other for other in lists)]


def _citing(program: Program, report: Report, numbers: Sequence[int], questions: Sequence[str]) -> Program:
    asked = content_words(" ".join(questions))

    def merit(operand: Operand) -> tuple[bool, int]:
        figure: Figure = operand.source
        words = content_words(f"{figure.section} {figure.line} {figure.header}")
        return bool(figure.address.row and figure.address.column), len(words & asked)

    def number(text: str) -> str:
        if isinstance(text, Operand) or text.startswith(("#", "const_")):
            return text
        found = [operand for n in numbers for operand in _occurrences(text, report, n)]
        stated = Figure(Address(numbers[0]), text, PERCENT if text.endswith("%") else Unit(), "the question")
        return max(found, key=merit, default=cited(text, stated) if magnitude(text) else text)

    def row(label: str) -> str:
        rows = ((n, find_row(report.excerpts[n].page.table, label)) for n in numbers)
        return next(cited(label, report.excerpts[n].figure(n, at)) for n, at in rows if at is not None)

    if program.bare:
        return Program(bare=number(program.bare))
    return Program(
        tuple(
            Step(step.op, *map(number, step.operands))
            if step.operands
            else step._replace(left=row(step.left))
            for step in program.steps
        )
    )


def _occurrences(text: str, report: Report, number: int) -> Iterator[Operand]:
    excerpt, size = report.excerpts[number], magnitude(text)

    def holds(words: str) -> bool:
        return any(size in (magnitude(n.text), round(abs(n.value), 9)) for n in find_numbers(words))

    for row, cells in enumerate(excerpt.page.table):
        yield from (cell_operand(report, number, row, c, text) for c, cell in enumerate(cells) if holds(cell))
    for index, sentence in enumerate(excerpt.page.sentences):
        if holds(sentence):
            yield cited(text, excerpt.mention(number, index, text, PERCENT if text.endswith("%") else Unit()))


def page_of(report: Report, evidence: Sequence[Evidence], default: int) -> Page:
    """The one page that the evidence is on, or else a page made of the rows and sentences that it cites."""
    evidence = [item for item in evidence if item.kind != "question"]
    numbers = list(dict.fromkeys(item.excerpt for item in evidence)) or [default]
    if len(numbers) == 1:
        return report.excerpts[numbers[0]].page
    headers: dict[str, str] = {}
    rows, sections, sentences = [], [""], []
    for number in numbers:
        excerpt, own = report.excerpts[number], [item for item in evidence if item.excerpt == number]
        page = excerpt.page
        keys = _column_keys(page.table[0][1:]) if page.table else []
        for row in sorted({item.row for item in own if item.row is not None}):
            headers |= {k: text for k, text in zip(keys, page.table[0][1:], strict=True) if k not in headers}
            rows.append((page.table[row][0], dict(zip(keys, page.table[row][1:], strict=False))))
            sections.append("".join(page.sections[row : row + 1]))
        sentences += [excerpt.title, *(page.sentences[i.sentence] for i in own if i.sentence is not None)]
    body = tuple((label, *(cells.get(key, "") for key in headers)) for label, cells in rows)
    table = (("", *headers.values()), *body) if body else ()
    return Page(
        report.name, table, tuple(dict.fromkeys(filter(None, sentences))), (), tuple(sections[: len(table)])
    )


def _column_keys(headers: Sequence[str]) -> list[str]:
    """Columns of different tables are one if they end on the same date, and no other of the table does."""
    dates = [" ".join((_DATE.findall(header) or [()])[-1]).lower() for header in headers]
    return [
        date if date and dates.count(date) == 1 else f"{header} {headers[:at].count(header)}"
        for at, (date, header) in enumerate(zip(dates, headers, strict=True))
    ]
