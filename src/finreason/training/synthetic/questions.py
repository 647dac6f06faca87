"""Single questions about one sheet, each with its program."""

import random
from collections.abc import Iterator

from finreason.training.synthetic.formulas import (
    Asked,
    Formula,
    Operation,
    asked,
    growth,
    mean,
    minus,
    over,
    rescaled,
    total,
)
from finreason.training.synthetic.sheets import Figure, Period, Series, Sheet
from finreason.training.synthetic.wording import (
    RATIOS,
    SINGLE,
    SPAN,
    STEP,
    UNITS,
    choose,
    name_of,
    period_name,
    period_phrase,
)

Kinds = Iterator[tuple[float, str, Formula]]  # how often, a key of SINGLE, and the calculation
_AMOUNTS = ("lookup", "change", "plus", "minus", "three")  # their result has its operands' unit


def _comparable(x: Figure, y: Figure) -> bool:
    same_kind = x.literal.endswith("%") == y.literal.endswith("%")
    return same_kind and (x.scale == y.scale or (min(x.scale, y.scale) > 0 and abs(x.scale - y.scale) == 3))


class Asker:
    """Draws a line, other lines and periods, then asks about them. `shift` moves every year asked."""

    def __init__(self, sheet: Sheet, rng: random.Random, shift: int = 0) -> None:
        self.sheet, self.rng, self.shift = sheet, rng, shift
        self.x = x = rng.choice(sheet.series)
        self.t = t = rng.choice(list(x.figures))
        self.years = sorted(p for p in x.figures if p.year and p.months == t.months)
        self.a, self.b = sorted(rng.sample(self.years, 2)) if len(self.years) > 1 else (t, t)
        others = [
            other
            for other in (*sheet.series, *sheet.beside)
            if other.name != x.name or other.section != x.section
            if t in other.figures and _comparable(x.figures[t], other.figures[t])
        ]
        wholes = [
            y
            for y in others
            if y is x.whole
            or (y.role in ("revenue", "assets") and x.section != "earnings per share")
            or (sheet.beside and y.name.startswith("total"))
        ]
        self.y = rng.choice(wholes if wholes and rng.random() < 0.6 else others or [x])
        parts = [z for z in others if z is not self.y and z.whole is x.whole and z in sheet.series]
        self.z = rng.choice([z for z in parts if z.figures[t].scale == x.figures[t].scale] or [x])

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

    def say(self, pattern: str, **words: str) -> str:
        rng, series = self.rng, [*self.sheet.series, *self.sheet.beside]
        style = rng.random()  # both periods of a question are named in one style
        text = choose(pattern, rng).replace("{span}", self._span())
        lines = {"x": self.x, "y": self.y, "z": self.z}
        slots = {
            slot: name_of(line, series, rng) for slot, line in lines.items() if f"{{{slot}}}" in text
        } | {
            "t": period_phrase(self._moved(self.t), rng),
            "a": period_name(self._moved(self.a), random.Random(style)),
            "b": period_name(self._moved(self.b), random.Random(style)),
        }
        return " ".join(text.format_map(slots | words).split()).lstrip(", ") + "?"

    def _over_time(self) -> Kinds:
        old, new = self.x.figures[self.a], self.x.figures[self.b]
        if old.scale != new.scale:
            return
        yield 2, "change", minus(new, old)
        if new.value > old.value > 0:
            yield 1.5, "rise", minus(new, old)
        elif old.value > new.value > 0:
            yield 1.5, "fall", minus(old, new)
        yield 3, "growth", growth(new, old)
        yield 0.6, "multiple", over(new, old)
        yield 0.4, "older_multiple", over(old, new)
        yield 0.3, "rose", Operation("greater", new, old)
        yield 0.5, "higher", Operation("greater", new, old)
        yield 0.4, "lower", Operation("greater", old, new)
        yield 0.15, "projected", Operation("multiply", over(new, old), new)
        yield from ((1.1, kind, "") for kind in ("sum", "average"))
        if self._is_whole_row(self.years):
            yield from ((0.3, kind, "") for kind in ("max", "min"))
        if self.has_span(self.y):
            y_old, y_new = self.y.figures[self.a], self.y.figures[self.b]
            if self.y is self.x.whole:
                yield 0.7, "share_change", minus(over(new, y_new), over(old, y_old))
                yield 0.4, "change_share", over(minus(new, old), minus(y_new, y_old))
            else:
                indexed = 6 if old.value == y_old.value else 1  # as in a chart of share prices
                yield 0.3 * indexed, "growth_gap", minus(growth(new, old), growth(y_new, y_old))
                yield 0.15 * indexed, "change_gap", minus(minus(new, old), minus(y_new, y_old))

    def has_span(self, line: Series) -> bool:
        """Whether it is another line, with both periods in the first one's unit."""
        own = self.x.figures[self.a].scale
        periods = (self.a, self.b)
        return line is not self.x and all(p in line.figures and line.figures[p].scale == own for p in periods)

    def pair(self) -> tuple[Formula, Formula]:
        """The two lines' figures, in the smaller of their units."""
        x, y = self.x.figures[self.t], self.y.figures[self.t]
        unit = min(x.scale, y.scale)
        return rescaled(x, x.scale, unit), rescaled(y, y.scale, unit)

    def is_part(self) -> bool:
        x, y = (line.figures[self.t] for line in (self.x, self.y))
        return 0 < x.value * 10.0**x.scale < y.value * 10.0**y.scale

    def _across_lines(self) -> Kinds:
        (x, y), whole = self.pair(), self.y is self.x.whole
        if self.is_part():
            yield 6 if whole or self.y.role or self.sheet.beside else 1.5, "share", over(x, y)
            yield 1 if whole else 0.2, "without", minus(y, x)
        elif self.x.figures[self.t].value > 0:
            yield 1.2, "minus", minus(x, y)
        yield 1.5, "ratio", over(x, y)
        yield 0.6, "exceeds", Operation("greater", x, y)
        if not whole:
            yield 1, "plus", total([x, y])
            yield 0.3, "midpoint", mean([x, y])
        if self.z is not self.x and isinstance(x, Figure):
            z = self.z.figures[self.t]
            if whole:
                yield 1, "joint_share", over(total([x, z]), y)
            elif self.y.whole is self.x.whole:
                yield 0.4, "three", total([x, y, z])

    def _is_whole_row(self, periods: list[Period]) -> bool:
        facts = {self.x.figures[period].fact for period in periods}
        table = self.sheet.view.table
        return len(facts) == 1 and min(facts) < table.height and len(periods) == table.width - 1

    def _aggregate(self, kind: str) -> Asked:
        rng, periods = self.rng, self.years
        if kind in ("sum", "average"):
            count = min(len(periods), rng.choice([2, 3, 3, 3, 4, 5]))
            start = rng.randint(0, len(periods) - count)
            periods = periods[start : start + count]
        names = [period_name(self._moved(p), rng) if p.months else str(self._moved(p).year) for p in periods]
        listed = names[:: rng.choice([1, -1])]
        forms = [f"(in|for|over|across) {', '.join(listed[:-1])} and {listed[-1]}"] * 2
        forms += [f"(from {names[0]} (to|to|through)|for (the years |){names[0]} -) {names[-1]}"] * 2
        if periods == self.years and not self.shift and not self.t.months and len(periods) in (2, 3):
            forms.append(
                f"(over|for|across) the (last |){('two', 'three')[len(periods) - 2]} (fiscal |)years( shown|)"
            )
        figures = [self.x.figures[period] for period in self.x.figures if period in periods]
        question = self.say(SINGLE[kind], ts=choose(rng.choice(forms), rng))
        if kind in ("max", "min"):
            label = self.sheet.view.page.table[figures[0].fact][0]
            return asked(question, Operation(f"table_{kind}", label, "none"), *figures)
        return asked(question, (mean if kind == "average" else total)(figures))

    def _named_ratio(self) -> Asked | None:
        roles: dict[str, Series] = {series.role: series for series in self.sheet.series}
        known = [ratio for ratio in RATIOS if ratio[2] in roles and ratio[3] in roles]
        if "gross" in roles and "revenue" in roles and "margin" not in roles["gross"].name:
            known.append(("gross margin", "divide", "gross", "revenue"))
        if not known:
            return None
        names, op, left, right = self.rng.choice(known)
        name = choose(names, self.rng)

        def ratio(period: Period) -> Formula:
            return Operation(op, roles[left].figures[period], roles[right].figures[period])

        if self.a != self.b and self.rng.random() < 0.2:
            return asked(self.say(SINGLE["named_change"], x=name), minus(ratio(self.b), ratio(self.a)))
        return asked(self.say(SINGLE["named"], x=name), ratio(self.t))

    def _in_units(self, question: str, formula: Formula) -> Asked:
        """Asks for the unit that the figures are in, or for the next one."""
        scales = {figure.scale for figure in asked(question, formula).figures}
        scale = min(scales)
        wanted = scale + self.rng.choice([0, 0, 0, 3, -3])
        if len(scales) > 1 or scale <= 0 or wanted not in UNITS:
            return asked(question, formula)
        ending = choose("(,|,|) in ", self.rng) + UNITS[wanted]
        return asked(f"{question[:-1]}{ending}?", rescaled(formula, scale, wanted))

    def single(self) -> Asked:
        if self.rng.random() < 0.3 and (named := self._named_ratio()):
            return named
        kinds: list[tuple[float, str, Formula]] = [(3, "lookup", self.x.figures[self.t])]
        kinds += self._over_time() if self.a != self.b else ()
        kinds += self._across_lines() if self.y is not self.x else ()
        _, kind, formula = self.rng.choices(kinds, [kind[0] for kind in kinds])[0]
        if not formula:
            return self._aggregate(kind)
        question = self.say(SINGLE[kind], next=str(self._moved(self.b).year * 2 - self._moved(self.a).year))
        if kind in _AMOUNTS and self.rng.random() < 0.3:
            return self._in_units(question, formula)
        return asked(question, formula)
