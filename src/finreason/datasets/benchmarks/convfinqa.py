"""ConvFinQA's three layouts: a conversation to an entry, a turn to an entry, and the cleaned one."""

from dataclasses import replace
from typing import Any

from finreason.datasets.benchmarks import fields
from finreason.datasets.benchmarks.fields import Malformed
from finreason.datasets.records import Record, Turn
from finreason.documents.page import Page, Table


def read_original(entry: dict[str, Any]) -> Record:
    notes = fields.required(entry, "annotation", dict)
    turns = _turns(notes, "dialogue_break", "turn_program", "exe_ans_list")
    return _conversation(fields.record_id(entry), fields.standard_page(entry), turns, notes)


def read_cleaned(entry: dict[str, Any]) -> Record:
    doc, dialogue = fields.required(entry, "doc", dict), fields.required(entry, "dialogue", dict)
    features = fields.optional(entry, "features", dict)
    page = fields.page(entry, _from_columns(fields.optional(doc, "table", dict)), doc)
    turns = _turns(dialogue, "conv_questions", "turn_program", "executed_answers", "conv_answers")
    record = _conversation(fields.record_id(entry), page, turns, dialogue)
    return replace(
        record,
        type2=bool(features.get("has_type2_question", record.type2)),
        duplicate_columns=bool(features.get("has_duplicate_columns")),
        non_numeric=bool(features.get("has_non_numeric_values")),
    )


def is_turn(entry: dict[str, Any]) -> bool:
    return isinstance(entry.get("annotation"), dict) and "cur_dial" in entry["annotation"]


class TurnCollector:
    """Puts the entries of a turn-level file back together as conversations, whatever their order."""

    def __init__(self) -> None:
        self._conversations: dict[str, Record] = {}

    def add(self, entry: dict[str, Any]) -> None:
        notes, page = entry["annotation"], fields.standard_page(entry)
        turns = list(_turns(notes, "cur_dial"))
        last = fields.turn(turns[-1].question, notes.get("cur_program"), notes.get("exe_ans"))
        name = fields.record_id(entry).removesuffix(f"_{len(turns) - 1}")
        index = len(turns) - 1
        if known := self._conversations.get(name):
            turns[: len(known.turns)] = known.turns
        turns[index] = replace(last, evidence=fields.evidence(notes.get("gold_ind"), page))
        self._conversations[name] = _conversation(name, page, tuple(turns), notes)

    def records(self) -> list[Record]:
        return list(self._conversations.values())


def _conversation(name: str, page: Page, turns: tuple[Turn, ...], notes: dict[str, Any]) -> Record:
    joins_two = name.startswith("Double_") or any(fields.optional(notes, "qa_split", list))
    return Record(name, "convfinqa", page, turns, conversational=True, type2=joins_two)


def _turns(notes: dict[str, Any], questions_field: str, *label_fields: str) -> tuple[Turn, ...]:
    questions = fields.required(notes, questions_field, list)
    if not questions:
        raise Malformed(f"`{questions_field}` holds no question")
    columns = [fields.optional(notes, name, list) or [None] * len(questions) for name in label_fields]
    for name, column in zip(label_fields, columns, strict=True):
        if len(column) != len(questions):
            raise Malformed(f"`{name}` has {len(column)} items for {len(questions)} questions")
    return tuple(fields.turn(*parts) for parts in zip(questions, *columns, strict=True))


def _from_columns(columns: dict[str, Any]) -> Table:
    """The cleaned layout maps each column header to its cells by row label."""
    if not all(isinstance(column, dict) for column in columns.values()):
        raise Malformed("`table` must map each column header to its cells by row label")
    labels = dict.fromkeys(label for column in columns.values() for label in column)
    body = ((label, *(fields.cell(column.get(label)) for column in columns.values())) for label in labels)
    corner = "item" if "" in columns else ""  # a second blank header would pass for a duplicate column
    return ((corner, *columns), *body) if columns else ()
