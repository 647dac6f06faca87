"""From a question that is read to its value: the generator proposes, and the fit check disposes."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from finreason.answering.candidates import propose
from finreason.answering.working.fit import (
    WANTS_LABEL,
    asks_only_for_a_range,
    check_lines,
    check_unit,
    fits,
    is_cue,
    without_threshold,
)
from finreason.answering.working.formulas import Formula, Term, mentions, walk, written
from finreason.answering.working.lines import Finder, Line, Unanswerable
from finreason.answering.working.question.reading import Reading
from finreason.answering.working.table import EARLIER, FIGURES, LATER, working_query
from finreason.answering.working.timeframe import Timeframe, timeframe
from finreason.answering.working.tokens import Token, When, tokens_of
from finreason.answering.working.values import Evaluator, Value, apply, constant, mean, total
from finreason.documents.figures import PERCENT, RATIO
from finreason.documents.periods import Period
from finreason.documents.series import Series
from finreason.errors import ProgramError
from finreason.features.lines.matching import Mention, mention_of
from finreason.features.vocabulary import Vocabulary
from finreason.models.decoding.choices import offer
from finreason.models.numpy.pointer import Pointer
from finreason.numeric import literal_value
from finreason.program import Program
from finreason.program.syntax import Operand, reference

_BEAM, _NEGLIGIBLE = 8, 1e-3
_UNFIT_DOUBT = 0.1  # how much a program that fails the fit check still counts against those that pass
_STARTS = re.compile(r"\b(?:from|than(?: in)?|vs|versus|against|compared (?:with|to)) \x01")
_COMPOUND = re.compile(r"\bcagr\b|\bcompound(?:ed|ing)?\b|\bannuali[sz]ed (?:\0 )?(?:growth|rate)")


class Solution(NamedTuple):
    value: Value
    probability: float
    frame: Timeframe | None  # None in a table with no periods
    label: str = ""  # the answer, where a period or a line is asked for
    compared: tuple[Value, ...] = ()  # for a highest or lowest


@dataclass(frozen=True)
class Generator:
    members: Sequence[Pointer]
    vocabulary: Vocabulary


def _without_repeats(reading: Reading, finder: Finder) -> Reading:
    """Two names of one line, as in "owed to suppliers in trade payables", are one row."""
    first: dict[Series, Token] = {}
    kept: list[Token] = []
    for token in reading.tokens:
        term = token.term
        if isinstance(term, Mention) and finder.has(term):
            earlier = first.setdefault(finder.line(term).series, token)
            if earlier.term != term:
                if any(is_cue(one.word) or one.when for one in kept[kept.index(earlier) :]):
                    raise Unanswerable(
                        f"“{earlier.text}” and “{token.text}” seem to be the same line", final=False
                    )
                continue
        kept.append(token)
    return reading._replace(tokens=kept)


class Solver:
    def __init__(self, reading: Reading, evaluate: Evaluator) -> None:
        reading = _without_repeats(reading, evaluate.finder)
        self.evaluate, self.rows = evaluate, reading.terms
        if not 0 < len(self.rows) <= len(FIGURES):
            raise Unanswerable(
                "it names no line of this report" if not self.rows else "it names too many lines", final=False
            )
        self.text, self.compound = reading.text, bool(_COMPOUND.search(reading.text))
        self.held = self._held()
        check_lines(reading, evaluate.finder)
        self.latest = max(self.held, key=lambda period: (period.end, -period.months), default=None)
        tokens, self.threshold = without_threshold(reading)
        if self.compound:  # growth over three years has four of them in view
            tokens = [
                Token("growth"),
                Token("rate"),
                Token("of"),
                *(t for t in tokens if t.term is not None),
                *(t for t in tokens if t.when),
            ]
            tokens = [
                t._replace(when=t.when._replace(run=t.when.run + 1))
                if t.when
                and t.when.run
                and not t.text.lower().endswith("s")
                and not t.text.lower().endswith(("shown", "presented"))
                else t
                for t in tokens
            ]
        self.frame = timeframe(tokens, evaluate.calendar, self.latest or Period(0, 0))
        months = [period for period in self.frame.periods if period.months == 1]
        if len(months) == 2 and self.frame.ranges and all(period.months != 1 for period in self.held):
            span = When(settled=evaluate.whole(months))  # "April to June" in a quarterly report
            tokens = [
                t._replace(when=span) if t.when else t
                for t in self.frame.tokens
                if t.word not in ("to", "through", "-")
            ]
            self.frame = timeframe(tokens, evaluate.calendar, self.latest or Period(0, 0))
        short = all(0 < period.months < 12 for period in self.frame.periods)
        if self.frame.ranges and short and len(self.rows) == 1 and asks_only_for_a_range(self.frame.tokens):
            ends = [token for token in self.frame.tokens if token.when]  # "rent, May to July" is its total
            tokens = [*tokens_of("sum of"), *self.rows, Token("over"), ends[0], Token("through"), ends[-1]]
            self.frame = self.frame._replace(tokens=tokens)
        self.compared: list[Value] = []
        self.label, self.looked_up = "", False

    @property
    def _is_of_losses(self) -> bool:
        words = " ".join(token.text for token in self.frame.tokens).lower()
        return "loss" in words and not re.search(r"income|profit|earn|better|worse|improv", words)

    def _held(self) -> list[Period]:
        """The periods that the question's lines have in common. Spans count before balances."""
        finder = self.evaluate.finder
        rows = [row for row in self.rows if row.segment] or self.rows
        named = [one for row in rows for one in mentions(row.term)]
        printed = [
            mention_of(part.name)
            for row in rows
            for part in walk(row.term)
            if isinstance(part, Formula) and part.name
        ]
        self.lines = (
            [finder.line(one) for one in named if finder.has(one)]
            or [finder.line(one) for one in printed if finder.has(one)]
            or [finder.line(named[0])]
        )
        flows: list[Line] = [line for line in self.lines if not line.is_balance] or self.lines
        held = [set(filter(None, line.series.cells)) for line in flows]
        return sorted(set.intersection(*held) or held[0]) if held else []

    @property
    def _run(self) -> list[Period]:
        """All the periods of the length that the lines have most of."""
        lengths = [period.months for period in self.held]
        usual = min(lengths, key=lambda months: (-lengths.count(months), months), default=0)
        return [period for period in self.held if period.months == usual]

    def _period(self, column: int, alone: bool) -> Period | None:
        """`alone`: the program reads no other column."""
        named, run = self.frame.periods, self._run
        starts = not alone and _STARTS.search(self.text)
        if (
            len(named) == 1
            and self.latest
            and (self.frame.ranges or (starts and named[0].end < self.latest.end))
        ):
            named = (named[0], self.latest)
        if not named and self.compound and run:
            named = (run[0], run[-1])
        if (
            not named
            and alone
            and len(run) > 1
            and 0 < run[0].months < 12
            and not any(line.is_balance for line in self.lines)
        ) and run[-1].end - run[0].start == len(run) * run[0].months:
            return self.evaluate.whole(run)  # all the months that the sheet has
        later = named[-1] if named else run[-1] if run and not alone else self.latest
        if column == LATER:
            return later
        if later is None:
            raise Unanswerable("the report has only one period of this line")
        if len(named) > 1:
            return named[0]
        if re.search(r"\b(?:qoq|mom|sequential\w*|(quarter|month) (?:over|on) \1)\b", self.text):
            return later.back(later.months or 3)
        earlier = [period for period in run if period.end < later.end]
        yearly = re.search(r"\b(?:yoy|year (?:over|on) year)\b", self.text) or any(
            p.end == later.end - 12 for p in self.held
        )
        if yearly or not earlier or later.months == 12:
            return later.back()
        return later.back(later.months) if earlier[-1].months else earlier[-1]

    def _parts(self, op: str) -> list[Period]:
        """What a sum, an average or a highest is of."""
        named, run = self.frame.periods, self._run
        if not run:
            raise Unanswerable("the line has no periods to go over")
        if len(named) > 1 and not self.frame.ranges:
            return list(named)
        if len(named) > 1:
            step = named[0].months or named[-1].months or 12
            return [Period(end, named[0].months) for end in range(named[0].end, named[-1].end + 1, step)]
        if named and self.frame.ranges:
            return [period for period in run if period.end >= named[0].end]
        unit = next((m for word, m in (("month", 1), ("quarter", 3)) if word in self.text), run[0].months)
        if not named:
            whole = unit > run[0].months > 0
            return [Period(p.end, unit) for p in run if not p.end % unit] if whole else run
        (period,) = named
        if op == "table_sum" or 0 < unit < period.months:
            return (
                [period]
                if op == "table_sum"
                else [Period(e, unit) for e in range(period.start + unit, period.end + 1, unit)]
            )
        if op == "table_average" and all(line.is_balance for line in self.lines):
            return [period.back(period.months or 12), period]
        raise Unanswerable(
            f"the report does not divide {self.evaluate.calendar.name(period)} into shorter periods"
        )

    def _over_periods(self, op: str, term: Term) -> Value:
        periods = self._parts(op)
        values = [self.evaluate(term, period) for period in periods]
        if op == "table_average":
            return mean(values)
        if op == "table_sum":
            if len(values) > 1 and values[0].unit in (PERCENT, RATIO):
                raise Unanswerable(f"{written(term)} cannot be added up over periods")
            return total(values)
        if len(values) < 2:
            raise Unanswerable(f"the report has only one period of {written(term)}")
        best = (max if op == "table_max" else min)(values, key=lambda value: value.number)
        self.compared = values
        if WANTS_LABEL.search(self.text):
            self.label = self._printed_name(best, periods[values.index(best)])
        return best

    def _printed_name(self, value: Value, period: Period) -> str:
        figure = value.program.citations()[0].source
        own = figure.line if figure.line != value.lines[0].series.label else figure.header
        return own if value.program.bare and len(own) < 16 else self.evaluate.calendar.name(period)

    def _written_out(self, program: Program) -> Value:
        columns = {operand.source.column for operand in program.citations()}
        results: list[Value] = []

        def value(text: str) -> Value:
            if isinstance(text, Operand):
                return self.evaluate(
                    self.rows[text.source.row - 1].term, self._period(text.source.column, len(columns) == 1)
                )
            return (
                constant(literal_value(text) or 0.0) if (index := reference(text)) is None else results[index]
            )

        if self.compound:
            return self._compounded(program)
        for step in program.steps:
            if step.operands:
                left, right = value(step.left), value(step.right)
                if step.op == "greater" and self._is_of_losses and max(left.number, right.number) < 0:
                    left, right = right, left  # the bigger loss is the lower figure
                results.append(apply(step.op, left, right))
            else:
                results.append(self._over_periods(step.op, self.rows[step.left.source.row - 1].term))  # type: ignore[attr-defined]
        return value(program.bare) if program.bare else results[-1]

    def _compounded(self, program: Program) -> Value:
        term = self.rows[program.citations()[0].source.row - 1].term
        first, last = self._period(EARLIER, False), self._period(LATER, False)
        if not (first and last):
            raise Unanswerable("a compound rate needs two periods")
        old, new = self.evaluate(term, first), self.evaluate(term, last)
        if min(old.number, new.number) <= 0:
            raise Unanswerable("a compound rate needs two positive figures")
        power = apply("divide", constant(1), constant((last.end - first.end) / 12))
        rate = apply("subtract", apply("exp", apply("divide", new, old), power), constant(1))
        return rate._replace(
            unit=PERCENT, definitions=("CAGR = (last ÷ first) ^ (1 ÷ years between) − 1", *rate.definitions)
        )

    def solve(self, generator: Generator) -> Solution:
        query = working_query(self.frame, self.rows)
        choices = offer(query, list(range(1, len(self.rows) + 1)), generator.vocabulary)
        proposal = propose(generator.members, [choices], _BEAM, [()], _NEGLIGIBLE)[0]
        fitting = [
            one
            for one in proposal.candidates
            if fits(one.program, self.frame, self.rows, self.lines, self.compound)
        ]
        mass = sum(candidate.probability for candidate in fitting) + proposal.refusal
        if not fitting or proposal.refusal > fitting[0].probability:
            raise Unanswerable("it is not clear which calculation is meant", final=bool(fitting))
        best = fitting[0].program
        value, self.looked_up = self._written_out(best), bool(best.bare)
        probability = fitting[0].probability / (mass + _UNFIT_DOUBT * (1 - mass))
        label, compared = self.label, tuple(self.compared)
        for other in fitting[1:3]:  # as a sum over one period is a look-up
            with suppress(Unanswerable, ProgramError):
                probability += other.probability * (self._written_out(other.program).program == value.program)
        if [step.op for step in best.steps] == ["subtract", "divide"] and value.unit == RATIO:
            value = value._replace(unit=PERCENT)
        if self.threshold:
            op, number = self.threshold
            value = apply("greater", *(value, constant(number))[:: 1 if op == "above" else -1])
        elif not label:
            check_unit(value, self.frame)
        chances = {
            line.series: line.probability for line in sorted(value.lines, key=lambda line: -line.probability)
        }
        return Solution(
            value, min(probability, 1.0) * math.prod(chances.values()), self.frame, label, compared
        )
