"""Conversations about one sheet: an opening question, then follow-ups that build on what was said."""

import random
from collections.abc import Callable, Iterator
from functools import partial

from finreason.training.synthetic.follow_ups import FOLLOW_UP
from finreason.training.synthetic.formulas import (
    Asked,
    Formula,
    Operation,
    asked,
    growth,
    minus,
    over,
    rescaled,
    total,
)
from finreason.training.synthetic.questions import Asker
from finreason.training.synthetic.sheets import Period, Series, Sheet
from finreason.training.synthetic.wording import SINGLE, UNITS, name_of, period_name

Moves = Iterator[tuple[float, Callable[[], None]]]
_OVER_TIME, _ACROSS_LINES = ("change", "growth", "multiple"), ("share", "plus")
_CONSTANTS = {
    "divide": (2, 3, 100, 1000, 1000, 10**6),
    "multiply": (2, 100, 1000, 1000),
    "subtract": (1, 100),
}


class Dialogue:
    """The asker's lines and periods are what the talk is about; `state` says what was last worked out."""

    def __init__(self, sheet: Sheet, rng: random.Random) -> None:
        self.sheet, self.rng, self.asker = sheet, rng, Asker(sheet, rng)
        self.turns: list[Asked] = []
        self.results: list[Formula] = []
        self.state = ""
        self.terms: list[Period] = []  # of a running total
        self.rival: tuple[str, Series, Formula] | None = None  # the same calculation, for an earlier line
        self.earlier = self.asker.t

    def _ask(self, state: str, pattern: str, formula: Formula, **words: str) -> None:
        self.turns.append(asked(self.asker.say(pattern, **words), formula))
        self.results.append(formula)
        self.state = state

    def _formula(self, kind: str) -> Formula:
        asker, figures = self.asker, self.asker.x.figures
        if kind in _ACROSS_LINES:
            return over(*asker.pair()) if kind == "share" else total(asker.pair())
        if kind in _OVER_TIME:
            return {"change": minus, "growth": growth, "multiple": over}[kind](
                figures[asker.b], figures[asker.a]
            )
        return figures[asker.t]

    def _state(self, kind: str, pattern: str) -> None:
        self._ask(kind, pattern, self._formula(kind))

    def _openings(self, wording: dict[str, str]) -> Moves:
        asker = self.asker
        kinds = {"lookup": 5.0}
        if asker.a != asker.b and asker.x.figures[asker.a].scale == asker.x.figures[asker.b].scale:
            kinds |= {"change": 4, "growth": 0.7, "multiple": 0.5}
        if asker.y is not asker.x:
            kinds |= {"share": 2} if asker.is_part() else {}
            kinds |= {"plus": 0.7} if asker.y is not asker.x.whole else {}
        for kind, weight in kinds.items():
            yield weight, partial(self._state, kind, wording.get(kind) or SINGLE[kind])

    def _make(self, moves: Moves) -> None:
        weights, actions = zip(*moves, strict=True)
        self.rng.choices(actions, weights)[0]()

    def _change_subject(self) -> None:
        old, self.asker, self.rival = self.asker, Asker(self.sheet, self.rng), None
        new, dated = self.asker, any(char.isdigit() for char in self.turns[-1].question)
        if new.x is old.x:
            self.asker = old
            return
        same = (
            {"lookup": FOLLOW_UP["same_period"]}
            if self.state == "lookup" and new.t == old.t and dated
            else {}
        )
        if self.state in _OVER_TIME and (new.a, new.b) == (old.a, old.b):
            same = {"change": FOLLOW_UP["same_span"]}
        self._make(self._openings(same))

    def _other_period(self, period: Period) -> None:
        asker, kind = self.asker, self.state
        self.earlier, asker.t = asker.t, period
        prior = self.earlier.year - period.year == 1 and self.rng.random() < 0.2
        again = "period" if kind == "lookup" or self.rng.random() < 0.6 else f"{kind}_period"
        self._ask(f"two {kind}", FOLLOW_UP["prior" if prior else again], self._formula(kind))
        self.terms = [self.earlier, period]
        if self.earlier.year and period.year:
            asker.a, asker.b = sorted(self.terms)

    def _other_line(self, line: Series) -> None:
        asker, kind = self.asker, self.state
        self.rival = (kind, asker.x, self.results[-1])
        if kind == "growth" and self.rng.random() < 0.6:
            kind = "change"  # the growth is then asked in a second step
            pattern = FOLLOW_UP["same_span"]
        else:
            pattern = FOLLOW_UP["again" if self.rng.random() < 0.5 else f"{kind}_line"]
        asker.x, asker.z = line, asker.x
        self._state(kind, pattern)

    def _other_span(self, a: Period, b: Period) -> None:
        self.asker.a, self.asker.b = a, b
        self._state(self.state, FOLLOW_UP["span"])

    def _second_line(self) -> None:
        asker = self.asker
        name = name_of(asker.y, [*self.sheet.series, *self.sheet.beside], self.rng)
        self._ask("two lines", FOLLOW_UP["line"], asker.y.figures[asker.t], x=name)

    def _include(self, period: Period) -> None:
        self.terms.append(period)
        summed = total([self.results[-1], self.asker.x.figures[period]])
        self._ask("sum", FOLLOW_UP["including"], summed, b=period_name(period, self.rng))

    def _arithmetic(self) -> None:
        op = self.rng.choice(["divide", "divide", "multiply", "subtract"])
        number = self.rng.choice(_CONSTANTS[op])
        self._ask("", FOLLOW_UP[op], Operation(op, self.results[-1], f"const_{number}"), n=str(number))

    def _follow(self, state: str, wording: str, formula: Formula, **words: str) -> Callable[[], None]:
        return partial(self._ask, state, FOLLOW_UP[wording], formula, **words)

    def _repeats(self) -> Moves:
        """The last calculation, of another period or line."""
        asker, state, rng = self.asker, self.state, self.rng
        lines = (asker.x, asker.y) if state in _ACROSS_LINES else (asker.x,)
        periods = [
            period
            for period in asker.x.figures
            if period != asker.t and period.months == asker.t.months and period != Period() != asker.t
            if all(period in s.figures and s.figures[period].scale == s.figures[asker.t].scale for s in lines)
        ]
        if periods and state in ("lookup", *_ACROSS_LINES):
            yield 6 if state == "lookup" else 2, partial(self._other_period, rng.choice(periods))
        if state == "share" and asker.z is not asker.x:
            yield 3, partial(self._other_line, asker.z)
        if state in _OVER_TIME:
            if others := [
                line for line in self.sheet.series if asker.has_span(line) and asker.t in line.figures
            ]:
                yield (
                    3 if state == "growth" and not self.rival else 0.8,
                    partial(self._other_line, rng.choice(others)),
                )
            years = [year for year in asker.years if year in asker.x.figures]
            if (span := sorted(rng.sample(years, 2))) != [asker.a, asker.b]:
                yield 1, partial(self._other_span, *span)

    def _steps(self) -> Moves:
        """One more step on the last result or two."""
        asker, state, last = self.asker, self.state, self.results[-1]
        figures = asker.x.figures
        if state == "lookup":
            if asker.y is not asker.x:
                yield 3, self._second_line
            if asker.t == asker.b != asker.a:
                yield 1, self._follow("change", "since", self._formula("change"))
        elif state.startswith("two ") and state != "two lines":
            pair = self.results[-2:]
            new, old = pair if self.earlier.year >= asker.t.year else pair[::-1]
            dated = bool(self.earlier.year and asker.t.year)
            yield (
                6,
                self._follow("change" if dated and state == "two lookup" else "", "change", minus(new, old)),
            )
            if state == "two lookup":
                yield 2.5, self._follow("sum", "sum", total(pair))
                if dated:
                    yield 1, self._follow("growth", "direct_growth", growth(new, old))
                    yield 0.7, self._follow("multiple", "quotient", over(new, old))
        elif state == "two lines":
            x, y = asker.pair()
            yield (
                (6, self._follow("share", "first_over_second", over(x, y)))
                if asker.is_part()
                else (
                    3,
                    self._follow("", "second_over_first", over(y, x)),
                )
            )
            if asker.y is not asker.x.whole:
                yield 2, self._follow("plus", "sum", total([x, y]))
                yield 1, self._follow("", "difference", minus(x, y))
        elif state == "change":
            yield 7, self._follow("growth", "growth", over(last, figures[asker.a]))
            yield 2, self._follow("base", "base", figures[asker.a])
            yield 0.5, self._follow("", "base", figures[asker.b], a=period_name(asker.b, self.rng))
        elif state == "base":
            yield 12, self._follow("growth", "over_base", over(self.results[-2], last))
        elif state == "multiple":
            yield 4, self._follow("", "less_one", minus(last, "const_1"))
        elif state == "plus":
            yield 1, self._follow("", "midpoint", over(last, "const_2"))
            if asker.z is not asker.x:
                yield 3, self._follow("", "including_line", total([last, asker.z.figures[asker.t]]))
        elif state == "sum":
            yield 4, self._follow("", "average", over(last, f"const_{len(self.terms)}"))
            for period in [year for year in asker.years if year not in self.terms and year in figures][:1]:
                yield 6, partial(self._include, period)
        if self.rival and self.rival[0] == state and state != "multiple":
            yield 4, self._follow("", "first_gap", minus(self.rival[2], last))
            yield 2, self._follow("", "second_gap", minus(last, self.rival[2]))

    def _moves(self) -> Moves:
        yield 1.3, self._change_subject
        yield 0.7, self._arithmetic
        scales = {figure.scale for figure in self.turns[-1].figures}
        scale, wanted = min(scales), min(scales) + self.rng.choice([3, 3, -3])
        if self.state in ("lookup", "change", "sum", "plus") and scales <= UNITS.keys() and wanted in UNITS:
            yield 1, self._follow("", "unit", rescaled(self.results[-1], scale, wanted), unit=UNITS[wanted])
        yield from self._repeats()
        yield from self._steps()

    def talk(self) -> list[Asked]:
        self._make(self._openings({}))
        for _ in range(self.rng.choice([1, 2, 2, 3, 3, 4, 5])):
            self._make(self._moves())
        return self.turns
