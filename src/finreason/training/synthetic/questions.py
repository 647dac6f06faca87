"""Questions and conversations about one sheet, each with its program."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finreason.numeric import literal_value
from finreason.training.synthetic.sheets import Figure, Period, Series, Sheet
from finreason.training.synthetic.wording import (
    FOLLOW_UP,
    RATIOS,
    SINGLE,
    SPAN,
    STEP,
    choose,
    name_of,
    period_name,
    period_phrase,
)

_GROWTH = "subtract({0}, {1}), divide(#0, {1})"


class Asked(NamedTuple):
    question: str
    program: str
    figures: Sequence[Figure]


def _value(figure: Figure) -> float:
    return literal_value(figure.literal) or 0.0


def total_of(count: int, mean: bool = False) -> str:
    steps = [f"add({'{0}' if i == 1 else f'#{i - 2}'}, {{{i}}})" for i in range(1, count)]
    return ", ".join(steps + [f"divide(#{count - 2}, const_{count})"] * mean)


class Asker:
    """Draws a line, a second line and periods, then asks about them. `shift` moves every year asked."""

    def __init__(self, sheet: Sheet, rng: random.Random, shift: int = 0) -> None:
        self.sheet, self.rng, self.shift = sheet, rng, shift
        self.x = x = rng.choice(sheet.series)
        self.t = t = rng.choice(list(x.figures))
        self.years = sorted(p for p in x.figures if p.year and p.months == t.months)
        self.a, self.b = sorted(rng.sample(self.years, 2)) if len(self.years) > 1 else (t, t)
        others = [other for other in sheet.series if other is not x and t in other.figures]
        wholes = [
            y
            for y in others
            if y is x.whole or (y.role in ("revenue", "assets") and x.section != "earnings per share")
        ]
        self.y = rng.choice(wholes if wholes and rng.random() < 0.6 else others or [x])

    def _moved(self, period: Period) -> Period:
        return period._replace(year=period.year + self.shift) if period.year else period

    def _span(self) -> str:
        rng = self.rng
        if self.b.year - self.a.year == 1 and rng.random() < 0.3:
            return choose(STEP, rng)
        if self.b.months and rng.random() < 0.3:
            a, b = self._moved(self.a), self._moved(self.b)
            return (
                f"for {period_name(b, rng).rpartition(' ')[0].removesuffix(' of')} from {a.year} to {b.year}"
            )
        return choose(SPAN, rng)

    def _ask(
        self, pattern: str, program: str, *figures: Figure, t: Period | None = None, **words: str
    ) -> Asked:
        rng, series = self.rng, self.sheet.series
        style = rng.random()  # both periods of a question are named in one style
        text = choose(pattern, rng).replace("{span}", self._span())
        slots = {
            "x": name_of(self.x, series, rng),
            "y": name_of(self.y, series, rng),
            "t": period_phrase(self._moved(t or self.t), rng),
            "a": period_name(self._moved(self.a), random.Random(style)),
            "b": period_name(self._moved(self.b), random.Random(style)),
        }
        question = " ".join(text.format_map(slots | words).split()) + "?"
        return Asked(question, program.format(*(figure.literal for figure in figures)), figures)

    def _over_time(self) -> Iterator[tuple[float, str, str, Sequence[Figure]]]:
        old, new = self.x.figures[self.a], self.x.figures[self.b]
        yield 2, "change", "subtract({0}, {1})", (new, old)
        if _value(new) > _value(old) > 0:
            yield 1.5, "rise", "subtract({0}, {1})", (new, old)
        elif _value(old) > _value(new) > 0:
            yield 1.5, "fall", "subtract({0}, {1})", (old, new)
        yield 3, "growth", _GROWTH, (new, old)
        yield 0.2, "multiple", "divide({0}, {1})", (new, old)
        yield 0.3, "rose", "greater({0}, {1})", (new, old)
        yield 0.5, "higher", "greater({0}, {1})", (new, old)
        yield 0.4, "lower", "greater({0}, {1})", (old, new)
        for kind in ("sum", "average"):
            yield 0.9, kind, "", ()
        if self._is_whole_row(self.years):
            yield from ((0.3, kind, "", ()) for kind in ("max", "min"))

    def _across_lines(self) -> Iterator[tuple[float, str, str, Sequence[Figure]]]:
        pair = (self.x.figures[self.t], self.y.figures[self.t])
        x, y = map(_value, pair)
        if 0 < x < y:
            yield 6 if self.y is self.x.whole or self.y.role else 1, "share", "divide({0}, {1})", pair
        if x > y:
            yield 1.2, "minus", "subtract({0}, {1})", pair
        yield 0.8, "ratio", "divide({0}, {1})", pair
        yield 0.8, "plus", "add({0}, {1})", pair
        yield 0.4, "exceeds", "greater({0}, {1})", pair

    def _is_whole_row(self, periods: list[Period]) -> bool:
        facts = {self.x.figures[period].fact for period in periods}
        table = self.sheet.view.table
        return len(facts) == 1 and min(facts) < table.height and len(periods) == table.width - 1

    def _aggregate(self, kind: str) -> Asked:
        rng, periods = self.rng, self.years
        if kind in ("sum", "average"):
            count = min(len(periods), rng.choice([2, 3, 3, 3, 4]))
            start = rng.randint(0, len(periods) - count)
            periods = periods[start : start + count]
        names = [period_name(self._moved(p), rng) if p.months else str(self._moved(p).year) for p in periods]
        listed = names[:: rng.choice([1, -1])]
        forms = [f"(in|for|over|across) {', '.join(listed[:-1])} and {listed[-1]}"] * 2
        forms.append(f"(from {names[0]} (to|through)|for {names[0]} -) {names[-1]}")
        if periods == self.years and not self.shift and not self.t.months and len(periods) in (2, 3):
            forms.append(
                f"(over|for|across) the (last |){('two', 'three')[len(periods) - 2]} (fiscal |)years( shown|)"
            )
        figures = [self.x.figures[period] for period in self.x.figures if period in periods]
        if kind in ("max", "min"):
            label = self.sheet.view.page.table[figures[0].fact][0].replace("{", "").replace("}", "")
            program = f"table_{kind}({label}, none)"
        else:
            program = total_of(len(figures), kind == "average")
        return self._ask(SINGLE[kind], program, *figures, ts=choose(rng.choice(forms), rng))

    def _named_ratio(self) -> Asked | None:
        roles: dict[str, Series] = {series.role: series for series in self.sheet.series}
        known = [ratio for ratio in RATIOS if ratio[2] in roles and ratio[3] in roles]
        if "gross" in roles and "revenue" in roles and "margin" not in roles["gross"].name:
            known.append(("gross margin", "divide", "gross", "revenue"))
        if not known:
            return None
        names, op, *parts = self.rng.choice(known)
        name = choose(names, self.rng)
        if self.a != self.b and self.rng.random() < 0.2:
            figures = [roles[part].figures[period] for period in (self.b, self.a) for part in parts]
            program = f"{op}({{0}}, {{1}}), {op}({{2}}, {{3}}), subtract(#0, #1)"
            return self._ask(SINGLE["named_change"], program, *figures, x=name)
        return self._ask(
            SINGLE["named"], op + "({0}, {1})", *(roles[p].figures[self.t] for p in parts), x=name
        )

    def single(self) -> Asked:
        if self.rng.random() < 0.3 and (named := self._named_ratio()):
            return named
        kinds: list[tuple[float, str, str, Sequence[Figure]]] = [
            (3, "lookup", "{0}", [self.x.figures[self.t]])
        ]
        kinds += self._over_time() if self.a != self.b else ()
        kinds += self._across_lines() if self.y is not self.x else ()
        _, kind, program, figures = self.rng.choices(kinds, [kind[0] for kind in kinds])[0]
        return self._ask(SINGLE[kind], program, *figures) if program else self._aggregate(kind)

    def conversation(self) -> list[Asked]:
        if self.y is not self.x and (self.a == self.b or self.rng.random() < 0.3):
            return self._two_lines()
        return self._two_periods() if self.a != self.b else [self.single()]

    def _two_lines(self) -> list[Asked]:
        x, y = self.x.figures[self.t], self.y.figures[self.t]
        names = [name_of(series, self.sheet.series, self.rng) for series in (self.x, self.y)]
        whole_first = self.rng.random() < 0.4
        order = [(x, names[0]), (y, names[1])][:: -1 if whole_first else 1]
        turns = [
            self._ask(pattern, "{0}", figure, x=name)
            for pattern, (figure, name) in zip((SINGLE["lookup"], FOLLOW_UP["line"]), order, strict=True)
        ]
        if not 0 < _value(x) < _value(y):
            return [*turns, self._ask(FOLLOW_UP["sum"], "add({0}, {1})", order[0][0], order[1][0])]
        ending = FOLLOW_UP["second_over_first" if whole_first else "first_over_second"]
        return [*turns, self._ask(ending, "divide({0}, {1})", x, y)]

    def _two_periods(self) -> list[Asked]:
        rng, figures = self.rng, self.x.figures
        old, new = figures[self.a], figures[self.b]
        if rng.random() < 0.3:
            kind, program = rng.choice([("change", "subtract({0}, {1})"), ("growth", _GROWTH)])
            turns = [self._ask(SINGLE[kind], program, new, old)]
            if (
                self.y is not self.x
                and {self.a, self.b} <= self.y.figures.keys()
                and (kind == "growth" or rng.random() < 0.4)
            ):
                name = name_of(self.y, self.sheet.series, rng)
                other = (self.y.figures[self.b], self.y.figures[self.a])
                return [*turns, self._ask("(and for|what about|how about|and) {x}", program, *other, x=name)]
            return [*turns, self._ask(FOLLOW_UP["growth"], _GROWTH, new, old)] if kind == "change" else turns
        first, second = (self.b, self.a) if rng.random() < 0.7 else (self.a, self.b)
        follow = "prior" if first.year - second.year == 1 and rng.random() < 0.2 else "period"
        turns = [
            self._ask(SINGLE["lookup"], "{0}", figures[first], t=first),
            self._ask(FOLLOW_UP[follow], "{0}", figures[second], t=second),
        ]
        ending = rng.random()
        if ending < 0.6:
            turns.append(self._ask(FOLLOW_UP["change"], "subtract({0}, {1})", new, old))
            return [*turns, self._ask(FOLLOW_UP["growth"], _GROWTH, new, old)]
        if ending < 0.75:
            return [*turns, self._ask(FOLLOW_UP["direct_growth"], _GROWTH, new, old)]
        summed = [figures[first], figures[second]]
        turns.append(self._ask(FOLLOW_UP["sum"], total_of(2), *summed))
        for third in [period for period in self.years if period not in (first, second)][:1]:
            summed.append(figures[third])
            turns.append(self._ask(FOLLOW_UP["including"], total_of(3), *summed, b=period_name(third, rng)))
        return [*turns, self._ask(FOLLOW_UP["average"], total_of(len(summed), True), *summed)]
