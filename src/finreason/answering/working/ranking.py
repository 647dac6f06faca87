"""Questions that ask which of several lines is the highest or the lowest."""

import math
import re

from finreason.answering.working.lines import Line, Unanswerable
from finreason.answering.working.naming import is_printed
from finreason.answering.working.question.reading import Reading
from finreason.answering.working.solving import Solution
from finreason.answering.working.timeframe import Timeframe, timeframe
from finreason.answering.working.tokens import asking_words
from finreason.answering.working.values import Evaluator, Value
from finreason.documents.periods import Period
from finreason.documents.series import Series
from finreason.features.lines.matching import Mention
from finreason.features.lines.names import GENERIC, content_of, name_of

_HIGHEST = (
    r"strongest|highest|largest|biggest|greatest|most|top|best|maximum|higher|larger|bigger|greater|more"
)
_LOWEST = r"bottom|weakest|lowest|smallest|least|worst|minimum|fewest|lower|smaller|less"
_PERIODS = frozenset(name_of("year month quarter period fiscal"))
_CONFIDENCE = 0.8  # no model weighs the group of lines, which is taken only if it is the only one that fits


def _group(evaluate: Evaluator, words: frozenset[str], noun: frozenset[str]) -> list[Series]:
    """The rows of one column and section whose surroundings have the words, without their total."""
    index = evaluate.index
    groups: dict[tuple[int, str, str], list[Series]] = {}
    for series in index.series:
        if (
            "total" not in name_of(series.label)
            and not content_of(series.label) & words
            and not series.entries
        ):
            groups.setdefault((series.first.excerpt, series.section, series.column), []).append(series)

    def around(rows: list[Series]) -> frozenset[str]:
        page = index.report.excerpts[rows[0].first.excerpt].page
        return frozenset(
            name_of(
                " ".join(
                    [rows[0].section, rows[0].column, rows[0].title, page.table[0][0], *page.pre_text[-2:]]
                )
            )
        )

    fitting = [rows for rows in groups.values() if len(rows) > 1]
    for wanted in (words, noun):
        narrower = [rows for rows in fitting if wanted <= around(rows)]
        fitting = narrower if narrower or index.tables > 1 or len(fitting) > 1 else fitting
        if len(fitting) == 1 and narrower and wanted:
            break
    if len(fitting) != 1 or not (words | noun) & around(fitting[0]):
        raise Unanswerable("it is not clear which lines are to be compared; name them")
    return fitting[0]


def _unnamed_lines(reading: Reading, evaluate: Evaluator, asked: int, words: set[str]) -> list[Line]:
    """For "which segment had the most revenue?", where `asked` is the place of "which"."""
    tokens = reading.tokens
    heads = [t for t in reading.terms if not is_printed(t.term) or tokens.index(t) > asked + 2]
    named = frozenset(word for token in heads for word in name_of(token.text)) - {"total", "net"}
    others = [t for t in tokens if not t.when and t not in heads and t.word not in asking_words()]
    noun = frozenset(word for token in others for word in name_of(token.text)) - GENERIC
    group = _group(evaluate, named, noun | (words & {"segment", "expense"}))
    return [Line(series, series.cells, 1.0, None) for series in group]


def _without_total(values: list[Value]) -> list[Value]:
    """A line that is the sum of the others is their total, whatever it is called."""
    whole = sum(value.number for value in values)
    parts = [value for value in values if not math.isclose(2 * value.number, whole, rel_tol=2e-3)]
    return parts if len(parts) > 1 else values


def _one_period(
    reading: Reading, evaluate: Evaluator, lines: list[Line]
) -> tuple[Timeframe | None, Period | None]:
    held = sorted(period for line in lines[:1] for period in line.cells if period)
    if not held and not any(token.when for token in reading.tokens):
        return None, None
    frame = timeframe(reading.tokens, evaluate.calendar, held[-1]) if held else None
    if not frame or len(frame.periods) > 1:
        raise Unanswerable("name one period that the report has")
    if frame.periods:
        return frame, frame.periods[0]
    return frame, held[-1] if held[-1].months in (0, 12) else evaluate.whole(held)


def ranked_lines(reading: Reading, evaluate: Evaluator) -> Solution | None:
    """None for any other question."""
    text, tokens = reading.text, reading.tokens
    extreme = re.search(rf"\b(?:({_HIGHEST})|{_LOWEST})\b", text)
    asked = next((n for n, token in enumerate(tokens) if token.word == "which"), None)
    words = {word for token in tokens if not token.when for word in name_of(token.text)}
    if (
        asked is None
        or not extreme
        or words & _PERIODS
        or re.search(r"which (?:of )?\x01|\x01 or \x01", text)
    ):
        return None
    if re.search(
        r"\b(?:grew|grow\w*|chang\w+|increas\w+|decreas\w+|fell|rose|declin\w+|drop\w*|margin)\b", text
    ):
        raise Unanswerable("it can compare figures, but not their changes; ask for each")
    beside_or = (
        token.term is not None and any(near.word == "or" for near in tokens[max(n - 2, 0) : n + 2])
        for n, token in enumerate(tokens)
    )
    if sum(beside_or) > 1:
        rows = [token for token in reading.terms if token.segment] or reading.terms
        lines = [evaluate.finder.line(t.term) for t in reading.terms if isinstance(t.term, Mention)]
        frame, period = _one_period(reading, evaluate, lines)
        values = [evaluate(token.term, period) for token in rows]
        labels = [
            value.lines[0].series.label if len(value.lines) == 1 and not token.segment else token.text
            for token, value in zip(rows, values, strict=True)
        ]
    else:
        lines = _unnamed_lines(reading, evaluate, asked, words)
        frame, period = _one_period(reading, evaluate, lines)
        values = _without_total([evaluate.line(line, period) for line in lines])
        labels = [value.lines[0].series.label for value in values]
    amounts = [value.number * 10 ** (value.unit.power if value.unit else 0) for value in values]
    best = amounts.index(max(amounts) if extreme[1] else min(amounts))
    return Solution(values[best], _CONFIDENCE, frame, labels[best], tuple(values))
