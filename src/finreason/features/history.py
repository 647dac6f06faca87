"""How the earlier turns of a conversation bear on each item."""

import numpy as np

from finreason.features.items import Item, Kind, Link, link, number_traits
from finreason.features.page_view import Group
from finreason.features.query import MAX_AGE, Query
from finreason.numeric import literal_value
from finreason.program import OPERATORS
from finreason.program.grammar import ACTION_OF

_AGES = 4  # the fourth stands for all older turns
_ROLE_NAMES = ("answer", "left", "right", "operand", "same_row", "same_column", "same_year")
_ROLES = len(_ROLE_NAMES)
HISTORY_FEATURES = (
    *(f"{role}_{age + 1}_turns_ago" for age in range(_AGES) for role in _ROLE_NAMES),
    *(f"result_{age + 1}_turns_ago" for age in range(MAX_AGE)),
    *(f"result_of_{name}" for name in OPERATORS),
    "follow_up",
)


def conversation_items(query: Query) -> Group:
    """The numbers in the questions, and the results of earlier calculations (`position` is the age)."""
    items = []
    words, ages = query.aged_words
    seen = set()
    for word, age in zip(words, ages, strict=True):
        if (
            word.literal
            and word.literal not in seen
            and word.form != "<day>"
            and not (age and word.form == "<year>")
        ):
            seen.add(word.literal)
            traits = number_traits(word.literal, word.value)
            items.append(Item(Kind.ASKED, traits, link({}, [word], Link.VALUE), word.literal, word.value))
    for age, exchange in enumerate(query.recent, 1):
        if exchange.program and exchange.program.steps and isinstance(exchange.result, float):
            keys = link({}, exchange.words, Link.LABEL, Link.PAIR, True)
            traits = number_traits("", exchange.result)
            items.append(Item(Kind.RESULT, traits, keys, value=exchange.result, position=age))
    return Group(items)


def history_features(query: Query, items: list[Item], links: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """Items are matched to earlier operands by value. Also sets `Link.OWN` in `links`."""
    features = np.zeros((len(items), len(HISTORY_FEATURES)), np.float16)
    if not query.recent:
        return features
    view = query.view
    values = [
        view.fact_values[view.fact_of(item)] if item.kind in (Kind.ROW, Kind.SENTENCE) else {abs(item.value)}
        for item in items
    ]
    places = np.array([(item.row, item.column, item.year or -1) for item in items])
    features[:, -1] = 1
    for age, exchange in enumerate(query.recent, 1):
        if not (program := exchange.program):
            continue
        roles = [
            _values([program.bare or ""]),
            _values([step.left for step in program.steps]),
            _values([step.right for step in program.steps]),
        ]
        held = np.array([[not own.isdisjoint(role) for role in roles] for own in values])
        labels = program.rows()
        named = [item.row >= 0 and "".join(view.page.table[item.row][:1]) in labels for item in items]
        used = np.logical_or(held.any(axis=1), named)
        alike = (places[:, None] == places[used][None]).any(axis=1) & (places >= 0)
        start = (min(age, _AGES) - 1) * _ROLES
        block = features[:, start : start + _ROLES]
        np.maximum(block, np.column_stack([held, used, alike]), out=block)
        answered = held[:, 0].copy()
        for i, item in enumerate(items):
            if item.kind == Kind.RESULT and item.position == age:
                answered[i] = True
                features[i, start] = features[i, _AGES * _ROLES + age - 1] = 1
                features[i, _AGES * _ROLES + MAX_AGE + ACTION_OF[program.steps[-1].op]] = 1
        links[np.ix_(answered, ages == age)] |= np.uint16(Link.OWN)
    return features


def _values(operands: list[str]) -> set[float]:
    return {abs(value) for text in operands if (value := literal_value(text)) is not None}
