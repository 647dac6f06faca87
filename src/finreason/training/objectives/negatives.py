"""APOLLO's four ways of drawing the facts that a retriever learns to rank low."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from finreason.features.words import split_words
from finreason.training.examples import Example

Negatives = Literal["all", "random", "bm25", "self_mined", "number_aware"]


def bm25(question: str, texts: Sequence[str], k1: float = 1.5, b: float = 0.75) -> list[float]:
    """Okapi BM25, with the page's facts as the collection."""
    documents = [Counter(word.key for word in split_words(text) if word.key) for text in texts]
    mean = sum(document.total() for document in documents) / len(documents) or 1
    scores = [0.0] * len(documents)
    for key in dict.fromkeys(word.key for word in split_words(question)):
        holders = [i for i, document in enumerate(documents) if key in document]
        rarity = math.log(1 + (len(documents) - len(holders) + 0.5) / (len(holders) + 0.5))
        for i in holders:
            count = documents[i][key]
            scores[i] += rarity * count * (k1 + 1) / (count + k1 * (1 - b + b * documents[i].total() / mean))
    return scores


def draw_negatives(
    example: Example, kind: Negatives, ratio: int, rng: random.Random, scores: Sequence[float] = ()
) -> list[int]:
    """`ratio` facts for each gold one. `scores` ranks the facts for `bm25` and `self_mined`."""
    view = example.query.view
    others = [fact for fact in range(view.fact_count) if fact not in example.facts]
    if kind == "all":
        return others
    rng.shuffle(others)
    if kind == "number_aware":  # facts with no number are drawn only when the others run out
        others.sort(key=lambda fact: not view.fact_values[fact])
    elif kind != "random":
        others.sort(key=lambda fact: -scores[fact])
    return others[: ratio * len(example.facts)]
