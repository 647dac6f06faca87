"""Draws generated lessons, answerable and not."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from finreason.errors import ProgramError
from finreason.features.page_view import PageView
from finreason.features.query import Exchange, Query
from finreason.features.words import STOPWORDS, split_words, years_of
from finreason.numeric import literal_value
from finreason.program import execute, parse
from finreason.training.examples import STAGES, Lesson
from finreason.training.synthetic.dialogue import Dialogue
from finreason.training.synthetic.formulas import Asked
from finreason.training.synthetic.questions import Asker
from finreason.training.synthetic.reasking import reasked
from finreason.training.synthetic.retelling import retold
from finreason.training.synthetic.sentences import text_sheet
from finreason.training.synthetic.sheets import Sheet, grid_sheet, table_sheet
from finreason.training.synthetic.statements import invent
from finreason.training.synthetic.transplant import pattern_of, transplant

_QUESTIONS_PER_STATEMENT = 12
_PARTS = [
    "products",
    "services",
    "americas",
    "europe",
    "asia pacific",
    "licensing",
    "subscriptions",
    "domestic",
]


class Tutor:
    def __init__(self, real: Sequence[Lesson]) -> None:
        self.real = [lesson for lesson in real if not lesson.query.history]
        self.views = list(dict.fromkeys(lesson.query.view for lesson in real))

    @staticmethod
    def wording() -> Iterator[str]:
        """A spread of the generated language, for the vocabulary."""
        rng = random.Random(0)
        for _ in range(100):
            sheet = invent(rng, _PARTS, ())
            yield from (*sheet.view.page.table[0], *(series.name for series in sheet.series))
            for _ in range(5):
                yield from (
                    asked.question for asked in (Asker(sheet, rng).single(), *Dialogue(sheet, rng).talk())
                )

    @cached_property
    def _tables(self) -> list[Sheet]:
        return list(filter(None, map(table_sheet, self.views)))

    @cached_property
    def _texts(self) -> list[Sheet]:
        tables = {sheet.view: sheet for sheet in self._tables}
        return list(filter(None, (text_sheet(view, tables.get(view)) for view in self.views)))

    @cached_property
    def _grids(self) -> list[Sheet]:
        """Of the tables that are more than lines over years."""
        sheets = (grid_sheet(view, transposed) for view in self.views for transposed in (False, True))
        return [
            sheet
            for sheet in filter(None, sheets)
            if len(sheet.series) > 1 and not all(map(years_of, sheet.view.table.headers[1:]))
        ]

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        """The lines of all tables, by each telling word in their names."""
        names: dict[str, list[str]] = {}
        for name in dict.fromkeys(series.name for sheet in self._tables for series in sheet.series):
            for word in name.split() if 2 <= len(name.split()) <= 5 else ():
                if word not in STOPWORDS and word not in ("total", "net", "other"):
                    names.setdefault(word, []).append(name)
        return names

    def lessons(self, count: int, rng: random.Random, unanswerable: float = 0.0) -> list[Lesson]:
        if not count or not self.views:
            return []
        names = [
            s.name for sheet in self._tables for s in sheet.series if s.whole and len(s.name.split()) < 4
        ]
        parts = names + _PARTS * (len(names) // 30 + 1)
        statements = [
            invent(rng, parts, rng.choice(self.views).page.post_text[: rng.choice([0, 0, 2, 4])])
            for _ in range(count // (4 * _QUESTIONS_PER_STATEMENT) + 1)
        ]
        pools = [statements] * 5 + [self._tables or statements] * 7 + [self._texts or statements] * 6
        lessons: list[Lesson] = []
        refusals = round(count * unanswerable)
        while len(lessons) < count - refusals:
            sheet = rng.choice(rng.choice(pools + [self._grids or statements] * 4))
            talks = rng.random() < 0.17
            lessons += _lessons(sheet, Dialogue(sheet, rng).talk() if talks else [Asker(sheet, rng).single()])
        for _ in range(4 * refusals):
            if len(lessons) < count and (
                refusal := self._refusal(rng.choice(rng.choice(pools)), rng.choice(pools), rng)
            ):
                lessons.append(refusal)
        return lessons

    def transplants(self, own: Sequence[Lesson], count: int, rng: random.Random) -> list[Lesson]:
        """Up to `count` of the `own` questions, each moved to another table."""
        patterns = list(filter(None, map(pattern_of, own))) if count else []
        lessons: list[Lesson] = []
        for _ in range(count if patterns and self._tables else 0):
            pattern = rng.choice(patterns)
            for sheet in rng.choices(self._tables, k=30):
                if asked := transplant(pattern, sheet, rng):
                    lessons += _lessons(sheet, [asked])
                    break
        return lessons

    @staticmethod
    def reaskings(own: Sequence[Lesson], count: int, rng: random.Random) -> list[Lesson]:
        """Up to `count` different questions, each one of `own` asked about another line of its table."""
        lessons: dict[Query, Lesson] = {}
        for lesson in rng.choices(own, k=10 * count) if own else ():
            if len(lessons) < count and (asked := reasked(lesson, rng)):
                lessons |= {made.query: made for made in _lessons(Sheet(lesson.query.view, []), [asked])}
        return list(lessons.values())

    def retellings(self, count: int, rng: random.Random) -> list[Lesson]:
        """About `count` turns, or fewer where few of the real questions have a form that can be split."""
        by_page: dict[PageView, list[Lesson]] = {}
        for lesson in self.real:
            by_page.setdefault(lesson.query.view, []).append(lesson)
        lessons: list[Lesson] = []
        for lesson in rng.sample(self.real, len(self.real)):
            if len(lessons) >= count:
                break
            view = lesson.query.view
            turns = _retold(lesson, (), rng)
            lessons += turns
            sequel = rng.choice(by_page[view])
            if turns and sequel.program != lesson.program and rng.random() < 0.4:
                last = turns[-1]
                history = (*last.query.history, Exchange.of(last.query.question, last.program, view))
                as_asked = replace(sequel, query=replace(sequel.query, history=history))
                lessons += _retold(sequel, history, rng) or [as_asked]
        return lessons

    def _refusal(self, sheet: Sheet, others: list[Sheet], rng: random.Random) -> Lesson | None:
        view, kind = sheet.view, rng.random()
        if kind < 0.25:  # a year that the page does not have
            question = Asker(sheet, rng, rng.choice([-9, -5, -4, -3, -2, -1, 1, 2, 3])).single().question
            dated = {period.year for series in sheet.series for period in series.figures}
            missing = set(years_of(split_words(question))) - dated
            return Lesson(Query(view, question), None) if missing and any(dated) else None
        if kind < 0.5:  # a line that the page does not have, beside its neighbours
            asked = Asker(sheet, rng).single()
            figure = rng.choice(asked.figures)
            value = abs(float(figure.literal.rstrip("%"))) / (100 if figure.literal.endswith("%") else 1)
            stating = [f for f in range(view.table.height, view.fact_count) if value in view.fact_values[f]]
            return Lesson(Query(view, asked.question), None, hidden=(figure.fact, *stating))
        if kind < 0.7:  # another report's line, which shares a word with one of this page's
            asker = Asker(sheet, rng)
            known = {
                word.key
                for words in (*view.table.labels, *view.table.headers, *view.table.sections, *view.sentences)
                for word in words
            }
            word = rng.choice(asker.x.name.split())
            name = rng.choice(self._names.get(word) or [""])
            if sum(one.key not in known for one in split_words(name) if one.key) < 1 + (
                len(name.split()) > 3
            ):
                return None
            asker.x = replace(asker.x, name=name, role="", section="")
            question = asker.single().question
            return Lesson(Query(view, question), None) if name in question else None
        if kind < 0.8:  # a question about another sheet, in this one's years
            other = rng.choice(others)
            years = [max(p.year for series in one.series for p in series.figures) for one in (sheet, other)]
            asker = Asker(other, rng, years[0] - years[1] if all(years) else 0)
            related = any(s.name in asker.x.name or asker.x.name in s.name for s in sheet.series)
            related |= any(s.role for s in sheet.series) and any(s.role for s in other.series)
            return None if related else Lesson(Query(view, asker.single().question), None)
        real = rng.choice(self.real)  # a real question about another report
        same_company = real.query.view.page.id.split("/")[0] == view.page.id.split("/")[0]
        return None if same_company else Lesson(Query(view, real.query.question), None)


def _retold(lesson: Lesson, history: tuple[Exchange, ...], rng: random.Random) -> list[Lesson]:
    view, lessons = lesson.query.view, []
    for question, program in retold(lesson.query.question, lesson.program, rng) if lesson.program else ():
        values = {abs(literal_value(text) or 0.0) for text in program.literals()}
        facts = tuple(fact for fact in lesson.facts if values & view.fact_values[fact]) or lesson.facts
        lessons.append(Lesson(Query(view, question, history), program, facts, lesson.stage))
        history += (Exchange.of(question, program, view),)
    return lessons


def _lessons(sheet: Sheet, turns: list[Asked]) -> list[Lesson]:
    lessons = []
    history: tuple[Exchange, ...] = ()
    for asked in turns:
        try:
            program = parse(asked.program)
            execute(program, sheet.view.page.table, allow_bare=True)
        except ProgramError:
            break
        facts = tuple(sorted({figure.fact for figure in asked.figures}))
        stage = min(len(program.steps) // 2, len(STAGES) - 1)
        lessons.append(Lesson(Query(sheet.view, asked.question, history), program, facts, stage))
        history += (Exchange.of(asked.question, program, sheet.view),)
    return lessons
