"""The generator's supervised objective.

    loss = -log P(program) + side_weight * BCE(is each item an operand?)

At each position the probabilities of all operands with the gold value are summed, since a label does
not say which of two equal numbers it means. Departures from APOLLO: the side loss; generated
questions; and an augmented program stands in for its original at random, so epochs keep their length.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from torch import Tensor

from finreason.config import require
from finreason.datasets.records import STAGES, Record
from finreason.models.decoding.choices import Choices, Reading
from finreason.models.design import Design, EncoderSettings, load_design
from finreason.models.numpy.loading import load_scorers
from finreason.models.torch.generator import Generator
from finreason.models.torch.storage import load_generator
from finreason.program.augment import Augmentation, augment
from finreason.training.ensemble import Job, train_members
from finreason.training.examples import Example, examples_of, fit_vocabulary
from finreason.training.loop import Listener, LoopSettings, Run, fit, in_batches
from finreason.training.objectives.holdout import Holdout
from finreason.training.objectives.likelihood import log_likelihoods, offers
from finreason.training.synthetic import QuestionGenerator
from finreason.training.targets import Target, in_usual_order, target_for


@dataclass(frozen=True)
class GeneratorSettings:
    encoder: EncoderSettings = field(default_factory=EncoderSettings)
    loop: LoopSettings = field(default_factory=lambda: LoopSettings(averaging=0.1))
    reading: Reading = field(default_factory=Reading)
    synthetic: int = 4000  # generated questions in each epoch, drawn anew for every second one
    retold: int = 0  # turns in each epoch, made by splitting real questions into conversations
    unanswerable: float = 0.2  # their share that the page cannot answer
    augmentations: tuple[Augmentation, ...] = ()
    augmentation_rate: float = 0.25
    order: Literal["shuffled", "curriculum"] = (
        "shuffled"  # curriculum: easy to hard, in the first half of the run
    )
    side_weight: float = 0.3
    members: int = 2
    seed: int = 0
    start: str | None = None  # a bundle to go on from, whose design then stands
    benchmark_records: int | None = (
        None  # a random draw of this many of FinQA's and ConvFinQA's; None for all
    )
    own_repeats: int = 1  # how often an epoch shows each record of a user's source
    transplants: int = 0  # questions of those sources that an epoch also asks of other tables
    reasked: int = 0  # and of other lines of their own tables

    def __post_init__(self) -> None:
        require(self.members > 0 and self.synthetic >= 0, "members must be positive, synthetic not negative")
        require(self.own_repeats > 0, "own_repeats must be positive")
        require((self.benchmark_records or 0) >= 0, "benchmark_records cannot be negative")
        require(0 <= self.unanswerable <= 1 and 0 <= self.augmentation_rate <= 1, "a share must be in [0, 1]")


def _target(example: Example, choices: Choices) -> Target | None:
    return target_for(choices, example.program and in_usual_order(example.program), example.facts)


def _bulk(target: Target) -> int:
    """Long questions and long programs go together, and within each kind those with about as many items."""
    kind = (len(target.inputs.words) > 30) + 2 * (len(target.actions) > 7)
    return len(target.inputs.values) + 1000 * kind


def _mix(records: Sequence[Record], settings: GeneratorSettings, seed: int) -> list[Record]:
    own = [record for record in records if record.own]
    if settings.benchmark_records is not None:
        others = [record for record in records if not record.own]
        records = own + random.Random(seed).sample(others, min(settings.benchmark_records, len(others)))
    return [*records, *own * (settings.own_repeats - 1)]


class SupervisedObjective:
    def __init__(self, job: Job, seed: int) -> None:
        self.settings: GeneratorSettings = job.settings
        self.design, self.seed = job.design, seed
        self.retrievers = load_scorers(job.upstream[0])
        examples = examples_of(_mix(job.records, self.settings, seed))
        self.own = examples_of(record for record in job.records if record.own)
        self.generated = QuestionGenerator(examples)
        self.real = self._prepare(examples)
        self._made: dict[int, list[tuple[Example, Choices, Target]]] = {}
        self.reachable = len(self.real) / max(len(examples), 1)
        self.holdout = Holdout(examples_of(job.holdout), self.retrievers, job.design)

    def _prepare(self, examples: Sequence[Example]) -> list[tuple[Example, Choices, Target]]:
        offered = zip(examples, offers(examples, self.retrievers, self.design, gold=True), strict=True)
        return [
            (example, choices, target)
            for example, choices in offered
            if (target := _target(example, choices))
        ]

    def _augmented(self, example: Example, choices: Choices, rng: random.Random) -> Target | None:
        settings = self.settings
        if not (settings.augmentations and example.program and rng.random() < settings.augmentation_rate):
            return None
        table = example.query.view.page.table
        variant = augment(in_usual_order(example.program), rng.choice(settings.augmentations), table, rng)
        return target_for(choices, variant, example.facts) if variant else None

    def batches(self, epoch: int) -> list[list[Target]]:
        settings, rng = self.settings, random.Random(f"{self.seed} {epoch}")
        if epoch // 2 not in self._made:
            examples = self.generated.examples(
                settings.synthetic, random.Random(f"{self.seed} made {epoch // 2}"), settings.unanswerable
            )
            # A run that resumes in an odd epoch must draw what the even one before it drew.
            drawing = random.Random(f"{self.seed} {epoch - 1}") if epoch % 2 else rng
            examples += self.generated.retellings(settings.retold, drawing)
            examples += self.generated.transplants(self.own, settings.transplants, drawing)
            examples += self.generated.reaskings(self.own, settings.reasked, drawing)
            self._made = {epoch // 2: self._prepare(examples)}
        staged = settings.order == "curriculum" and epoch < settings.loop.epochs / 2
        groups: list[list[Target]] = [[] for _ in STAGES]
        for example, choices, target in self.real + self._made[epoch // 2]:
            groups[example.stage if staged else 0].append(self._augmented(example, choices, rng) or target)
        size, parts = settings.loop.batch_size, settings.loop.accumulation
        return [b for group in groups for b in in_batches(group, size, _bulk, rng, parts)]

    def loss(self, model: Generator, instances: Sequence[Target]) -> Tensor:
        likelihoods, side = log_likelihoods(model, instances)
        return self.settings.side_weight * side - likelihoods.mean()

    def measure(self, model: Generator) -> dict[str, float]:
        return self.holdout.measure(model) | {"train_reachable": self.reachable}


def _train(job: Job, member: int, run: Run) -> Generator:
    model = (
        load_generator(job.upstream[1], job.design, member)
        if job.settings.start
        else Generator(job.design.encoder, job.design.vocabulary)
    )
    fit(model, SupervisedObjective(job, run.seed), job.settings.loop, run)
    return model


def train_generator(
    train: Sequence[Record],
    holdout: Sequence[Record],
    retriever: Path,
    settings: GeneratorSettings,
    out: Path,
    checkpoints: Path,
    listener: Listener | None = None,
) -> None:
    start = [Path(settings.start, "generator")] if settings.start else []
    design = (
        load_design(*start)
        if start
        else Design(
            settings.encoder,
            settings.members,
            fit_vocabulary(train, QuestionGenerator.wording()),
            settings.reading,
        )
    )
    job = Job("generator", _train, design, settings, train, holdout, (retriever, *start))
    train_members(job, out, checkpoints, listener)
