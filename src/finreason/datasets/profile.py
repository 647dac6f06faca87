"""What the ConvFinQA curriculum study measures of a data set."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from finreason.datasets.records import Record
from finreason.documents.page import Page

UNPARSEABLE_LIMIT = 0.05  # a table with a larger share of unparseable cells is flagged

_NUMERIC = re.compile(r"[\s($€£+−-]*(?:\d[\d,]*+\.?+\d*+|\.\d++)(?:[mk]\b|e[-+]\d+)?(?![\w/])")
_OPERATION = re.compile(r"\w\(")

CellKind = Literal["numeric", "missing", "unparseable"]


@dataclass(frozen=True)
class Traits:
    """The study's measures of one record."""

    operations: int  # in its longest program
    turns: int
    conversational: bool
    type2: bool
    pre_words: int
    post_words: int
    cells: int
    unparseable: int
    duplicate_columns: bool
    non_numeric: bool

    @property
    def flagged(self) -> bool:
        return self.unparseable > UNPARSEABLE_LIMIT * self.cells


def cell_kind(cell: str) -> CellKind:
    if not cell.strip():
        return "missing"
    return "numeric" if _NUMERIC.match(cell) else "unparseable"


def body_cells(page: Page) -> list[str]:
    """The table without its headers and row labels."""
    return [cell for row in page.table[1:] for cell in row[1:]]


def count_operations(program: str | None) -> int:
    return len(_OPERATION.findall(program or ""))


def traits(record: Record) -> Traits:
    """Only the cleaned layout carries the two noise flags, so they are also derived from the table."""
    page = record.page
    kinds = Counter(map(cell_kind, body_cells(page)))
    header = page.table[0] if page.table else ()
    return Traits(
        operations=max(count_operations(turn.program) for turn in record.turns),
        turns=len(record.turns),
        conversational=record.conversational,
        type2=record.type2,
        pre_words=sum(len(sentence.split()) for sentence in page.pre_text),
        post_words=sum(len(sentence.split()) for sentence in page.post_text),
        cells=kinds.total(),
        unparseable=kinds["unparseable"],
        duplicate_columns=record.duplicate_columns or len(set(header)) < len(header),
        non_numeric=record.non_numeric or kinds["numeric"] < kinds.total(),
    )


def profile(records: Sequence[Record]) -> dict[str, Any]:
    """As in the study, a table is counted once for each record that asks about it."""
    measured = [traits(record) for record in records]
    cells = [(cell_kind(cell), cell) for record in records for cell in body_cells(record.page)]
    kinds = Counter(kind for kind, _ in cells)
    return {
        "records": len(records),
        "questions": sum(found.turns for found in measured),
        "pages": len({record.page.id for record in records}),
        "conversations": sum(found.conversational for found in measured),
        "type2_conversations": sum(found.type2 for found in measured),
        "cells": len(cells),
        "numeric_cells": kinds["numeric"],
        "missing_cells": kinds["missing"],
        "unparseable_cells": kinds["unparseable"],
        "with_duplicate_columns": sum(found.duplicate_columns for found in measured),
        "with_non_numeric_cells": sum(found.non_numeric for found in measured),
        "flagged_pages": sorted({r.page.id for r, t in zip(records, measured, strict=True) if t.flagged}),
        "common_unparseable": _commonest([cell for kind, cell in cells if kind == "unparseable"]),
        "common_row_labels": _commonest([row[0] for r in records for row in r.page.table[1:]]),
        "common_headers": _commonest([cell for r in records for row in r.page.table[:1] for cell in row[1:]]),
    }


def _commonest(texts: list[str]) -> dict[str, int]:
    return dict(Counter(text.strip().lower()[:60] for text in texts if text.strip()).most_common(10))
