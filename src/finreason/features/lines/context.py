"""What the line classifier reads of a series: its own words and its neighbours', and never a tag."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from finreason.documents.report import Report
from finreason.documents.series import Series
from finreason.features.lines.names import name_of

_WORDS = 14  # of one name


@lru_cache(maxsize=50_000)
def _features(role: str, text: str, pairs: bool = False) -> tuple[str, ...]:
    words = ["#" if word[0].isdigit() else word for word in name_of(text)[:_WORDS]]
    bigrams = map(" ".join, pairwise(["^", *words, "$"])) if pairs else ()
    return (f"{role}={' '.join(words)}", *(f"{role}:{part}" for part in (*words, *bigrams)))


def row_context(
    labels: Sequence[str], row: int, label: str, section: str, column: str, title: str
) -> list[str]:
    """`labels` are those of its table, from the top."""
    return [
        *_features("label", label, True),
        *_features("section", section),
        *_features("column", column),
        *_features("title", title),
        *_features("above", labels[row - 1] if row else ""),
        *_features("below", "".join(labels[row + 1 : row + 2])),
        *_features("top", labels[0])[:4],
        *_features("bottom", labels[-1])[:4],
        f"rows {min(len(labels).bit_length(), 6)}",
    ]


def contexts(report: Report, all_series: Sequence[Series]) -> list[list[str]]:
    labels = [[row[0] for row in excerpt.page.table[1:]] for excerpt in report.excerpts]
    return [
        row_context(labels[s.first.excerpt], (s.first.row or 1) - 1, s.label, s.section, s.column, s.title)
        for s in all_series
    ]
