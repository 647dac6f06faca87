"""Training the converter alone: where the dot stands, then numbers and operators together.

    loss = the sum over the gates of their cross-entropy, with the state that the right gates lead to

Departure from the paper: cross-entropy over each gate's choices, where it has binary cross-entropy.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from finreason.arith.calculator import OPERATORS, calculate
from finreason.arith.converter import Converter, Dense, Gates, Held, Output, situation
from finreason.arith.data.examples import Example
from finreason.errors import ProgramError
from finreason.numeric import PLAIN_SIGNS
from finreason.training.loop import LoopSettings, Run, fit, in_batches


@dataclass(frozen=True)
class ModuleSettings:
    """The first epoch is on the dot place set."""

    loop: LoopSettings = field(default_factory=lambda: LoopSettings(4, 32, learning_rate=1e-2, device="cpu"))
    seed: int = 0


def _right_gates(character: str, following: str, held: Held) -> Gates:
    """The labels. Nothing but training reads them."""
    in_number, move = held in (Held.WHOLE, Held.DECIMAL), held == Held.OPERATOR
    if character.isdecimal():
        dense = Dense.FRACTION if held == Held.DECIMAL else Dense.SHIFT if in_number else Dense.SET
        return Gates(move=move, dense=dense, digit=int(character))
    if character == ".":
        return Gates(move=move, decimal_start=1)
    if character == "-" and not in_number and (following.isdecimal() or following == "."):
        return Gates(move=move, dense=Dense.NEGATE)
    if character in OPERATORS:
        return Gates(move=bool(held), operator=OPERATORS.index(character) + 1)
    if character == "%" and in_number:
        return Gates(dense=Dense.PERCENT)
    return Gates(move=1) if character == " " and held else Gates(ignore=1)


def gate_loss(converter: Converter, texts: Sequence[str]) -> Tensor:
    situations, labels = [], []
    for text in texts:
        output, plain = Output(), text.translate(PLAIN_SIGNS)
        for place, character in enumerate(plain):
            situations.append(situation(text, place, output.held))
            labels.append(_right_gates(character, plain[place + 1 : place + 2], output.held))
            output.step(labels[-1])
    logits = converter(situations)
    wanted = torch.tensor(labels, device=logits[0].device).T
    return torch.stack([cross_entropy(*pair) for pair in zip(logits, wanted, strict=True)]).sum()


def exact_share(converter: Converter, expressions: Sequence[Example]) -> float:
    right = 0
    for example, slots in zip(expressions, converter.convert([e.postfix for e in expressions]), strict=True):
        try:
            right += calculate(slots) == Fraction(example.answer)
        except ProgramError:
            continue
    return right / len(expressions)


@dataclass
class _Objective:
    sets: dict[str, list[Example]]
    size: int
    seed: int

    def batches(self, epoch: int) -> list[list[str]]:
        texts = [example.postfix for example in self.sets["symbols" if epoch else "dot_place"]]
        return in_batches(texts, self.size, lambda _: 0, random.Random(f"{self.seed} {epoch}"))

    def loss(self, model: Converter, examples: Sequence[str]) -> Tensor:
        return gate_loss(model, examples)

    def measure(self, model: Converter) -> dict[str, float]:
        return {"holdout_exact": exact_share(model, self.sets["expressions_dev"])}


def train_module(sets: dict[str, list[Example]], settings: ModuleSettings, run: Run) -> Converter:
    torch.manual_seed(settings.seed)
    converter = Converter()
    fit(converter, _Objective(sets, settings.loop.batch_size, settings.seed), settings.loop, run)
    return converter
