"""Training the judge to pick the right result among the generator's best programs.

The generator has learned the training questions, so its probabilities on them would mislead. The judge
never sees them: it learns from the programs alone, and the two opinions meet only when answering.
"""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from finreason.answering.engine import Engine, Request
from finreason.config import require
from finreason.datasets.records import BENCHMARKS, Record
from finreason.models.reranker import SHORTLIST, Judge, known, numbered
from finreason.models.reranker_features import Case
from finreason.training.examples import Lesson, lessons_of, result_of
from finreason.training.synthetic import Tutor

_BATCH, _LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT = 64, 5e-3, 0.3, 0.3
_LEAST_SEEN = 5  # questions that must have a cue or mark for it to get a weight
_AT_ONCE = 512


@dataclass(frozen=True)
class JudgeSettings:
    members: int = 1  # their scores are averaged; 0 for no judge
    width: int = 96
    epochs: int = 8
    weight: float = 0.9  # of its score, beside the generator's log-probability
    synthetic: int = 2000  # generated questions that join the real ones
    own_repeats: int = 3  # how often an epoch shows each question of a user's source
    seed: int = 0
    start: str | None = None  # a bundle whose judge to keep, if it has one

    def __post_init__(self) -> None:
        require(
            min(self.members, self.synthetic, self.weight) >= 0,
            "members, synthetic and weight cannot be negative",
        )
        require(
            min(self.width, self.epochs, self.own_repeats) > 0,
            "width, epochs and own_repeats must be positive",
        )


class _Contest(NamedTuple):
    cues: list[str]
    programs: list[list[str]]
    winner: int


class _Example(NamedTuple):
    cues: Tensor
    programs: list[Tensor]
    winner: int


def _contests(engine: Engine, lessons: Sequence[Lesson]) -> list[_Contest]:
    """Of the lessons whose shortlist holds the right result and a wrong one."""
    contests = []
    for start in range(0, len(lessons), _AT_ONCE):
        part = lessons[start : start + _AT_ONCE]
        for lesson, attempt in zip(part, engine.attempt([Request(one.query) for one in part]), strict=True):
            candidates = attempt.proposal.candidates[:SHORTLIST]
            results, answer = [c.result for c in candidates], result_of(lesson.program, lesson)
            if answer in results and len(results) > 1:
                case = Case(attempt.proposal.choices)
                programs = [case.marks(c.prefix, c.result) for c in candidates]
                contests.append(_Contest(case.cues(), programs, results.index(answer)))
    return contests


def _common(bags: Iterable[Iterable[str]]) -> list[str]:
    counts = Counter(name for bag in bags for name in set(bag))
    return sorted(name for name, count in counts.items() if count >= _LEAST_SEEN)


class _Network(nn.Module):
    def __init__(self, cues: int, marks: int, width: int) -> None:
        super().__init__()
        self.cues = nn.Parameter(torch.randn(cues, width) * 0.05)
        self.marks = nn.Parameter(torch.randn(marks, 2, width) * 0.03)
        self.products = nn.Parameter(torch.full((width,), 0.2))
        self.sums = nn.Parameter(torch.randn(width) * 0.04)

    def forward(self, examples: Sequence[_Example]) -> Tensor:
        def summed(table: Tensor, bags: list[Tensor]) -> Tensor:
            names, starts = torch.cat(bags), torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
            kept = (torch.rand(len(names)) > _DROPOUT) / (1 - _DROPOUT)
            return nn.functional.embedding_bag(names, table, starts, mode="sum", per_sample_weights=kept)

        counts = [len(example.programs) for example in examples]
        question = summed(self.cues, [e.cues for e in examples]).repeat_interleave(torch.tensor(counts), 0)
        first, second = summed(self.marks.flatten(1), [p for e in examples for p in e.programs]).chunk(2, 1)
        scores = (first * question) @ self.products + (second + question).relu() @ self.sums
        return pad_sequence(list(scores.split(counts)), batch_first=True, padding_value=-1e4)


def _fit(network: _Network, examples: list[_Example], epochs: int, rng: random.Random) -> _Network:
    optimizer = torch.optim.AdamW(
        network.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True
    )
    order = [example for _ in range(epochs) for example in rng.sample(examples, len(examples))]
    for start in range(0, len(order), _BATCH):
        batch = order[start : start + _BATCH]
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - start / len(order))
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(batch), torch.tensor([e.winner for e in batch])).backward()
        optimizer.step()
    return network


def train_judge(engine: Engine, train: Sequence[Record], settings: JudgeSettings) -> Judge | None:
    """None where none is asked for, or there is too little to learn from."""
    if not settings.members:
        return None
    if settings.start and Path(settings.start, "judge").is_dir():
        return Judge.load(Path(settings.start, "judge"))
    rng = random.Random(settings.seed)
    public = lessons_of(record for record in train if record.source in BENCHMARKS)
    own = lessons_of(record for record in train if record.source not in BENCHMARKS)
    made = Tutor(public + own).lessons(settings.synthetic, rng)
    contests = _contests(engine, public + made) + _contests(engine, own) * settings.own_repeats
    cues = _common(contest.cues for contest in contests)
    marks = _common((mark for program in contest.programs for mark in program) for contest in contests)
    if not (cues and marks):
        return None

    def bag(index: dict[str, int], names: list[str]) -> Tensor:
        return torch.tensor(known(index, names), dtype=torch.long)

    cue_index, mark_index = numbered(cues), numbered(marks)
    examples = [
        _Example(bag(cue_index, c.cues), [bag(mark_index, p) for p in c.programs], c.winner) for c in contests
    ]
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # so that the result depends on no core count
    try:
        torch.manual_seed(settings.seed)
        networks = [
            _fit(_Network(len(cues), len(marks), settings.width), examples, settings.epochs, rng).state_dict()
            for _ in range(settings.members)
        ]
    finally:
        torch.set_num_threads(threads)
    # A score is a sum over the width, so members side by side are one wider judge.
    weights = {name: np.concatenate([n[name].numpy() for n in networks], -1) for name in networks[0]}
    for name in ("products", "sums"):
        weights[name] *= settings.weight / settings.members
    return Judge(cues, marks, weights)
