"""Checking labelled files. This module lays out the facts; the suites in expectations/ judge them."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from finreason.config import require
from finreason.datasets.benchmarks import Unreadable, parse_entries
from finreason.datasets.evidence import with_evidence
from finreason.datasets.labels import LabelProblems, label_problems, with_answers
from finreason.datasets.profile import body_cells, traits
from finreason.datasets.records import Record
from finreason.documents.numerals import plain_value
from finreason.documents.page import Page
from finreason.files import read_bytes
from finreason.numeric import cell_value
from finreason.ops.validation.suites import Failure, Suites

_COLUMNS = (
    *("record", "id", "page", "question", "program", "operations", "cells", "schema_error", "repeated_id"),
    *("duplicate_of", "contradicts"),
    *asdict(LabelProblems()),
)


@dataclass(frozen=True)
class ValidationSettings:
    max_quarantined: float = 0.05  # of any one file's records
    gate_share: float = 0.3  # of each user source's pages

    def __post_init__(self) -> None:
        require(0 <= self.max_quarantined <= 1, "max_quarantined must be a share from 0 to 1")
        require(0 <= self.gate_share < 1, "gate_share must be at least 0 and below 1")


@dataclass
class CheckedFile:
    name: str
    passed: list[Record] = field(default_factory=list)  # with answers and evidence filled in
    rejected: list[Record] = field(default_factory=list)
    quarantine: list[dict[str, Any]] = field(default_factory=list)  # rejected or unreadable, with reasons
    suspects: list[dict[str, Any]] = field(default_factory=list)  # passed with a warning
    failures: list[str] = field(default_factory=list)  # why the file as a whole fails

    @property
    def records(self) -> int:
        return len(self.passed) + len(self.quarantine)

    def counts(self) -> str:
        findings = f"{len(self.quarantine)} quarantined, {len(self.suspects)} suspect"
        return f"{self.name}: {self.records:,} records, {findings}"


class SeenLabels:
    """The labels so far, by their page's content and the questions up to theirs."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, ...], tuple[str, str, float | str | None]] = {}

    def add(self, file: str, record: Record, index: int) -> dict[str, str]:
        """How it stands to an earlier label. Conversations often begin alike: only a whole one repeats."""
        asked = (" ".join(turn.question.lower().split()).rstrip("?. ") for turn in record.turns[: index + 1])
        key, answer = (content_key(record.page), *asked), record.turns[index].answer
        answer = round(answer, 5) if isinstance(answer, float) else answer
        if key not in self._first:
            self._first[key] = file, record.turn_id(index), answer
            return {}
        other_file, other, other_answer = self._first[key]
        other += f" in {other_file}" * (other_file != file)
        if answer != other_answer:
            return {"contradicts": f"{other} gives {other_answer}, and this gives {answer}"}
        return {"duplicate_of": other} if index == len(record.turns) - 1 else {}


def read_user_file(path: Path, source: str | None = None) -> tuple[list[Record], list[Unreadable]]:
    """In a user's table `(23)` is -23, as it is in a report. A benchmark's cells are left as they are."""
    records, unreadable = parse_entries(read_bytes(path), path, source)
    for index, record in enumerate(records):
        table = record.page.table
        body = (
            (row[0], *(c if cell_value(c) is not None else plain_value(c) for c in row[1:]))
            for row in table[1:]
        )
        records[index] = replace(record, page=replace(record.page, table=(*table[:1], *body)))
    return records, unreadable


def check_file(
    suites: Suites,
    name: str,
    records: Sequence[Record],
    unreadable: Sequence[Unreadable],
    max_quarantined: float,
    taken: Iterable[str] = (),
    labels: SeenLabels | None = None,
) -> CheckedFile:
    """A record is quarantined whole if any turn is. `taken` are the ids in its source's other files.

    `labels` are those of the files before it, and it adds its own.
    """
    checked = CheckedFile(name)
    frame, records = _questions(name, records, unreadable, set(taken), labels or SeenLabels())
    reasons: dict[tuple[int, bool], list[str]] = defaultdict(list)
    for failure in suites.run("questions", frame, name) if len(frame) else []:
        if failure.critical and not failure.rows:
            checked.failures.append(_described(name, failure))
        for row, value in failure.rows.items():
            number = frame["record"][row]
            turn = f"{frame['id'][row]}: " if number < len(records) and records[number].conversational else ""
            reasons[number, failure.critical].append(f"{turn}{failure.reason}: {value!s:.200}")
    for number, record in enumerate(records):
        if found := reasons.get((number, True)):
            checked.rejected.append(record)
            checked.quarantine.append(
                {"file": name, "id": record.id, "reasons": found, "record": asdict(record)}
            )
            continue
        checked.passed.append(record)
        if found := reasons.get((number, False)):
            checked.suspects.append({"file": name, "id": record.id, "reasons": found})
    for number, entry in enumerate(unreadable, len(records)):
        found = reasons.get((number, True), [entry.problem])
        checked.quarantine.append({"file": name, "id": entry.place, "reasons": found, "record": entry.entry})

    verdicts = pd.DataFrame({"quarantined": [0] * len(checked.passed) + [1] * len(checked.quarantine)})
    failures = suites.run("file", verdicts, name, max_quarantined=max_quarantined)
    checked.failures += [_described(name, failure) for failure in failures if failure.critical][:1]
    return checked


@cache
def content_key(page: Page) -> str:
    """The same for copies of a page that differ in case, spacing, or how their cells are written."""
    words = " ".join(
        [*page.sentences, *(row[0] for row in page.table), *(page.table[0] if page.table else ())]
    )
    plain = re.sub(r"[\W_]+", "", words.lower()) + re.sub(r"\D+", "", "".join(body_cells(page)))
    return f"content {hashlib.sha256(plain.encode()).hexdigest()[:16]}"


def check_splits(suites: Suites, parts: Mapping[tuple[str, str], Sequence[Record]]) -> list[str]:
    """`parts` are keyed by file and split. A page is known by its name, and also by its content."""
    places: dict[tuple[str, str], str] = {}
    for (name, split), records in parts.items():
        for page in dict.fromkeys(record.page for record in records):
            for key in (page.id, content_key(page)):
                places.setdefault((key, split), f"{page.id} ({split}, {name})")
    frame = pd.DataFrame([(*key, place) for key, place in places.items()], columns=["page", "split", "id"])
    problems = []
    for failure in suites.run("splits", frame, "all files"):
        shared = defaultdict(list)
        for row, key in failure.rows.items():
            shared[key].append(frame["id"][row])
        named = list(dict.fromkeys(" and ".join(found) for found in shared.values()))
        if failure.critical:
            more = f"; and {len(named) - 3} more" if len(named) > 3 else ""
            problems.append(f"{failure.reason}: {'; '.join(named[:3])}{more}" if named else failure.reason)
    return problems


def _questions(
    name: str, records: Sequence[Record], unreadable: Sequence[Unreadable], seen: set[str], labels: SeenLabels
) -> tuple[pd.DataFrame, list[Record]]:
    """One row for each question, and the records with answers and evidence filled in."""
    rows: list[dict[str, Any]] = []
    completed = list(records)
    # Page by page, so that each page's numbers are indexed once.
    for number, record in sorted(enumerate(records), key=lambda pair: pair[1].page.id):
        completed[number], measured = with_evidence(with_answers(record)), traits(record)
        rows += [
            {
                "record": number,
                "turn": index,
                "id": record.turn_id(index),
                "page": record.page.id,
                "question": turn.question,
                "program": turn.program,
                "operations": measured.operations,
                "cells": measured.cells,
                **vars(label_problems(record, index)),
            }
            for index, turn in enumerate(record.turns)
        ]
    rows.sort(key=lambda row: row["record"])
    for row in rows:
        row["repeated_id"] = row["id"] if row["id"] in seen else None
        seen.add(row["id"])
        if row["program"] and not (row["program_error"] or row["wrong_result"] or row["missing_operands"]):
            row |= labels.add(name, completed[row["record"]], row["turn"])
    rows += [
        {"record": number, "id": entry.place, "schema_error": entry.problem}
        for number, entry in enumerate(unreadable, len(records))
    ]
    return pd.DataFrame(rows, columns=_COLUMNS, dtype=object), completed


def _described(name: str, failure: Failure) -> str:
    if not isinstance(failure.observed, float):
        return f"{name}: {failure.reason}"
    limit = f" ({failure.limit:g})" if isinstance(failure.limit, int | float) else ""
    return f"{name}: {failure.reason}{limit}: it is {failure.observed:.3g}"
