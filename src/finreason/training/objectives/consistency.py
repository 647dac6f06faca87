"""APOLLO's consistency-based reinforcement learning, after supervised training.

    loss = -(R - baseline) * log P(sampled program) - supervised_weight * log P(gold program)

R is -2 for a program that does not execute, -1 for a wrong answer and +1 for the right one. The paper
draws one sample and has no baseline and no supervised term: `samples: 1, supervised_weight: 0`. With
more samples, each one's baseline is the mean reward of the others. With `estimator: beam` nothing is drawn:
the loss is the expected reward of the likeliest programs. A member that does not improve on held-out pages
keeps its supervised weights.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from finreason.config import require
from finreason.datasets.records import Record
from finreason.errors import InputError
from finreason.files import copy_folder
from finreason.models.decoding.choices import Choices
from finreason.models.decoding.search import Hypothesis, beam_search, sample
from finreason.models.decoding.spelling import spell
from finreason.models.design import load_design
from finreason.models.numpy.loading import load_scorers
from finreason.models.torch.generator import Generator
from finreason.models.torch.storage import load_generator
from finreason.program import Result
from finreason.training.ensemble import Job, train_members
from finreason.training.examples import Example, examples_of, result_of
from finreason.training.loop import Listener, LoopSettings, Run, fit, in_batches
from finreason.training.objectives.holdout import Holdout
from finreason.training.objectives.likelihood import log_likelihoods, offers
from finreason.training.synthetic import QuestionGenerator
from finreason.training.targets import in_usual_order, target_for, trace

_SLIGHT = 0.01  # a program of less weight is not worth its gradient


@dataclass(frozen=True)
class ConsistencySettings:
    loop: LoopSettings = field(
        default_factory=lambda: LoopSettings(epochs=1, learning_rate=1e-4, keep="best")
    )
    records: int | None = None  # a random draw of this many of the real ones; None for all
    sources: tuple[str, ...] = ()  # only the records of these; all, if none is named
    estimator: Literal["sampling", "beam"] = "sampling"
    samples: int = 4  # or the width of the beam
    supervised_weight: float = 0.2
    synthetic: int = 2000  # generated questions, some unanswerable, so that declining is not unlearned
    seed: int = 0

    def __post_init__(self) -> None:
        require(self.samples > 0, "samples must be positive")
        require(self.loop.keep == "best", "loop.keep must be best, so that a worse model is never kept")


def reward(result: Result | None, answer: Result | None) -> float:
    return -2.0 if result is None else 1.0 if result == answer else -1.0


def advantages(rewards: Sequence[float]) -> list[float]:
    others = len(rewards) - 1
    return [own - (sum(rewards) - own) / others if others else own for own in rewards]


def beam_weights(rewards: Sequence[float], chances: Sequence[float]) -> list[float]:
    """The slope of the expected reward in each program's log-probability, with the beam as all there is."""
    shares = np.array(chances) / sum(chances)
    return list(shares * (np.array(rewards) - shares @ rewards))


def _rewards(example: Example, choices: Choices, hypotheses: Sequence[Hypothesis]) -> list[float]:
    if not example.program:
        return [-1.0 if h.prefix.steps else 1.0 for h in hypotheses]
    answer = result_of(example.program, example)
    return [reward(result_of(spell(h.prefix, choices), example), answer) for h in hypotheses]


class ConsistencyObjective:
    def __init__(self, job: Job, seed: int) -> None:
        self.settings: ConsistencySettings = job.settings
        self.seed = seed
        retrievers = load_scorers(job.upstream[0])
        settings, rng = self.settings, random.Random(seed)
        records = [r for r in job.records if r.source in settings.sources or not settings.sources]
        examples = examples_of(rng.sample(records, min(settings.records or len(records), len(records))))
        examples += QuestionGenerator(examples).examples(settings.synthetic, rng, unanswerable=0.2)
        self.instances = list(zip(examples, offers(examples, retrievers, job.design, gold=True), strict=True))
        self.holdout = Holdout(examples_of(job.holdout), retrievers, job.design)

    def batches(self, epoch: int) -> list[list[tuple[Example, Choices]]]:
        rng = random.Random(f"{self.seed} {epoch}")
        return in_batches(self.instances, self.settings.loop.batch_size, lambda pair: len(pair[1].items), rng)

    def _weighted_paths(
        self, model: Generator, instances: Sequence[tuple[Example, Choices]]
    ) -> Iterator[dict[tuple[int, ...], float]]:
        """For each instance, the weight of each program's log-probability."""
        count, offered = self.settings.samples, [choices for _, choices in instances]
        by_beam = self.settings.estimator == "beam"
        found = (
            beam_search([model.pointer()], offered, count, [()] * len(offered))
            if by_beam
            else sample(model.pointer(), offered, count, torch.initial_seed())
        )
        for (example, choices), hypotheses in zip(instances, found, strict=True):
            rewards = _rewards(example, choices, hypotheses)
            weights = (
                beam_weights(rewards, [h.probability for h in hypotheses])
                if by_beam and hypotheses
                else [advantage / count for advantage in advantages(rewards)]
            )
            paths: dict[tuple[int, ...], float] = {}
            for hypothesis, weight in zip(hypotheses, weights, strict=True):
                paths[hypothesis.actions] = paths.get(hypothesis.actions, 0) + weight
            yield {path: weight for path, weight in paths.items() if abs(weight) > _SLIGHT}

    def loss(self, model: Generator, instances: Sequence[tuple[Example, Choices]]) -> Tensor:
        model.eval()  # no dropout: the gradient must be that of the policy which drew the samples
        settings, targets, weights = self.settings, [], []
        for (example, choices), paths in zip(instances, self._weighted_paths(model, instances), strict=True):
            weighted = [(trace(choices, [[a] for a in path]), weight) for path, weight in paths.items()]
            if settings.supervised_weight:
                gold = target_for(choices, example.program and in_usual_order(example.program), example.facts)
                weighted.append((gold, settings.supervised_weight))
            targets += [target for target, _ in weighted if target]
            weights += [weight for target, weight in weighted if target]
        if not targets:
            return model.fixed.sum() * 0
        with torch.backends.cudnn.flags(enabled=False):  # its LSTM has no gradient in evaluation mode
            likelihoods = log_likelihoods(model, targets)[0]
        return -(likelihoods * likelihoods.new_tensor(weights)).sum() / len(instances)

    def measure(self, model: Generator) -> dict[str, float]:
        return self.holdout.measure(model)


def _train(job: Job, member: int, run: Run) -> Generator:
    model = load_generator(job.upstream[1], job.design, member)
    fit(model, ConsistencyObjective(job, run.seed), job.settings.loop, run)
    return model


def train_consistency(
    train: Sequence[Record],
    holdout: Sequence[Record],
    retriever: Path,
    generator: Path,
    settings: ConsistencySettings,
    out: Path,
    checkpoints: Path,
    listener: Listener | None = None,
) -> None:
    """With `loop.epochs: 0` the supervised generator is passed on as it is."""
    if not settings.loop.epochs:
        return copy_folder(generator, out)
    if unknown := sorted(set(settings.sources) - {record.source for record in train}):
        raise InputError(f"consistency.sources: no training record has the source {unknown[0]}")
    job = Job("consistency", _train, load_design(generator), settings, train, holdout, (retriever, generator))
    train_members(job, out, checkpoints, listener)
