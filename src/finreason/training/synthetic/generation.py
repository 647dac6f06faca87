"""Draws generated examples, answerable and not."""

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
from finreason.training.examples import STAGES, Example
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


class QuestionGenerator:
    def __init__(self, real: Sequence[Example]) -> None:
        self.real = [example for example in real if not example.query.history]
        self.views = list(dict.fromkeys(example.query.view for example in real))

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

    def examples(self, count: int, rng: random.Random, unanswerable: float = 0.0) -> list[Example]:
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
        examples: list[Example] = []
        refusals = round(count * unanswerable)
        while len(examples) < count - refusals:
            sheet = rng.choice(rng.choice(pools + [self._grids or statements] * 4))
            talks = rng.random() < 0.17
            examples += _examples(
                sheet, Dialogue(sheet, rng).talk() if talks else [Asker(sheet, rng).single()]
            )
        for _ in range(4 * refusals):
            if len(examples) < count and (
                refusal := self._refusal(rng.choice(rng.choice(pools)), rng.choice(pools), rng)
            ):
                examples.append(refusal)
        return examples

    def transplants(self, own: Sequence[Example], count: int, rng: random.Random) -> list[Example]:
        """Up to `count` of the `own` questions, each moved to another table."""
        patterns = list(filter(None, map(pattern_of, own))) if count else []
        examples: list[Example] = []
        for _ in range(count if patterns and self._tables else 0):
            pattern = rng.choice(patterns)
            for sheet in rng.choices(self._tables, k=30):
                if asked := transplant(pattern, sheet, rng):
                    examples += _examples(sheet, [asked])
                    break
        return examples

    @staticmethod
    def reaskings(own: Sequence[Example], count: int, rng: random.Random) -> list[Example]:
        """Up to `count` different questions, each one of `own` asked about another line of its table."""
        examples: dict[Query, Example] = {}
        for example in rng.choices(own, k=10 * count) if own else ():
            if len(examples) < count and (asked := reasked(example, rng)):
                examples |= {made.query: made for made in _examples(Sheet(example.query.view, []), [asked])}
        return list(examples.values())

    def retellings(self, count: int, rng: random.Random) -> list[Example]:
        """About `count` turns, or fewer where few of the real questions have a form that can be split."""
        by_page: dict[PageView, list[Example]] = {}
        for example in self.real:
            by_page.setdefault(example.query.view, []).append(example)
        examples: list[Example] = []
        for example in rng.sample(self.real, len(self.real)):
            if len(examples) >= count:
                break
            view = example.query.view
            turns = _retold(example, (), rng)
            examples += turns
            sequel = rng.choice(by_page[view])
            if turns and sequel.program != example.program and rng.random() < 0.4:
                last = turns[-1]
                history = (
                    *last.query.history,
                    Exchange.of(last.query.question, last.program, view.page.table),
                )
                as_asked = replace(sequel, query=replace(sequel.query, history=history))
                examples += _retold(sequel, history, rng) or [as_asked]
        return examples

    def _refusal(self, sheet: Sheet, others: list[Sheet], rng: random.Random) -> Example | None:
        view, kind = sheet.view, rng.random()
        if kind < 0.25:  # a year that the page does not have
            question = Asker(sheet, rng, rng.choice([-9, -5, -4, -3, -2, -1, 1, 2, 3])).single().question
            dated = {period.year for series in sheet.series for period in series.figures}
            missing = set(years_of(split_words(question))) - dated
            return Example(Query(view, question), None) if missing and any(dated) else None
        if kind < 0.5:  # a line that the page does not have, beside its neighbours
            asked = Asker(sheet, rng).single()
            figure = rng.choice(asked.figures)
            value = abs(float(figure.literal.rstrip("%"))) / (100 if figure.literal.endswith("%") else 1)
            stating = [f for f in range(view.table.height, view.fact_count) if value in view.fact_values[f]]
            return Example(Query(view, asked.question), None, hidden=(figure.fact, *stating))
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
            return Example(Query(view, question), None) if name in question else None
        if kind < 0.8:  # a question about another sheet, in this one's years
            other = rng.choice(others)
            years = [max(p.year for series in one.series for p in series.figures) for one in (sheet, other)]
            asker = Asker(other, rng, years[0] - years[1] if all(years) else 0)
            related = any(s.name in asker.x.name or asker.x.name in s.name for s in sheet.series)
            related |= any(s.role for s in sheet.series) and any(s.role for s in other.series)
            return None if related else Example(Query(view, asker.single().question), None)
        real = rng.choice(self.real)  # a real question about another report
        same_company = real.query.view.page.id.split("/")[0] == view.page.id.split("/")[0]
        return None if same_company else Example(Query(view, real.query.question), None)


def _retold(example: Example, history: tuple[Exchange, ...], rng: random.Random) -> list[Example]:
    view, examples = example.query.view, []
    for question, program in retold(example.query.question, example.program, rng) if example.program else ():
        values = {abs(literal_value(text) or 0.0) for text in program.literals()}
        facts = tuple(fact for fact in example.facts if values & view.fact_values[fact]) or example.facts
        examples.append(Example(Query(view, question, history), program, facts, example.stage))
        history += (Exchange.of(question, program, view.page.table),)
    return examples


def _examples(sheet: Sheet, turns: list[Asked]) -> list[Example]:
    examples = []
    history: tuple[Exchange, ...] = ()
    for asked in turns:
        try:
            program = parse(asked.program)
            execute(program, sheet.view.page.table, allow_bare=True)
        except ProgramError:
            break
        facts = tuple(sorted({figure.fact for figure in asked.figures}))
        stage = min(len(program.steps) // 2, len(STAGES) - 1)
        examples.append(Example(Query(sheet.view, asked.question, history), program, facts, stage))
        history += (Exchange.of(asked.question, program, sheet.view.page.table),)
    return examples
