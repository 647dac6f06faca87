"""Intervals and the paired test. The unit is the page, and every draw is seeded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from finreason.errors import InputError
from finreason.evaluation.results import Result

_DRAWS = 4000
_LEVEL = 0.95


@dataclass(frozen=True)
class Paired:
    """Two models on the same questions. `difference`, `low` and `high` are candidate minus baseline."""

    questions: int
    pages: int
    baseline: float
    candidate: float
    difference: float
    low: float
    high: float
    standard_error: float
    p_value: float  # one-sided, of a gain this large if the candidate were no better
    p_worse: float  # the same, of a loss
    fixed: tuple[str, ...]
    broken: tuple[str, ...]


def interval(values: Sequence[float], pages: Sequence[str]) -> dict[str, float]:
    """The mean of `values` and its percentile bootstrap interval."""
    low, high = _bounds(_bootstrap(*_by_page(values, pages)))
    return {"value": float(np.mean(values)), "low": low, "high": high}


def paired(baseline: Sequence[Result], candidate: Sequence[Result]) -> Paired:
    """The interval is bootstrapped. The p-values come from swapping the two models on random pages,
    which holds its error rate even with few pages, where the bootstrap does not."""
    before = {(result.source, result.id): result.right for result in baseline}
    if not before or before.keys() != {(result.source, result.id) for result in candidate}:
        raise InputError("a paired test needs both models' results on the same questions")
    gains = [result.right - before[result.source, result.id] for result in candidate]
    sums, counts = _by_page(gains, [result.page for result in candidate])
    draws = _bootstrap(sums, counts)
    low, high = _bounds(draws)
    changed = sums[sums != 0]
    swapped = np.random.default_rng(0).choice((-1, 1), (_DRAWS, len(changed))) @ changed
    return Paired(
        questions=len(gains),
        pages=len(sums),
        baseline=float(np.mean(list(before.values()))),
        candidate=float(np.mean([result.right for result in candidate])),
        difference=float(np.mean(gains)),
        low=low,
        high=high,
        standard_error=float(draws.std()),
        p_value=float((1 + np.sum(swapped >= sums.sum())) / (1 + _DRAWS)),
        p_worse=float((1 + np.sum(swapped <= sums.sum())) / (1 + _DRAWS)),
        fixed=tuple(result.id for result, gain in zip(candidate, gains, strict=True) if gain > 0),
        broken=tuple(result.id for result, gain in zip(candidate, gains, strict=True) if gain < 0),
    )


def _by_page(values: Sequence[float], pages: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    _, page = np.unique(np.array(pages), return_inverse=True)
    return np.bincount(page, np.array(values, dtype=float)), np.bincount(page)


def _bootstrap(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(0)
    batches = (rng.integers(len(sums), size=(200, len(sums))) for _ in range(_DRAWS // 200))
    return np.concatenate([sums[picks].sum(axis=1) / counts[picks].sum(axis=1) for picks in batches])


def _bounds(draws: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(draws, [(1 - _LEVEL) / 2, (1 + _LEVEL) / 2])
    return float(low), float(high)
