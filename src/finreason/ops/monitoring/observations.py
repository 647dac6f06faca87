"""What is measured of each question and its answer. No measure depends on which years they speak of."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from statistics import median

from finreason.answering.answer import Answer
from finreason.datasets.profile import body_cells, cell_kind
from finreason.documents.page import Page
from finreason.documents.report import Report
from finreason.numeric import find_numbers, is_year
from finreason.program import parse

_OPENINGS = {
    "what percent": r"what (percent|portion|proportion|fraction|share)",
    "what is": r"what('s| is| are)\b",
    "what was": r"what (was|were)\b",
    "how": r"(by )?how\b",
    "and": r"(and|so|then|now)\b",
}
_AMOUNT = re.compile(r"[\s($€£−-]*\d[\d,.]*\s*(?:%|\)|\([\d\s.%]*\))*")


@dataclass(frozen=True)
class Column:
    subject: str  # as the summary's sentence names it
    form: str  # of its typical value: a format, or "category"
    output: bool = False  # depends on the model


COLUMNS = {
    "question_words": Column("the length of questions", "{:.1f} words"),
    "unfamiliar_words": Column("the share of unfamiliar words in questions", "{:.0%}"),
    "opening": Column("how questions open", "category"),
    "table_rows": Column("the number of rows in tables", "{:.1f}"),
    "table_columns": Column("the number of columns in tables", "{:.1f}"),
    "magnitude": Column("the size of tables' figures", "{:.1f} digits"),
    "unreadable_cells": Column("the share of unreadable cells", "{:.0%}"),
    "missing_headers": Column("the share of columns without a header", "{:.0%}"),
    "operation": Column("the last operation of programs", "category", output=True),
    "steps": Column("the length of programs", "{:.1f} steps", output=True),
    "confidence": Column("confidence", "{:.0%}", output=True),
    "declined": Column("the share of questions declined", "{:.0%}", output=True),
}


@dataclass(frozen=True)
class Observation:
    page: str  # questions that share one are not independent
    conversational: bool
    question: str
    report: str
    model: str
    values: dict[str, float | str | None]  # by column; `unfamiliar_words` waits for the reference
    id: str = ""  # in the prediction log
    right: bool | None = None  # from feedback or a label


def unit_of(report: Report) -> str:
    """The tables of one filing share a company and a style, so a whole file counts as one page."""
    return report.excerpts[0].page.digest if len(report.excerpts) == 1 else report.sha256[:16]


def measure(page: Page | None, answer: Answer, may_decline: bool = True) -> dict[str, float | str | None]:
    question = answer.question.strip().lower()
    steps = parse(answer.program).steps if answer.program else ()
    # These are of the answers that were sure enough to give, so a model that must answer would skew them.
    outcome: dict[str, float | str | None] = {
        "operation": None if not answer.program else steps[-1].op if steps else "look-up",
        "steps": len(steps) if answer.program else None,
        "declined": float(answer.program is None),
    }
    return {
        "question_words": len(question.split()),
        "opening": next((name for name, start in _OPENINGS.items() if re.match(start, question)), "other"),
        **(_table_measures(page) if page else {}),
        **(outcome if may_decline else dict.fromkeys(outcome)),
        "confidence": answer.confidence,
    }


@lru_cache(maxsize=8192)
def words_of(question: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d_]{3,}", question.lower()))


@lru_cache(maxsize=256)
def _table_measures(page: Page) -> dict[str, float | None]:
    cells, headers = body_cells(page), page.table[0][1:] if page.table else ()
    numbers = [number for cell in cells for number in find_numbers(cell)[:1]]
    # Percentages do not move with the unit of a table, and a figure such as 2014 may be a year.
    sizes = [abs(n.value) for n in numbers if n.value and not n.text.endswith("%") and not is_year(n.text)]
    unnamed = [
        not text.strip() or (bool(_AMOUNT.fullmatch(text)) and not is_year(text.strip()[:4]))
        for text in headers
    ]
    return {
        "table_rows": len(page.table[1:]),
        "table_columns": len(headers),
        "magnitude": math.log10(median(sizes)) + 0.5 if sizes else None,  # about the number of digits
        "unreadable_cells": sum(cell_kind(c) == "unparseable" for c in cells) / len(cells) if cells else None,
        "missing_headers": sum(unnamed) / len(unnamed) if unnamed else None,
    }
