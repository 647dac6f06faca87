"""The curriculum study's Easy, Medium and Hard, by the rules of its code where its prose differs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from finreason.datasets.profile import Traits

_SIZES = ("pre_words", "post_words", "cells")


@dataclass(frozen=True)
class Curriculum:
    percentiles: dict[str, dict[int, int]]  # a size's name, then 65, 80 or 90

    @classmethod
    def fit(cls, train: Sequence[Traits]) -> "Curriculum":
        """Percentiles come from train alone: its conversations as in the study, if it has any."""
        basis = [found for found in train if found.conversational] or train
        sizes = {name: [getattr(found, name) for found in basis] for name in _SIZES}
        return cls({name: {p: int(np.percentile(v, p)) for p in (65, 80, 90)} for name, v in sizes.items()})

    def stage(self, found: Traits) -> str:
        """The study has only conversations. A single question is judged without the rule on turns."""
        noisy = found.non_numeric and (found.operations >= 3 or self._over(found, 80))
        long = found.operations >= 4 or found.turns >= 7
        if long or self._over(found, 90) or found.duplicate_columns or noisy:
            return "hard"
        short = 2 <= found.turns <= 4 or not found.conversational
        if short and found.operations <= 2 and not found.type2 and not self._over(found, 65):
            return "easy"
        return "medium"

    def buckets(self, found: Traits) -> dict[str, bool]:
        """The kinds of difficulty that the Hard quotas balance, in the order that they are filled."""
        return {
            "deep_ops": found.operations >= 4,
            "long_turns": found.turns >= 7,
            "long_ctx": self._over(found, 90, ("pre_words", "post_words")),
            "big_table": self._over(found, 90, ("cells",)),
            "noisy": found.duplicate_columns or found.non_numeric,
        }

    def _over(self, found: Traits, percentile: int, sizes: Sequence[str] = _SIZES) -> bool:
        return any(getattr(found, name) > self.percentiles[name][percentile] for name in sizes)
