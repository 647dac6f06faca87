"""Training the reranker to pick the right result among the generator's best programs.

The generator has learned the training questions, so its probabilities on them would mislead. The reranker
never sees them: it learns from the programs alone, and the two opinions meet only when answering.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from finreason.answering.engine import Engine, Request
from finreason.config import require
from finreason.datasets.records import Record
from finreason.models.reranker import SHORTLIST, Reranker, known, numbered
from finreason.models.reranker_features import ProgramFeatures
from finreason.models.torch.reranker import RerankerNetwork
from finreason.training.examples import Example, examples_of, result_of, with_written
from finreason.training.loop import LoopSettings, Run, fit, in_batches, seeded
from finreason.training.synthetic import QuestionGenerator

_LOOP = LoopSettings(batch_size=64, learning_rate=5e-3, weight_decay=0.3, warmup=0.01, device="cpu")
_LEAST_SEEN, _LEAST_SHARE = 5, 3e-4  # of the questions must have a cue or feature, for it to get a weight
_AT_ONCE = 512


@dataclass(frozen=True)
class RerankerSettings:
    members: int = 1  # their scores are averaged; 0 for no reranker
    width: int = 96
    epochs: int = 8
    weight: float = 0.9  # of its score, beside the generator's log-probability
    synthetic: int = 2000  # generated questions that join the real ones
    own_repeats: int = 3  # how often an epoch shows each question of a user's source
    written_records: int | None = None  # a draw of so many of the written ones; None for all
    seed: int = 0
    start: str | None = None  # a bundle whose reranker to keep, if it has one

    def __post_init__(self) -> None:
        require(
            min(self.members, self.synthetic, self.weight, self.written_records or 0) >= 0,
            "members, synthetic, weight and written_records cannot be negative",
        )
        require(
            min(self.width, self.epochs, self.own_repeats) > 0,
            "width, epochs and own_repeats must be positive",
        )


class _Contest(NamedTuple):
    cues: list[str]
    programs: list[list[str]]
    winner: int


class _Instance(NamedTuple):
    cues: Tensor
    programs: list[Tensor]
    winner: int


def _contests(engine: Engine, examples: Sequence[Example]) -> list[_Contest]:
    """Of the examples whose shortlist holds the right result and a wrong one."""
    contests = []
    for start in range(0, len(examples), _AT_ONCE):
        part = examples[start : start + _AT_ONCE]
        for example, attempt in zip(part, engine.attempt([Request(one.query) for one in part]), strict=True):
            candidates = attempt.proposal.candidates[:SHORTLIST]
            results, answer = [c.result for c in candidates], result_of(example.program, example)
            if answer in results and len(results) > 1:
                describer = ProgramFeatures(attempt.proposal.choices)
                programs = [list(map(sys.intern, describer.features(c.prefix, c.result))) for c in candidates]
                contests.append(_Contest(describer.cues(), programs, results.index(answer)))
    return contests


def _common(bags: Sequence[Iterable[str]]) -> list[str]:
    counts = Counter(name for bag in bags for name in set(bag))
    least = max(_LEAST_SEEN, _LEAST_SHARE * len(bags))
    return sorted(name for name, count in counts.items() if count >= least)


@dataclass(frozen=True)
class _Objective:
    instances: list[_Instance]
    seed: int

    def batches(self, epoch: int) -> list[list[_Instance]]:
        return in_batches(
            self.instances, _LOOP.batch_size, lambda _: 0, random.Random(f"{self.seed} {epoch}")
        )

    def loss(self, model: RerankerNetwork, instances: Sequence[_Instance]) -> Tensor:
        cues, programs, winners = zip(*instances, strict=True)
        return nn.functional.cross_entropy(model(cues, programs), torch.tensor(winners))

    def measure(self, model: RerankerNetwork) -> dict[str, float]:
        return {}


def train_reranker(engine: Engine, train: Sequence[Record], settings: RerankerSettings) -> Reranker | None:
    """None where none is asked for, or there is too little to learn from."""
    if not settings.members:
        return None
    if settings.start and (kept := Reranker.of_bundle(Path(settings.start))):
        return kept
    rng = random.Random(settings.seed)
    train = with_written(train, settings.written_records, settings.seed)
    public = examples_of(record for record in train if not record.own)
    own = examples_of(record for record in train if record.own)
    made = QuestionGenerator(public + own).examples(settings.synthetic, rng)
    contests = _contests(engine, public + made) + _contests(engine, own) * settings.own_repeats
    cues = _common([contest.cues for contest in contests])
    features = _common([chain(*contest.programs) for contest in contests])
    if not (cues and features):
        return None

    def bag(index: dict[str, int], names: list[str]) -> Tensor:
        return torch.tensor(known(index, names), dtype=torch.long)

    cue_index, feature_index = numbered(cues), numbered(features)
    instances = [
        _Instance(bag(cue_index, c.cues), [bag(feature_index, p) for p in c.programs], c.winner)
        for c in contests
    ]
    networks = []
    for seed in range(settings.seed, settings.seed + settings.members):
        with seeded(seed):
            network = RerankerNetwork(len(cues), len(features), settings.width)
            fit(
                network,
                _Objective(instances, seed),
                replace(_LOOP, epochs=settings.epochs),
                Run("reranker", seed=seed),
            )
        networks.append(network.state_dict())
    # A score is a sum over the width, so members side by side are one wider reranker.
    weights = {name: np.concatenate([n[name].numpy() for n in networks], -1) for name in networks[0]}
    for name in ("products", "sums"):
        weights[name] *= settings.weight / settings.members
    return Reranker(cues, features, weights)
