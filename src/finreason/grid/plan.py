"""What a grid asks: its columns, and the question in each cell."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from finreason.documents.outline import latest_periods
from finreason.documents.report import Report
from finreason.errors import InputError
from finreason.grid.table import SCALES, Column, Position

MOST_ROWS, MOST_REPORTS, MOST_PERIODS, MOST_CELLS = 100, 30, 24, 3000
LONGEST_ROW, LONGEST_PERIOD = 500, 100  # characters
PLACEHOLDER = "{period}"

_QUESTION = re.compile(r"(what|how|which|by|did|does|was|were|is|are)\b|.*\?$", re.I)
_YEAR = re.compile(r"\b(?:FY ?)?(?:19|20)\d\d\b", re.I)


@dataclass(frozen=True)
class Plan:
    rows: tuple[str, ...]
    columns: tuple[Column, ...]
    scale: str | None = None

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)

    def cells(self) -> Iterator[tuple[Position, Report, str]]:
        """Column by column, so that a model is done with one report before it takes up the next."""
        for c, column in enumerate(self.columns):
            for r, row in enumerate(self.rows):
                yield (r, c), column.report, question_for(row, column.period)


def question_for(row: str, period: str) -> str:
    """A row is a measure's name or a question. The period goes at its end, or in place of `{period}`."""
    text = row.rstrip("?. ") if _QUESTION.match(row) else f"What was {row}"
    if PLACEHOLDER in text:
        return f"{text.replace(PLACEHOLDER, period or 'the latest period')}?"
    return f"{text} in {period}?" if period else f"{text}?"


def _tidy(texts: Sequence[str], noun: str, most: int, longest: int) -> tuple[str, ...]:
    lines = [texts] if isinstance(texts, str) else texts
    kept = tuple(dict.fromkeys(filter(None, (" ".join(str(text).split()) for text in lines))))
    if len(kept) > most:
        raise InputError(f"a grid has at most {most} {noun}s, not {len(kept)}")
    for number, text in enumerate(kept, 1):
        if len(text) > longest:
            raise InputError(f"{noun} {number} is longer than {longest} characters")
    return kept


def _titles(reports: Sequence[Report]) -> list[str]:
    """The company, where a filing names it; with the file's name if that alone would be unclear."""
    names = [report.cover.company or report.name for report in reports]
    counts = Counter(names)
    return [
        f"{name} ({report.name})" if counts[name] > 1 and name != report.name else name
        for name, report in zip(names, reports, strict=True)
    ]


def plan(
    reports: Sequence[Report], rows: Sequence[str], periods: Sequence[str] = (), scale: str | None = None
) -> Plan:
    """With no `periods`, each report gets its own latest two."""
    rows, periods = (
        _tidy(rows, "row", MOST_ROWS, LONGEST_ROW),
        _tidy(periods, "period", MOST_PERIODS, LONGEST_PERIOD),
    )
    if not rows:
        raise InputError("a grid needs at least one row: a measure, such as revenue, or a question")
    if not 1 <= len(reports) <= MOST_REPORTS:
        raise InputError(f"a grid needs from 1 to {MOST_REPORTS} reports, not {len(reports)}")
    if scale is not None and scale not in SCALES:
        raise InputError(f"the scale must be one of {', '.join(SCALES)}, not {scale!r}")
    columns = tuple(
        Column(report, title, period)
        for report, title in zip(reports, _titles(reports), strict=True)
        for period in periods or latest_periods(report) or [""]
    )
    for row in rows if any(column.period for column in columns) else ():
        if PLACEHOLDER not in row and (year := _YEAR.search(row)):
            raise InputError(
                f"the row “{row}” names {year[0]}, but each column has a period of its own; "
                f"leave the year out, or write {PLACEHOLDER} where the column's period belongs"
            )
    made = Plan(rows, columns, scale)
    if made.size > MOST_CELLS:
        raise InputError(f"a grid has at most {MOST_CELLS:,} cells, not {made.size:,}")
    return made
