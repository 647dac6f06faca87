"""The facts that a labelled program draws on, for labels that do not name them."""

import contextlib
import itertools
import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

from finreason.datasets.benchmarks.finqa_text import repaired
from finreason.datasets.records import Record
from finreason.documents.page import Page
from finreason.errors import ProgramError
from finreason.numeric import find_numbers, literal_value
from finreason.program import Program, parse
from finreason.program.execute import find_row

_WORD = re.compile(r"[a-z]{3,}|\b(?:19|20)\d\d\b")
_FILLER = frozenset(
    ("the", "what", "was", "and", "for", "are", "were", "that", "from", "how", "much", "this", "with")
)

# A choice of facts scores their mean match with the question, less these costs.
_EACH_FACT = 0.5
_SENTENCE = 0.4  # text often repeats a figure that the table holds
_LABEL = 0.5  # the number stands in a header or a row's label, not in a cell
_PLACES_KEPT = 4
_CHOICES_TRIED = 256


@dataclass(frozen=True)
class _Index:
    places: dict[float, dict[str, float]]  # magnitude -> fact -> cost of finding it there
    words: dict[str, frozenset[str]]
    rarity: dict[str, float]


def with_evidence(record: Record) -> Record:
    """The record with evidence for each labelled turn. Evidence that the label names is kept."""
    turns = []
    for index, turn in enumerate(record.turns):
        if turn.program and not turn.evidence:
            asked = [earlier.question for earlier in record.turns[: index + 1]]
            with contextlib.suppress(ProgramError):  # validation reports it
                turn = replace(turn, evidence=derive_evidence(record.page, asked, parse(turn.program)))
        turns.append(turn)
    return replace(record, turns=tuple(turns))


def derive_evidence(page: Page, questions: list[str], program: Program) -> tuple[str, ...]:
    """Where an operand stands in several facts, prefer few facts in all, and those like the question."""
    index = _index(page)
    weights = {word: 0.5 for question in questions[:-1] for word in content_words(question)}
    weights |= dict.fromkeys(content_words(questions[-1]), 1.0)
    weights = {word: weight * index.rarity.get(word, 0) for word, weight in weights.items()}
    total = math.fsum(weights.values()) or 1.0

    def match(fact: str) -> float:
        return math.fsum(weights.get(word, 0) for word in index.words[fact]) / total

    rows = [find_row(page.table, label) for label in program.rows()]
    options = [[(f"table_{row}", 0.0)] for row in rows if row is not None]
    for operand in dict.fromkeys(program.literals() or ([] if options else _constants(program))):
        places = index.places.get(magnitude(operand), {})
        scored = sorted(((fact, match(fact) - cost) for fact, cost in places.items()), key=lambda p: -p[1])
        if scored:
            options.append(scored[:_PLACES_KEPT])
    if not options:
        return ()

    def worth(choice: tuple[tuple[str, float], ...]) -> float:
        return sum(score for _, score in choice) / len(choice) - _EACH_FACT * len(dict(choice))

    best = max(itertools.islice(itertools.product(*options), _CHOICES_TRIED), key=worth)
    return tuple(dict(best))


def missing_operands(page: Page, questions: list[str], program: Program) -> list[str]:
    """The program's numbers that stand neither on the page nor in a question, with any sign."""
    asked = {magnitude(number.text) for question in questions for number in find_numbers(question)}
    asked.add(0.0)  # an empty cell, or a dash
    places = _index(page).places
    return [
        text for text in program.literals() if magnitude(text) not in places and magnitude(text) not in asked
    ]


def magnitude(literal: str) -> float:
    """Labels drop signs and percent signs freely, so `-5%`, `5` and `5.0` are one number here."""
    return abs(literal_value(literal.rstrip("%")) or 0.0)


def _constants(program: Program) -> list[str]:
    """Small figures of a page are often labelled as constants: `divide(const_3, const_4)`."""
    return [text for step in program.steps for text in step.operands if text.startswith("const_")]


def content_words(text: str) -> frozenset[str]:
    return frozenset(word.rstrip("s")[:6] for word in _WORD.findall(text.lower()) if word not in _FILLER)


@lru_cache(maxsize=64)
def _index(page: Page) -> _Index:
    places: dict[float, dict[str, float]] = defaultdict(dict)
    words = {}

    def note(fact: str, text: str, cost: float) -> None:
        for number in find_numbers(text):
            sizes = {magnitude(number.text): cost}
            sizes.setdefault(round(abs(number.value), 9), cost + _LABEL)  # 0.05 for 5%
            for size, price in sizes.items():
                places[size][fact] = min(price, places[size].get(fact, price))

    header = content_words(" ".join(page.table[0])) if page.table else frozenset()
    for number, row in enumerate(page.table):
        words[fact := f"table_{number}"] = header | content_words(" ".join(row))
        for column, cell in enumerate(row):
            note(fact, cell, 0.0 if number and column else _LABEL)
    for number, sentence in enumerate(map(repaired, page.sentences)):
        words[fact := f"text_{number}"] = content_words(sentence)
        note(fact, sentence, _SENTENCE)
    counts = Counter(word for found in words.values() for word in found)
    return _Index(dict(places), words, {word: math.log(1 + len(words) / n) for word, n in counts.items()})
