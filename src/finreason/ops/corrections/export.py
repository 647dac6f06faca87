"""The log's feedback as labelled records for data/incoming, and the part of it that cannot go there."""

import hashlib
import json
import logging
from dataclasses import dataclass, replace
from pathlib import Path

from finreason.datasets.evidence import content_words
from finreason.datasets.labels import with_answers
from finreason.datasets.records import Record, Turn, save_records
from finreason.documents.page import Page
from finreason.documents.report import Report
from finreason.ops.corrections import label_problem
from finreason.ops.corrections.working import page_of
from finreason.ops.log.prediction_log import Feedback, LoggedAnswer, PredictionLog

SOURCE = "corrections"
FILE_NAME = "labels.jsonl"

Questions = tuple[str, ...]  # a conversation, up to the question that is judged
Verdict = tuple[LoggedAnswer, Feedback]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class LeftOut:
    """A confirmed answer or a correction that gives no label."""

    answer_id: str
    report: str
    question: str
    reason: str


@dataclass(frozen=True)
class Labels:
    records: list[Record]
    left_out: list[LeftOut]


def latest_verdicts(log: PredictionLog) -> list[Verdict]:
    """A question that was asked and judged more than once counts once, with its last verdict.

    A plain "wrong" takes the place only of a label with the program that it rejects.
    """
    latest: dict[tuple[str, Questions], Verdict] = {}
    for feedback in log.feedback():
        logged = log.get(feedback.answer_id)
        key = logged.report_id, logged.needed_questions
        if key in latest and not (feedback.right or feedback.program or feedback.value):
            earlier, verdict = latest[key]
            program = earlier.answer.program if verdict.right else verdict.program
            if program is None or program != logged.answer.program:
                continue
        latest[key] = logged, feedback
    return list(latest.values())


def held_for_review(log: PredictionLog) -> list[Verdict]:
    return [
        (one, feedback) for one, feedback in latest_verdicts(log) if feedback.value and not feedback.program
    ]


def _label(report: Report, logged: LoggedAnswer, feedback: Feedback) -> tuple[Page, Questions, str | None]:
    if feedback.right:
        page = page_of(report, logged.answer.evidence, logged.excerpt or 0)
        return page, logged.needed_questions, logged.answer.program
    evidence = feedback.corrected.evidence if feedback.corrected else ()
    # The fault may be that a follow-up was not seen as one. So a question must name its line to stand alone.
    lines = " ".join(report.excerpts[e.excerpt].page.table[e.row][0] for e in evidence if e.row)
    alone = logged.answer.definition or content_words(lines) & content_words(logged.answer.question)
    questions = logged.needed_questions if alone else logged.questions
    return page_of(report, evidence, feedback.excerpt or 0), questions, feedback.program


def why_left_out(report: Report, logged: LoggedAnswer, feedback: Feedback) -> str | None:
    """None if the verdict gives a label, or is a plain "wrong", which was never meant to."""
    if feedback.right or feedback.program:
        return label_problem(*_label(report, logged, feedback))
    if feedback.value:
        found = "no program is clearly the one that gives" if feedback.candidates else "no program gives"
        return f"{found} {feedback.value}, so it is held for review"
    return None


def gather_labels(log: PredictionLog) -> Labels:
    """Corrections, and answers confirmed as right. The same feedback always gives the same records."""
    labels: dict[tuple[str, Questions], tuple[Page, str]] = {}
    left_out = []
    for logged, feedback in sorted(latest_verdicts(log), key=lambda pair: (pair[0].report_id, pair[1].id)):
        report = log.report(logged.report_id)
        page, questions, program = _label(report, logged, feedback)
        if reason := why_left_out(report, logged, feedback):
            left_out.append(LeftOut(logged.id, logged.report_name, logged.answer.question, reason))
        elif program:
            labels[page.digest, questions] = page, program
    continued = {
        (digest, questions[:end]) for digest, questions in labels for end in range(1, len(questions))
    }
    records = []
    for digest, questions in sorted(labels.keys() - continued):
        page, program = labels[digest, questions]
        known = (labels.get((digest, questions[:end])) for end in range(1, len(questions) + 1))
        turns = tuple(Turn(q, label[1] if label else None) for q, label in zip(questions, known, strict=True))
        name = f"{digest}-{hashlib.sha256(json.dumps(questions).encode()).hexdigest()[:8]}"
        # Files' names repeat, so a page is named by its content. Only a conversation may hold a look-up.
        conversational = len(turns) > 1 or "(" not in program
        records.append(with_answers(Record(name, SOURCE, replace(page, id=digest), turns, conversational)))
    return Labels(records, left_out)


def labelled_records(log: PredictionLog) -> list[Record]:
    return gather_labels(log).records


def write_labels(log: PredictionLog, folder: Path) -> Labels:
    """Write every label. A log with no feedback at all leaves an earlier export alone."""
    labels = gather_labels(log)
    if labels.records:
        save_records(folder / FILE_NAME, labels.records)
    elif log.feedback():
        (folder / FILE_NAME).unlink(missing_ok=True)
    return labels


def export_labels(log: PredictionLog, folder: Path) -> list[Record]:
    """For a scheduled run, whose own log says what was left out."""
    labels = write_labels(log, folder)
    for item in labels.left_out:
        logger.warning("answer %s gives no label: %s", item.answer_id, item.reason)
    return labels.records
