"""finreason's own records, as `save_records` writes them. They may have been edited, so all is checked."""

from dataclasses import replace
from typing import Any

from finreason.datasets.benchmarks import fields
from finreason.datasets.benchmarks.fields import Malformed
from finreason.datasets.records import FORMAT_VERSION, Record
from finreason.documents.page import Page

_FLAGS = ("conversational", "type2", "duplicate_columns", "non_numeric")


def read(entry: dict[str, Any]) -> Record:
    if entry["format_version"] != FORMAT_VERSION:
        raise Malformed(f"format version {entry['format_version']!r:.20} needs a newer finreason")
    stored = fields.required(entry, "page", dict)
    page = Page(
        fields.required(stored, "id", str),
        fields.table(stored.get("table") or []),
        *(fields.sentences(stored, name) for name in ("pre_text", "post_text", "sections")),
    )
    turns = []
    for turn in fields.required(entry, "turns", list):
        question = fields.required(turn, "question", str)
        labelled = fields.turn(question, turn.get("program"), turn.get("answer"), turn.get("stated_answer"))
        turns.append(replace(labelled, evidence=fields.evidence(turn.get("evidence"), page)))
    if not turns:
        raise Malformed("`turns` holds no question")
    flags: dict[str, Any] = {name: bool(entry.get(name)) for name in _FLAGS}
    source, stage = fields.required(entry, "source", str), fields.optional(entry, "stage", str)
    return Record(fields.record_id(entry), source, page, tuple(turns), stage=stage or None, **flags)
