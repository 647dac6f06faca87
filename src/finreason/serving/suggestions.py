"""Questions to offer for a report. Each is tried first, and kept only if the model is sure of its answer."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from finreason.answering import Answer
from finreason.documents.outline import latest_periods, leading_tables, main_statements
from finreason.documents.report import Report

_OFFERED, _TRIED = 4, 10
_SURE = 0.7
_MEASURES = {  # one for each statement that a report may have
    "Income statement": "the operating margin",
    "Cash flow statement": "free cash flow",
    "Balance sheet": "the current ratio",
}
_LONGEST_LABEL = 40


def _lines(report: Report) -> list[str]:
    """Totals first, then the last line and the rest, of the first leading table."""
    tables = leading_tables(report)
    labels = [row[0] for row in report.excerpts[tables[0]].page.table[1:]] if tables else []
    plain = [label for label in labels if 3 <= len(label) <= _LONGEST_LABEL and labels.count(label) == 1]
    totals = [label for label in plain if re.match(r"(?i)(total|net) \w", label)]
    return [
        re.sub(r"^[A-Z](?=[a-z])", lambda m: m[0].lower(), label) for label in dict.fromkeys(totals + plain)
    ]


def _candidates(report: Report) -> Iterator[str]:
    periods, lines, statements = latest_periods(report), _lines(report), main_statements(report).values()
    when = f" in {periods[-1]}" if periods else ""
    if len(periods) == 2 and lines:
        yield f"By what percentage did {lines[0]} change from {periods[0]} to {periods[1]}?"
    yield from (f"What was {name}{when}?" for kind, name in _MEASURES.items() if kind in statements)
    for number, line in enumerate(lines[1:] or lines):
        changed = number % 2 and len(periods) == 2
        yield (
            f"What was the change in {line} from {periods[0]} to {periods[1]}?"
            if changed
            else f"What was {line}{when}?"
        )


def suggested(report: Report, ask: Callable[[str], Answer]) -> list[str]:
    tried = map(ask, islice(_candidates(report), _TRIED))
    return list(
        islice((a.question for a in tried if a.answer is not None and a.confidence >= _SURE), _OFFERED)
    )
