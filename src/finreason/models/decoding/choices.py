"""The operands that a generator is offered for one query, and the program that its picks spell."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from finreason.config import require
from finreason.features.history import conversation_items
from finreason.features.inputs import Inputs, featurize
from finreason.features.items import Item, Kind
from finreason.features.page_view import Group
from finreason.features.query import Query
from finreason.features.vocabulary import Vocabulary
from finreason.models.retrieval import best_first
from finreason.numeric import cell_value, literal_value
from finreason.program.grammar import FIRST_OPERAND, Prefix

CONSTANTS = tuple(f"const_{n}" for n in (*range(1, 11), 100, 1000, 10_000, 100_000, 10**6, 10**9, "m1"))
FIRST_ITEM = FIRST_OPERAND + len(CONSTANTS)
AS_WRITTEN, UNSIGNED, NO_PERCENT, WHOLE_ROW = FORMS = range(4)


@dataclass(frozen=True)
class Reading:
    """How much of a page the generator reads, best facts first."""

    sentences: int = 5
    rows: int = 20
    facts: int | None = None  # a limit on both together; APOLLO reads 3

    def __post_init__(self) -> None:
        require(self.sentences >= 0 and self.rows >= 0, "sentences and rows cannot be negative")


class Option(NamedTuple):
    text: str  # as a program writes it: a number, a constant or a row's label
    values: tuple[float, ...]  # one, or a row's
    item: int = -1
    form: int = AS_WRITTEN


_CONSTANT_OPTIONS = [Option(name, (literal_value(name) or 0.0,)) for name in CONSTANTS]


@dataclass
class Choices:
    query: Query
    items: list[Item]
    options: list[Option]  # option i is action FIRST_OPERAND + i
    inputs: Inputs
    table: np.ndarray  # [options, 3] item, form, value

    def option(self, action: int) -> Option:
        return self.options[action - FIRST_OPERAND]

    def advance(self, prefix: Prefix, action: int) -> Prefix:
        return prefix.advance(action, self.option(action).values if action >= FIRST_OPERAND else ())


def _numeric(query: Query, facts: Iterable[int]) -> list[int]:
    view = query.view
    return [fact for fact in facts if view.fact_values[fact] or 0 < fact < view.table.height]


def reads_all(query: Query, reading: Reading) -> bool:
    """Whether the page is so small that no ranking of its facts would change what is read."""
    facts = _numeric(query, range(query.view.fact_count))
    return select_facts(query, np.zeros(query.view.fact_count), reading) == facts


def select_facts(
    query: Query, scores: np.ndarray, reading: Reading, required: Iterable[int] = ()
) -> list[int]:
    """The best facts that hold a number, in the page's order. Training may require the gold ones."""
    view = query.view
    first = list(dict.fromkeys(required))
    ranked = first + [f for f in best_first(scores) if f not in first]
    ranked = _numeric(query, ranked)
    if reading.facts is not None:
        ranked = ranked[: max(reading.facts, len(first))]
    rows = [f for f in ranked if f < view.table.height][: reading.rows]
    return sorted(rows + [f for f in ranked if f >= view.table.height][: reading.sentences])


def offer(query: Query, facts: list[int], vocabulary: Vocabulary, keep_text: bool = False) -> Choices:
    view = query.view
    groups = [*map(view.operands, facts), conversation_items(query)]
    if not any(group.items for group in groups):
        groups.append(Group([Item(Kind.ASKED)]))  # the encoder needs something to read
    items = [item for group in groups for item in group.items]
    options = list(_CONSTANT_OPTIONS)
    for index, item in enumerate(items):
        if item.kind == Kind.ROW:
            label, *cells = view.page.table[item.row] or ("",)
            values = [value for cell in cells if (value := cell_value(cell)) is not None]
            if len(values) == len(cells) > 0:
                options.append(Option(label.strip(), tuple(values), index, WHOLE_ROW))
        elif item.literal or item.kind == Kind.RESULT:
            options.append(Option(item.literal, (item.value,), index))
            if item.literal.startswith("-"):
                options.append(Option(item.literal[1:], (-item.value,), index, UNSIGNED))
            if item.literal.endswith("%"):
                options.append(Option(item.literal[:-1], (float(item.literal[:-1]),), index, NO_PERCENT))
    table = np.array([(option.item, option.form, option.values[0]) for option in options])
    inputs = featurize(query, groups, vocabulary, keep_text)
    return Choices(query, items, options, inputs, table.clip(-1e18, 1e18).astype(np.float32))
