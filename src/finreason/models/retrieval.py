"""Scoring each fact of a page, row or sentence, with an ensemble of retrievers of one design."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from finreason.features.query import Query

_BATCH = 16


class FactScorer(Protocol):
    def prepare(self, query: Query) -> Any: ...

    def score(self, prepared: Sequence[Any]) -> list[np.ndarray]:
        """For each query, the score of every fact."""


def best_first(scores: np.ndarray) -> list[int]:
    return np.argsort(-scores, kind="stable").tolist()


def score_facts(scorers: Sequence[FactScorer], queries: Sequence[Query]) -> list[np.ndarray]:
    counts = [query.view.fact_count for query in queries]
    order = sorted((i for i, count in enumerate(counts) if count), key=counts.__getitem__)
    scores = [np.zeros(0, np.float32) for _ in queries]
    for start in range(0, len(order), _BATCH):
        part = order[start : start + _BATCH]
        prepared = [scorers[0].prepare(queries[i]) for i in part]
        for i, *members in zip(part, *(scorer.score(prepared) for scorer in scorers), strict=True):
            scores[i] = np.add.reduce(members) / len(members)
    return scores
