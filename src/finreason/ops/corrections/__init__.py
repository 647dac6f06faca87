"""Users' verdicts on answers, turned into labels that have passed the checks of all data."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from finreason.answering.answer import Answer
from finreason.datasets.labels import label_problems
from finreason.datasets.program_search import Target, is_clear, relevance, search
from finreason.datasets.records import Record, Turn
from finreason.documents.numerals import SUPERSCRIPTS, numeral
from finreason.documents.page import Page
from finreason.documents.report import Report
from finreason.errors import InputError
from finreason.numeric import literal_value
from finreason.ops.corrections.formulas import read_formula
from finreason.ops.corrections.working import page_of, worked
from finreason.ops.log.prediction_log import Feedback, LoggedAnswer, PredictionLog
from finreason.program import parse

_PROGRAM = re.compile(r"(add|subtract|multiply|divide|exp|greater|table_\w+)\s*\(")
_EXCERPTS_SEARCHED = 3  # besides those that the user has open
_LONGEST_QUESTION = 2000  # as in expectations/questions.json
_MULTIPLES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}


def give_feedback(
    log: PredictionLog,
    answer_id: str,
    right: bool,
    correction: str | None = None,
    note: str = "",
    tables: Sequence[int] = (),
) -> Feedback:
    """Store a verdict. `correction` is a program, a formula, or just the right number.

    `tables` are the excerpts that the user has open; by default, those that the answer cites. A number that
    several programs give, or none, is held for review: the feedback then has no program.
    """
    logged, before = log.get(answer_id), log.verdicts([answer_id]).get(answer_id)
    correction = (correction or "").strip()
    if right and correction:
        raise InputError("an answer that is right takes no correction")
    if not correction:
        kept = ("program", "excerpt", "value", "candidates", "corrected") if before and not right else ()
        note = note or (before.note if before and kept else "")
        return log.add_feedback(answer_id, right, note=note, **{name: getattr(before, name) for name in kept})
    report = log.report(logged.report_id)
    if any(not 0 <= number < len(report.excerpts) for number in tables):
        raise InputError(f"the report has excerpts 0 to {len(report.excerpts) - 1}")
    # A look-up's program is a number too, and searching for it would only offer the same choice again.
    offered = [*before.candidates, (before.excerpt or 0, before.program)] if before and before.value else []
    if before and (chosen := [number for number, text in offered if text == correction]):
        found = _fields(located(report, logged.questions, chosen[0], correction), report, logged.questions)
        return log.add_feedback(answer_id, False, note=note, value=before.value, **found)
    found = interpret(correction, report, logged.needed_questions, tables, logged.excerpts)
    return log.add_feedback(answer_id, False, note=note, **found)


def interpret(
    correction: str,
    report: Report,
    questions: Sequence[str],
    open_tables: Sequence[int] = (),
    cited: Sequence[int] = (),
) -> dict[str, Any]:
    """The fields of a `Feedback` for this correction. The open excerpts come first, then the cited ones."""
    pages, tables = [excerpt.page for excerpt in report.excerpts], list(dict.fromkeys([*open_tables, *cited]))
    others = sorted(set(range(len(pages))) - set(tables), key=lambda n: (-relevance(pages[n], questions), n))
    order = tables + others
    if target := read_target(correction):
        printed = [(n, text) for n in order if (text := _printed(pages[n], target))][:_EXCERPTS_SEARCHED]
        searched = list(dict.fromkeys(order[: len(tables) + _EXCERPTS_SEARCHED] + [n for n, _ in printed]))
        found = search([pages[n] for n in searched], questions, target)
        candidates = [(searched[candidate.page], str(candidate.program)) for candidate in found]
        if not is_clear(found):
            offered = any(candidate.program.bare for candidate in found)
            return {"value": correction, "candidates": candidates if offered else printed[:1] + candidates}
        return {"value": correction, **_fields(located(report, questions, *candidates[0]), report, questions)}
    if _PROGRAM.match(correction):
        program = parse(correction)
    else:
        program = read_formula(correction, report, open_tables, cited)
    return _fields(worked(program, report, questions, order, len(tables)), report, questions)


def _printed(page: Page, target: Target) -> str | None:
    """The cell that holds the very number, if there is one."""
    cells = (cell for row in page.table[1:] for cell in row[1:])
    return next((cell for cell in cells if literal_value(cell.removesuffix("%")) == target.value), None)


def located(report: Report, questions: Sequence[str], excerpt: int, program: str) -> Answer:
    """The answer that a program on one excerpt's numbers gives."""
    return worked(parse(program), report, questions, [excerpt], 1)


def corrected_answer(report: Report, logged: LoggedAnswer, feedback: Feedback | None) -> Answer | None:
    """Feedback of format version 1 holds only the program and its excerpt."""
    if feedback is None or feedback.program is None:
        return None
    return feedback.corrected or located(report, logged.questions, feedback.excerpt or 0, feedback.program)


def _fields(answer: Answer, report: Report, questions: Sequence[str]) -> dict[str, Any]:
    page = page_of(report, answer.evidence, answer.excerpt or 0)
    if problem := label_problem(page, questions, answer.program):
        raise InputError(f"the correction cannot be used: {problem}")
    return {"excerpt": answer.excerpt, "program": answer.program, "corrected": answer}


def read_target(text: str) -> Target | None:
    """`14.1%`, `$(1,250)` or `5.1 billion`; None for anything that is not just a number."""
    stated = numeral(re.sub(r"\s*per ?cent$", "%", unicodedata.normalize("NFKC", text)))
    if stated is None or re.search(f"[{SUPERSCRIPTS}]", text):  # 10² is not 102
        return None
    value = stated.value(".")
    scales = [1.0, 100.0]  # a ratio may be stated as a percentage, with or without the sign
    if stated.scale:  # the report's figures may be in any unit
        scales = [unit / _MULTIPLES[stated.scale] for unit in (1, *_MULTIPLES.values())]
    return Target(float(value), 10.0 ** int(value.as_tuple().exponent), tuple(scales), stated.percent)


def label_problem(page: Page, questions: Sequence[str], program: str | None) -> str | None:
    """Why this cannot be a label, as validation would quarantine it; or None."""
    if program is None:
        return "the question was declined, so there is no program to learn"
    if max(map(len, questions)) > _LONGEST_QUESTION:
        return f"the question is over {_LONGEST_QUESTION:,} characters long"
    turns = (*map(Turn, questions[:-1]), Turn(questions[-1], program))
    problems = label_problems(Record("", "", page, turns, conversational=True), len(turns) - 1)
    if problems.missing_operands:
        return f"{problems.missing_operands}: not in the question, nor in the tables and text that are cited"
    return problems.program_error
