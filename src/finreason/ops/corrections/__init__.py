"""Users' verdicts on answers, turned into labels that have passed the checks of all data."""

import re
import unicodedata
from collections.abc import Sequence

from finreason.datasets.labels import label_problems
from finreason.datasets.program_search import Target, is_clear, relevance, search
from finreason.datasets.records import Record, Turn
from finreason.documents.numerals import SUPERSCRIPTS, numeral
from finreason.documents.page import Page
from finreason.documents.report import Report
from finreason.errors import InputError
from finreason.ops.corrections.formulas import read_formula
from finreason.ops.log.prediction_log import Feedback, PredictionLog
from finreason.program import Program, parse

_PROGRAM = re.compile(r"(add|subtract|multiply|divide|exp|greater|table_\w+)\s*\(")
_EXCERPTS_SEARCHED = 3
_LONGEST_QUESTION = 2000  # as in expectations/questions.json
_MULTIPLES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}

Located = tuple[int, str]  # an excerpt's index, and a program on its numbers


def give_feedback(
    log: PredictionLog, answer_id: str, right: bool, correction: str | None = None, note: str = ""
) -> Feedback:
    """Store a verdict. `correction` is a program, a formula, or just the right number.

    A number that several programs give, or none, is held for review: the feedback then has no program.
    """
    logged = log.get(answer_id)
    correction = (correction or "").strip()
    if not correction:
        return log.add_feedback(answer_id, right, note=note)
    if right:
        raise InputError("an answer that is right takes no correction")
    questions = [*logged.history, logged.answer.question]
    found = interpret(correction, log.report(logged.report_id), questions, logged.excerpt)
    return log.add_feedback(answer_id, False, note=note, **found)


def interpret(correction: str, report: Report, questions: Sequence[str], first: int | None = None) -> dict:
    """The fields of a `Feedback` for this correction. `first` is the excerpt to try before the others."""
    pages = [excerpt.page for excerpt in report.excerpts]
    order = sorted(range(len(pages)), key=lambda index: (index != first, -relevance(pages[index], questions)))
    if target := read_target(correction):
        found = search([pages[index] for index in order[:_EXCERPTS_SEARCHED]], questions, target)
        located = [(order[candidate.page], str(candidate.program)) for candidate in found]
        if is_clear(found):
            return {"value": correction, "excerpt": located[0][0], "program": located[0][1]}
        return {"value": correction, "candidates": located}
    if _PROGRAM.match(correction):
        program = parse(correction)
    else:
        program, addressed = read_formula(correction, report, order)
        order = order if addressed is None else [addressed]
    return {"excerpt": _excerpt_for(program, pages, order, questions), "program": str(program)}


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


def label_problem(page: Page, questions: Sequence[str], program: str) -> str | None:
    """Why validation would quarantine this label, or None."""
    if max(map(len, questions)) > _LONGEST_QUESTION:
        return f"the question is over {_LONGEST_QUESTION:,} characters long"
    turns = (*map(Turn, questions[:-1]), Turn(questions[-1], program))
    problems = label_problems(Record("", "", page, turns, conversational=True), len(turns) - 1)
    if problems.missing_operands:
        return (
            f"{problems.missing_operands}: not in the question, nor in one table and its text with the "
            "other numbers; write a constant as const_12"
        )
    return problems.program_error


def _excerpt_for(program: Program, pages: list[Page], order: list[int], questions: Sequence[str]) -> int:
    for index in order:
        if not label_problem(pages[index], questions, str(program)):
            return index
    raise InputError(
        f"the correction cannot be used: {label_problem(pages[order[0]], questions, str(program))}"
    )
