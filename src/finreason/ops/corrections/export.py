"""The log's feedback as labelled records for data/incoming, and the part of it that awaits review."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

from finreason.datasets.labels import with_answers
from finreason.datasets.records import Record, Turn, save_records
from finreason.documents.page import Page
from finreason.ops.corrections import label_problem
from finreason.ops.log.prediction_log import Feedback, LoggedAnswer, PredictionLog

SOURCE = "corrections"
FILE_NAME = "labels.jsonl"

Conversation = tuple[str, tuple[str, ...]]  # a report's id, and the questions up to the one that is judged


def latest_verdicts(log: PredictionLog) -> dict[Conversation, tuple[LoggedAnswer, Feedback]]:
    """A question that was asked and judged more than once counts once, with its last verdict."""
    pairs = [(log.get(feedback.answer_id), feedback) for feedback in log.feedback()]
    return {(one.report_id, (*one.history, one.answer.question)): (one, feedback) for one, feedback in pairs}


def held_for_review(log: PredictionLog) -> list[tuple[LoggedAnswer, Feedback]]:
    return [
        (one, feedback)
        for one, feedback in latest_verdicts(log).values()
        if feedback.value and not feedback.program
    ]


def labelled_records(log: PredictionLog) -> list[Record]:
    """Corrections, and answers confirmed as right. The same feedback always gives the same records."""
    labels: dict[tuple[str, tuple[str, ...]], tuple[Page, str]] = {}
    verdicts = sorted(latest_verdicts(log).items(), key=lambda item: item[0])  # report by report
    for (report_id, questions), (logged, feedback) in verdicts:
        program = logged.answer.program if feedback.right else feedback.program
        excerpt = logged.excerpt if feedback.right else feedback.excerpt
        if program:
            page = log.report(report_id).excerpts[excerpt or 0].page
            if not label_problem(page, questions, program):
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
    return records


def export_labels(log: PredictionLog, folder: Path) -> list[Record]:
    """Write every label. A log with no feedback at all leaves an earlier export alone."""
    records = labelled_records(log)
    if records:
        save_records(folder / FILE_NAME, records)
    elif log.feedback():
        (folder / FILE_NAME).unlink(missing_ok=True)
    return records
