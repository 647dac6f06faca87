"""Model-labelled additions: questions about FinQA's and TAT-QA's training pages, and fixes of FinQA's labels.

A language model wrote them from each page, and saw no page of dev or test. The files hold only a page's name,
so the pages come from the benchmarks themselves.
"""

from collections.abc import Sequence
from pathlib import Path

from finreason.datasets.records import Record, Turn
from finreason.files import read_lines

SOURCE = "finqa_written"
QUESTIONS, FIXES = (Path(__file__).with_name(name) for name in ("questions.jsonl", "fixes.jsonl"))


def questions_for(train: Sequence[Record]) -> list[Record]:
    """Those about the pages of `train`. An id is a page's name, a plus sign and a number.

    Copies of TAT-QA differ in their ids, so there the name is the page's digest.
    """
    pages = {name: record.page for record in train for name in (record.page.id, record.page.digest)}

    def record(id: str, turns: list[list[str]]) -> Record | None:
        page, asked = pages.get(id.rpartition("+")[0]), tuple(Turn(text, program) for text, program in turns)
        return Record(id, SOURCE, page, asked, conversational=len(asked) > 1) if page else None

    return list(filter(None, read_lines(QUESTIONS, 1, record, "a written question")))


def fixes_for(train: Sequence[Record]) -> dict[str, str]:
    """New programs by id. A copy of FinQA may number its questions otherwise, so the old one must match."""
    programs = {record.id: record.turns[0].program for record in train}
    fixes = read_lines(FIXES, 1, lambda id, was, program: (id, was, program), "a fix")
    return {name: program for name, was, program in fixes if programs.get(name) == was}
