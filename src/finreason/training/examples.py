"""An example is one labelled query. Every objective starts from examples."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from finreason.datasets import written
from finreason.datasets.records import STAGES, Record
from finreason.documents.page import Page
from finreason.errors import ProgramError
from finreason.features.page_view import PageView
from finreason.features.query import Exchange, Query
from finreason.features.vocabulary import Vocabulary
from finreason.features.words import Word, split_words
from finreason.program import Program, Result, execute, parse


@dataclass(frozen=True)
class Example:
    query: Query
    program: Program | None  # None: the page cannot answer the question
    facts: tuple[int, ...] = ()  # that the program draws on
    stage: int = 0  # index into STAGES
    hidden: tuple[int, ...] = ()  # facts that are withheld, to make the question unanswerable


def examples_of(records: Iterable[Record]) -> list[Example]:
    """One for each labelled turn, with the labelled turns before it as its history."""
    views: dict[Page, PageView] = {}
    examples = []
    for record in records:
        view = views.get(record.page) or views.setdefault(record.page, PageView(record.page))
        history: tuple[Exchange, ...] = ()
        for turn in record.turns:
            try:
                program = parse(turn.program or "")
            except ProgramError:
                program = None
            if program:
                stage = STAGES.index(record.stage or STAGES[0])
                examples.append(
                    Example(
                        Query(view, turn.question, history), program, view.find_facts(turn.evidence), stage
                    )
                )
            history += (Exchange.of(turn.question, program, view.page.table),)
    return examples


def with_written(records: Sequence[Record], count: int | None, seed: int) -> Sequence[Record]:
    """All that people labelled, and a draw of `count` of the written ones. None takes them all."""
    places = [i for i, record in enumerate(records) if record.source == written.SOURCE and not record.own]
    if count is None or count >= len(places):
        return records
    left_out = set(random.Random(seed).sample(places, len(places) - count))
    return [record for i, record in enumerate(records) if i not in left_out]


def result_of(program: Program | None, example: Example) -> Result | None:
    try:
        return execute(program, example.query.view.page.table, allow_bare=True) if program else None
    except ProgramError:
        return None


def fit_vocabulary(records: Sequence[Record], more: Iterable[str] = ()) -> Vocabulary:
    def texts() -> Iterator[list[Word]]:
        yield from map(split_words, more)
        yield from (split_words(turn.question) for record in records for turn in record.turns)
        for page in dict.fromkeys(record.page for record in records):
            cells = [
                *(page.table[0] if page.table else ()),
                *(cell for row in page.table[1:] for cell in row[:1]),
            ]
            yield from map(split_words, (*cells, *page.sentences))

    return Vocabulary.fit(texts())
