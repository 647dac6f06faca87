"""A two-sample test for rows that come in pages. Whole pages change sides, so it holds its error rate
however alike a page's questions are, and for windows of any size."""

from functools import lru_cache

import numpy as np
import pandas as pd

_DRAWS = (1_000, 20_000)
_ENOUGH = 10  # with this many extreme draws among the first thousand, the p-value is plainly not small
_RARE = 0.03  # a category with a smaller share of both samples is not tested by itself


def p_value(values: pd.Series, current: pd.Series, page: pd.Series, kind: pd.Series) -> float:
    """Two-sided, for a difference between the rows where `current` holds and the rest.

    Numbers are compared by rank. Categories are compared one at a time, with Bonferroni's correction.
    Rows are only ever compared with rows of their own `kind`, so a change in the mix is no difference.
    """
    now, kinds = current.to_numpy(dtype=bool), pd.factorize(kind)[0]
    if pd.api.types.is_numeric_dtype(values):
        scores = (values.groupby(kinds).rank().to_numpy() / (np.bincount(kinds)[kinds] + 1))[:, None]
    else:
        categories = pd.factorize(values)[0]
        scores = np.eye(categories.max() + 1)[categories]
        scores = scores[:, np.maximum(scores[now].mean(axis=0), scores[~now].mean(axis=0)) >= _RARE]
    scores = scores - _means(scores, kinds)[kinds]
    # Numbered so that the current pages come last. A page on both sides counts as two.
    pages = np.unique(pd.factorize(page)[0] + now * len(page), return_inverse=True)[1]
    means, sizes = _means(scores, pages), np.bincount(pages)[:, None]

    # The mean of a page with few questions varies more. Put all pages on one scale before they swap.
    within = ((scores - means[pages]) ** 2).sum(axis=0) / max(len(scores) - len(means), 1)
    between = np.maximum(means.var(axis=0) - within * np.mean(1 / sizes), 0)
    weights = 1 / (between + within / sizes + 1e-12)
    standard = np.sqrt(weights) * (means - np.average(means, axis=0, weights=weights))

    count = len(np.unique(pages[now]))
    observed = standard[-count:].sum(axis=0)
    # Every window meets the same reference, so its own sampling error would raise the same alarm again and
    # again. One standard error of its mean is forgiven; and ties count as extreme, in spite of rounding.
    slack = 1e-3 + standard.std(axis=0) * count * np.sqrt(len(means) - count) / len(means)
    for draws in _DRAWS:
        swapped = _sides(draws, len(means), count) @ standard.astype(np.float32)
        as_extreme = int(
            min((swapped >= observed - slack).sum(0).min(), (swapped <= observed + slack).sum(0).min())
        )
        if as_extreme >= _ENOUGH:
            break
    return min(1.0, 2 * (1 + as_extreme * scores.shape[1]) / (1 + draws))


def _means(scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return (
        np.stack([np.bincount(groups, column) for column in scores.T], axis=1) / np.bincount(groups)[:, None]
    )


@lru_cache(maxsize=4)
def _sides(draws: int, pages: int, current: int) -> np.ndarray:
    """For each draw, a row that is 1 for the pages that it calls current."""
    lots = np.random.default_rng(0).random((draws, pages), dtype=np.float32)
    return (lots <= np.partition(lots, current - 1, axis=1)[:, current - 1, None]).astype(np.float32)
