"""The retriever's objective: binary cross-entropy over the gold facts and a draw of negatives.

Departures from APOLLO: `negatives: all` is on offer, as the compact retriever scores a whole page at
once anyway; and self-mining ranks with the retriever being trained, not with a finished one.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from finreason.config import require
from finreason.datasets.records import Record
from finreason.files import copy_folder
from finreason.models.design import Design, EncoderSettings, load_design
from finreason.models.retrieval import best_first, score_facts
from finreason.models.torch.retriever import Retriever, make_retriever
from finreason.models.torch.storage import load_retriever
from finreason.training.ensemble import Job, train_members
from finreason.training.examples import Example, examples_of, fit_vocabulary, with_written
from finreason.training.loop import Listener, LoopSettings, Run, fit, in_batches
from finreason.training.objectives.negatives import Negatives, bm25, draw_negatives
from finreason.training.synthetic import QuestionGenerator


@dataclass(frozen=True)
class RetrieverSettings:
    encoder: EncoderSettings = field(
        default_factory=lambda: EncoderSettings(width=64, layers=1, convolutions=0)
    )
    loop: LoopSettings = field(default_factory=lambda: LoopSettings(epochs=4, learning_rate=3e-3))
    negatives: Negatives = "all"
    negative_ratio: int = 3
    synthetic: int = 2000  # generated questions that join the real ones
    written_records: int | None = None  # a draw of so many of the written ones; None for all
    members: int = 1
    seed: int = 0
    start: str | None = None  # a bundle to go on from, whose design then stands

    def __post_init__(self) -> None:
        require(min(self.members, self.negative_ratio) > 0, "members and negative_ratio must be positive")
        require((self.written_records or 0) >= 0, "written_records cannot be negative")


class _Instance(NamedTuple):
    example: Example
    inputs: Any
    bm25: Sequence[float]


class RetrieverObjective:
    def __init__(self, model: Retriever, job: Job, seed: int) -> None:
        self.settings: RetrieverSettings = job.settings
        self.seed = seed
        examples = examples_of(with_written(job.records, self.settings.written_records, seed))
        examples += QuestionGenerator(examples).examples(self.settings.synthetic, random.Random(seed))
        self.instances = [
            self._instance(model, example) for example in examples if example.program and example.facts
        ]
        self.holdout = [example for example in examples_of(job.holdout) if example.facts]

    def _instance(self, model: Retriever, example: Example) -> _Instance:
        query, scores = example.query, []
        if self.settings.negatives == "bm25":
            scores = bm25(
                query.question, [query.view.fact_text(fact) for fact in range(query.view.fact_count)]
            )
        return _Instance(example, model.prepare(query), scores)

    def batches(self, epoch: int) -> list[list[_Instance]]:
        rng = random.Random(f"{self.seed} {epoch}")
        return in_batches(
            self.instances, self.settings.loop.batch_size, lambda e: e.example.query.view.fact_count, rng
        )

    def loss(self, model: Retriever, instances: Sequence[_Instance]) -> Tensor:
        settings, rng = self.settings, random.Random(torch.initial_seed())
        inputs = [instance.inputs for instance in instances]
        ranks = [instance.bm25 for instance in instances]
        if settings.negatives == "self_mined":
            with torch.no_grad():
                every = [range(instance.example.query.view.fact_count) for instance in instances]
                ranks = [scores.tolist() for scores in model(inputs, every)]
        chosen, labels = [], []
        for instance, rank in zip(instances, ranks, strict=True):
            negatives = draw_negatives(
                instance.example, settings.negatives, settings.negative_ratio, rng, rank
            )
            chosen.append([*instance.example.facts, *negatives])
            labels += [1.0] * len(instance.example.facts) + [0.0] * len(negatives)
        scores = torch.cat(model(inputs, chosen)).float()
        return binary_cross_entropy_with_logits(scores, scores.new_tensor(labels), reduction="sum") / len(
            instances
        )

    def measure(self, model: Retriever) -> dict[str, float]:
        scores = score_facts([model], [example.query for example in self.holdout])
        recalls = [
            np.isin(example.facts, best_first(s)[:3]).mean()
            for example, s in zip(self.holdout, scores, strict=True)
        ]
        return {"holdout_recall_at_3": float(np.mean(recalls))} if recalls else {}


def _train(job: Job, member: int, run: Run) -> Retriever:
    model = (
        load_retriever(job.upstream[0], job.design, member)
        if job.settings.start
        else make_retriever(job.design.encoder, job.design.vocabulary)
    )
    fit(model, RetrieverObjective(model, job, run.seed), job.settings.loop, run)
    return model


def train_retriever(
    train: Sequence[Record],
    holdout: Sequence[Record],
    settings: RetrieverSettings,
    out: Path,
    checkpoints: Path,
    listener: Listener | None = None,
) -> None:
    start = (Path(settings.start, "retriever"),) if settings.start else ()
    if start and not settings.loop.epochs:
        return copy_folder(start[0], out)
    design = (
        load_design(start[0])
        if start
        else Design(settings.encoder, settings.members, fit_vocabulary(train, QuestionGenerator.wording()))
    )
    train_members(
        Job("retriever", _train, design, settings, train, holdout, start), out, checkpoints, listener
    )
