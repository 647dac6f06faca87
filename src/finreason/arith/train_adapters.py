"""Training the two adapters in the paper's order. Each phase is one pass over a set of its own.

    simple, precedence   the auxiliary adapter alone
    frozen               both adapters; the chat one reads the frozen module's result
    unfrozen             the same, and the module learns from the same expressions
    mixed                the same, on 40% general instructions and 60% arithmetic

The loss is cross-entropy on what an adapter should write, heavier on dots and operators. Departures
from the paper: no example is repeated, and the chat adapter, whose task is easy, sees only a share.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import torch
from torch import Tensor, nn

from finreason.arith.calculator import OPERATORS, calculate, to_text
from finreason.arith.converter import Converter
from finreason.arith.data.examples import Example
from finreason.arith.language import AUXILIARY, CHAT, Language, LanguageSettings
from finreason.arith.postfix import CALCULATE, END, PIECES, TALK, pieces_of
from finreason.arith.train_module import gate_loss
from finreason.config import require
from finreason.errors import ProgramError
from finreason.training.loop import LoopSettings, Run, fit, in_batches

PHASES = ("simple", "precedence", "frozen", "unfrozen", "mixed")
_STRESSED = [PIECES.index(piece) for piece in (".", *(f" {operator}" for operator in OPERATORS))]


@dataclass(frozen=True)
class AdapterSettings:
    language: LanguageSettings = field(default_factory=LanguageSettings)
    loop: LoopSettings = field(
        default_factory=lambda: LoopSettings(len(PHASES), 8, learning_rate=1e-3, weight_decay=0.0)
    )
    stress: float = 3.0  # the weight of a dot or an operator in the loss
    chat_share: float = 0.25  # of a joint phase's examples; a quarter of that for bare expressions
    seed: int = 0

    def __post_init__(self) -> None:
        require(self.loop.epochs == len(PHASES), f"loop.epochs must be {len(PHASES)}, one for each phase")
        require(self.loop.processes == 1, "ArthModel trains in one process")
        require(self.stress > 0 and 0 < self.chat_share <= 1, "stress must be positive, chat_share in (0, 1]")


class Line(NamedTuple):
    adapter: str
    prompt: list[int]
    target: list[int]  # token ids, or for the auxiliary adapter places in PIECES
    postfix: str = ""  # for the module to learn from


def auxiliary_line(language: Language, example: Example, teach_module: bool = False) -> Line:
    target = pieces_of(f"{CALCULATE} {example.postfix}{END}" if example.postfix else TALK)
    return Line(
        AUXILIARY, language.auxiliary_prompt(example.instruction), target, example.postfix * teach_module
    )


def chat_line(language: Language, example: Example, result: str | None = None) -> Line:
    target = language.encode(example.output)
    if example.postfix:  # the result is spelled as the reply's writer spells it
        figure = f" {example.answer.removesuffix('%')}"
        before, _, after = example.output.rpartition(figure)
        spelled = [language.pieces[piece] for piece in pieces_of(figure)]
        target = [*language.encode(before), *spelled, *language.encode(after)]
    return Line(CHAT, language.chat_prompt(example.instruction, result), [*target, language.end])


def token_losses(language: Language, lines: Sequence[Line], stress: float = 1.0) -> Tensor:
    """For each target token of lines that share an adapter, under whichever adapter is in use."""
    auxiliary = lines[0].adapter == AUXILIARY
    rows = [
        line.prompt + ([language.pieces[piece] for piece in line.target] if auxiliary else line.target)[:-1]
        for line in lines
    ]
    ids = nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True).to(language.device)
    places = torch.arange(ids.size(1), device=language.device)[None]
    states = language.states(ids, position_ids=places, use_cache=False).last_hidden_state
    spans = [
        state[len(line.prompt) - 1 : len(row)] for state, line, row in zip(states, lines, rows, strict=True)
    ]
    wanted = torch.tensor([token for line in lines for token in line.target], device=language.device)
    losses = nn.functional.cross_entropy(
        language.logits(torch.cat(spans), auxiliary), wanted, reduction="none"
    )
    return losses * (1 + (stress - 1) * auxiliary * torch.isin(wanted, wanted.new_tensor(_STRESSED)))


def length(line: Line) -> int:
    return len(line.prompt) + len(line.target)


@torch.no_grad()
def mean_loss(language: Language, lines: Sequence[Line], adapter: str | None) -> float:
    ordered = sorted(lines, key=length)
    with language.using(adapter):
        parts = [token_losses(language, ordered[i : i + 16]) for i in range(0, len(ordered), 16)]
    return float(torch.cat(parts).mean())


class Learned(nn.Module):
    """All that training changes, so that no checkpoint holds the frozen model."""

    def __init__(self, language: Language, converter: Converter) -> None:
        super().__init__()
        self.adapters, self.converter = nn.ParameterList(language.weights.values()), converter


@dataclass
class _Objective:
    language: Language
    converter: Converter
    sets: dict[str, list[Example]]
    settings: AdapterSettings

    def batches(self, epoch: int) -> list[list[Line]]:
        settings, phase = self.settings, PHASES[epoch]
        rng, examples = random.Random(f"{settings.seed} {epoch}"), self.sets[phase]
        lines = [auxiliary_line(self.language, e, epoch > PHASES.index("frozen")) for e in examples]
        batches = in_batches(lines, settings.loop.batch_size, length, rng)
        if epoch >= PHASES.index("frozen"):
            chosen = [
                e for e in examples if rng.random() < settings.chat_share / (4 if e.kind == "symbolic" else 1)
            ]
            slots = self.converter.convert([example.postfix for example in chosen])
            lines = [chat_line(self.language, e, _result(s)) for e, s in zip(chosen, slots, strict=True)]
            batches += in_batches(lines, settings.loop.batch_size, length, rng)
        return rng.sample(batches, len(batches))

    def loss(self, model: Learned, examples: Sequence[Line]) -> Tensor:
        with self.language.using(examples[0].adapter):
            loss = token_losses(self.language, examples, self.settings.stress).mean()
        texts = [line.postfix for line in examples if line.postfix]
        return loss + gate_loss(model.converter, texts) if texts else loss

    def measure(self, model: Learned) -> dict[str, float]:
        lines = [auxiliary_line(self.language, example) for example in self.sets["dev"][:32]]
        return {"holdout_log_likelihood": -mean_loss(self.language, lines, AUXILIARY)}


def _result(slots: list[Fraction | str]) -> str | None:
    try:
        return to_text(calculate(slots))
    except ProgramError:
        return None


def train_adapters(
    language: Language,
    converter: Converter,
    sets: dict[str, list[Example]],
    settings: AdapterSettings,
    run: Run,
) -> None:
    fit(Learned(language, converter), _Objective(language, converter, sets, settings), settings.loop, run)
