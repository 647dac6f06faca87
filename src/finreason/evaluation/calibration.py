"""How far a model's confidence can be trusted."""

from collections.abc import Sequence

import numpy as np

from finreason.evaluation.results import Result

_POINTS, _BINS = 20, 10


def coverage_curve(results: Sequence[Result]) -> list[dict[str, float]]:
    """Accuracy when only answers at or above a confidence are given. Equal confidences stay together."""
    if not results:
        return []
    confidence = np.array([result.confidence for result in results])
    right = np.array([result.right for result in results])
    floors = np.quantile(confidence, np.arange(_POINTS) / _POINTS, method="higher")
    return [
        {
            "coverage": float(np.mean(confidence >= floor)),
            "accuracy": float(right[confidence >= floor].mean()),
            "confidence": float(floor),
        }
        for floor in np.unique(floors)[::-1]
    ]


def calibration_error(results: Sequence[Result]) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    confidence = np.array([result.confidence for result in results])
    gaps = confidence - np.array([result.right for result in results])
    which = np.clip((confidence * _BINS).astype(int), 0, _BINS - 1)
    return float(np.abs(np.bincount(which, gaps)).sum() / len(results))
