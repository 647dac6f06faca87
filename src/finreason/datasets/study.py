"""The curriculum study's sampled splits and its sanity report.

It departs from the study in one way. The study draws conversations, so one page can fall in both train
and valid. Here a fifth of train's pages is first set aside for valid.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Any

from finreason.config import require
from finreason.datasets.curriculum import Curriculum
from finreason.datasets.profile import Traits, traits
from finreason.datasets.records import STAGES, Record, page_share

_SPLITS = ("train", "valid", "test")
_VALID_SHARE = 0.2
_TARGETS = {
    "easy": {"train": 300, "valid": 70, "test": 80},
    "medium": {"train": 300, "valid": 70, "test": 80},
    "hard": {"train": 220, "valid": 60, "test": 80},
}
_QUOTAS = {"deep_ops": 0.23, "long_turns": 0.23, "long_ctx": 0.27, "big_table": 0.20, "noisy": 0.07}


@dataclass(frozen=True)
class StudySettings:
    seed: int = 42
    targets: dict[str, dict[str, int]] = field(default_factory=lambda: _TARGETS)
    hard_quotas: dict[str, float] = field(default_factory=lambda: _QUOTAS)

    def __post_init__(self) -> None:
        require(set(self.targets) == set(STAGES), "targets must name easy, medium and hard")
        for stage, sizes in self.targets.items():
            sound = set(sizes) == set(_SPLITS) and min(sizes.values()) >= 0
            require(sound, f"targets.{stage} must give train, valid and test a size of 0 or more")
        shares = self.hard_quotas.values()
        require(set(self.hard_quotas) <= set(_QUOTAS), f"hard_quotas may name {', '.join(_QUOTAS)}")
        require(
            abs(sum(shares) - 1) < 1e-6 and min(shares) >= 0, "hard_quotas must be shares that add up to 1"
        )


def draw_splits(
    train: Sequence[Record], dev: Sequence[Record], curriculum: Curriculum, settings: StudySettings
) -> tuple[dict[str, list[str]], dict[str, Any]]:
    """The ids of each `<stage>_<split>`, and the sanity report. As in the study, test is drawn from dev."""
    pools: dict[str, dict[str, Traits]] = {split: {} for split in _SPLITS}
    for record in train:
        aside = page_share(record.page.id, f"study {settings.seed}") < _VALID_SHARE
        pools["valid" if aside else "train"][record.id] = traits(record)
    pools["test"] = {record.id: traits(record) for record in dev}
    drawn, figures, unfilled = {}, {}, []
    for stage in STAGES:
        for split, everything in pools.items():
            name, target = f"{stage}_{split}", settings.targets[stage][split]
            pool = sorted(key for key, found in everything.items() if curriculum.stage(found) == stage)
            rng = random.Random(f"{settings.seed}/{name}")
            chosen: list[str] = []
            for bucket, wanted in (
                quota_sizes(target, settings.hard_quotas) if stage == "hard" else {}
            ).items():
                fitting = [k for k in pool if k not in chosen and curriculum.buckets(everything[k])[bucket]]
                chosen += rng.sample(fitting, min(wanted, len(fitting)))
                if len(fitting) < wanted:
                    unfilled.append({"split": name, "quota": bucket, "wanted": wanted, "found": len(fitting)})
            rest = [key for key in pool if key not in chosen]
            chosen += rng.sample(rest, min(target - len(chosen), len(rest)))
            if len(chosen) < target:
                unfilled.append({"split": name, "quota": "size", "wanted": target, "found": len(chosen)})
            rng.shuffle(chosen)
            drawn[name], figures[name] = chosen, _figures([everything[key] for key in chosen], curriculum)
    counts = {split: Counter(map(curriculum.stage, pool.values())) for split, pool in pools.items()}
    return drawn, {
        "percentiles": curriculum.percentiles,
        "pools": counts,
        "splits": figures,
        "unfilled": unfilled,
    }


def quota_sizes(total: int, shares: dict[str, float]) -> dict[str, int]:
    """Whole numbers that add up to `total`: a shortfall goes to the largest shares, an excess comes off
    the smallest."""
    sizes = {bucket: round(total * shares[bucket]) for bucket in _QUOTAS if bucket in shares}
    spare = total - sum(sizes.values())
    ranked = sorted(sizes, key=shares.__getitem__, reverse=spare > 0)
    for bucket in [name for name in ranked if spare > 0 or sizes[name]][: abs(spare)]:
        sizes[bucket] += 1 if spare > 0 else -1
    return sizes


def _figures(chosen: list[Traits], curriculum: Curriculum) -> dict[str, float]:
    if not chosen:
        return {"n": 0}
    sizes = ("operations", "turns", "pre_words", "post_words", "cells")
    return {
        "n": len(chosen),
        **{f"median_{name}": median(getattr(found, name) for found in chosen) for name in sizes},
        "type2_rate": fmean(found.type2 for found in chosen),
        **{f"{name}_rate": fmean(curriculum.buckets(found)[name] for found in chosen) for name in _QUOTAS},
        "flagged_tables": sum(found.flagged for found in chosen),
    }
