"""FinQA's layout: one question to an entry."""

from dataclasses import replace
from typing import Any

from finreason.datasets.benchmarks import fields
from finreason.datasets.records import Record


def read(entry: dict[str, Any]) -> Record:
    qa = fields.required(entry, "qa", dict)
    page = fields.standard_page(entry)
    turn = fields.turn(qa.get("question"), qa.get("program"), qa.get("exe_ans"), qa.get("answer"))
    turn = replace(turn, evidence=fields.evidence(qa.get("gold_inds"), page))
    return Record(fields.record_id(entry), "finqa", page, (turn,))
