"""Training the two adapters in the paper's order. Each phase is one pass over a set of its own.

    simple, precedence   the auxiliary adapter alone
    frozen               both adapters; the chat one reads the frozen module's result
    unfrozen             the same, and the module learns from the same expressions
    mixed                the same, on 40% general instructions and 60% arithmetic

Word problems join the two joint phases. A side adapter trains by itself, and takes the auxiliary one's place.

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
from finreason.arith.data.examples import OWN, Example
from finreason.arith.language import AUXILIARY, CHAT, Language, LanguageSettings
from finreason.arith.postfix import CALCULATE, END, PIECES, TALK, pieces_of
from finreason.arith.quantities import in_digits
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
    chat_share: float = 0.25  # of a joint phase's examples; a quarter of that for signs and word problems
    problems: int = 2000  # word problems for LoRA or LLaMA-Adapter. A side adapter learns from all
    side_loop: LoopSettings = field(
        default_factory=lambda: LoopSettings(
            epochs=8,
            batch_size=128,
            accumulation=2,
            optimizer="muon",
            learning_rate=5e-3,
            weight_decay=0.2,
            averaging=0.1,
        )
    )
    min_confidence: float = 0.7  # a question is declined below it
    seed: int = 0

    def __post_init__(self) -> None:
        require(self.loop.epochs == len(PHASES), f"loop.epochs must be {len(PHASES)}, one for each phase")
        require(self.loop.processes == self.side_loop.processes == 1, "an adapter trains in one process")
        require(
            self.problems >= 0 and 0 <= self.min_confidence < 1, "problems or min_confidence is out of range"
        )
        require(self.stress > 0 and 0 < self.chat_share <= 1, "stress must be positive, chat_share in (0, 1]")


class Line(NamedTuple):
    adapter: str
    prompt: list[int]
    target: list[int]  # token ids, or for the auxiliary adapter places in PIECES
    postfix: str = ""  # for the module to learn from


def auxiliary_line(language: Language, example: Example, teach_module: bool = False) -> Line:
    target = pieces_of(f"{CALCULATE} {example.postfix}{END}" if example.postfix else TALK)
    return Line(
        AUXILIARY,
        language.auxiliary_prompt(in_digits(example.instruction)),
        target,
        example.postfix * teach_module,
    )


def chat_line(
    language: Language, example: Example, result: str | None = None, teach_module: bool = False
) -> Line:
    target = language.encode(example.output)
    if example.postfix:  # the result is spelled as the reply's writer spells it
        figure = f" {example.answer}"
        before, _, after = example.output.rpartition(figure)
        spelled = [language.pieces[piece] for piece in pieces_of(figure)]
        target = [*language.encode(before), *spelled, *language.encode(after)]
    return Line(
        CHAT,
        language.chat_prompt(example.instruction, result),
        [*target, language.end],
        example.postfix * teach_module,
    )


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
        teach_module, beside = epoch > PHASES.index("frozen"), settings.language.adapter == "side"
        if phase in ("frozen", "unfrozen"):
            examples = examples + problems_for(self.sets, settings)[teach_module::2]
        lines = [] if beside else [auxiliary_line(self.language, e, teach_module) for e in examples]
        batches = in_batches(lines, settings.loop.batch_size, length, rng)
        if epoch >= PHASES.index("frozen"):
            chosen = [
                e
                for e in examples
                if e.output
                and rng.random() < settings.chat_share / (1 if e.kind in ("worded", "general") else 4)
            ]
            slots = self.converter.convert([example.postfix for example in chosen])
            lines = [
                chat_line(self.language, e, _result(s, e), teach_module and beside)
                for e, s in zip(chosen, slots, strict=True)
            ]
            batches += in_batches(lines, settings.loop.batch_size, length, rng)
        return rng.sample(batches, len(batches))

    def loss(self, model: Learned, examples: Sequence[Line]) -> Tensor:
        with self.language.using(examples[0].adapter):
            loss = token_losses(self.language, examples, self.settings.stress).mean()
        texts = [line.postfix for line in examples if line.postfix]
        return loss + gate_loss(model.converter, texts) if texts else loss

    def measure(self, model: Learned) -> dict[str, float]:
        if self.settings.language.adapter == "side":
            lines = [chat_line(self.language, e) for e in self.sets["dev"] if e.kind == "general"][:16]
        else:
            lines = [auxiliary_line(self.language, example) for example in self.sets["dev"][:32]]
        return {"holdout_log_likelihood": -mean_loss(self.language, lines, lines[0].adapter)}


def problems_for(sets: dict[str, list[Example]], settings: AdapterSettings) -> list[Example]:
    """The users' own, and then others at random."""
    problems = sets.get("problems", [])
    shuffled = random.Random(settings.seed).sample(problems, len(problems))
    return sorted(shuffled, key=lambda example: example.kind != OWN)[: settings.problems]


def _result(slots: list[Fraction | str], example: Example) -> str | None:
    try:
        return to_text(calculate(slots)) + "%" * example.answer.endswith("%")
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
