"""Training the side adapter on the frozen model's stored states. Its members train side by side."""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from finreason.arith.data.examples import EXPRESSIONS, OWN, Example
from finreason.arith.grounding import grounded
from finreason.arith.language import Language, SideSettings
from finreason.arith.side.inputs import Inputs, inputs_of
from finreason.arith.side.network import Questions, SideNetwork
from finreason.arith.side.search import likeliest
from finreason.arith.side.states import StateStore
from finreason.arith.side.steps import CANNOT, END, END_PERCENT, TALK, Stack, choices_for
from finreason.arith.trees import Operation, evaluate, from_postfix
from finreason.arith.weights import load_weights, save_weights
from finreason.errors import ProgramError
from finreason.models.batch import pad
from finreason.training.loop import LoopSettings, Run, fit, in_batches, seeded
from finreason.training.processes import Report, perform_all

_REPEATS = {OWN: 5, "mawps": 2}  # times in an epoch: these are few, and people wrote them
_SAMPLED_FOR_SCALE = 2000


class Instance(NamedTuple):
    inputs: Inputs
    choices: np.ndarray
    depths: np.ndarray  # of the stack before each choice
    options: np.ndarray


def instance(example: Example, inputs: Inputs) -> Instance:
    choices = [TALK if example.kind == "general" else CANNOT]
    if example.postfix:
        tree, percent = from_postfix(example.postfix), example.answer.endswith("%")
        fraction = tree.left if percent and isinstance(tree, Operation) else tree
        choices = choices_for(grounded(fraction, inputs.quantities), example.kind in EXPRESSIONS)
        choices.append(END_PERCENT if percent else END)
    stack, depths, options = Stack([float(one.value) for one in inputs.quantities]), [], []
    for choice in choices:
        depths.append(len(stack.values))
        options.append(stack.options())
        if not options[-1][choice, 0]:
            raise ProgramError("the side adapter cannot write this expression")
        stack = stack.after(choice)
    return Instance(inputs, np.array(choices), np.array(depths), np.stack(options))


def _bulk(one: Instance) -> int:
    """Long expressions go together, and within each kind the questions of about one length."""
    return len(one.inputs.kept) + 1000 * (len(one.choices) > 8)


@dataclass
class _Objective:
    instances: Sequence[Instance]
    holdout: Sequence[tuple[Example, Inputs]]
    store: StateStore
    loop: LoopSettings
    seed: int

    def batches(self, epoch: int) -> list[list[Instance]]:
        rng = random.Random(f"{self.seed} {epoch}")
        return in_batches(self.instances, self.loop.batch_size, _bulk, rng, self.loop.accumulation)

    def loss(self, model: SideNetwork, examples: Sequence[Instance]) -> Tensor:
        inputs, device = [one.inputs for one in examples], model.mean.device
        read = model.encode(Questions.of(inputs, [self.store[one] for one in inputs], device))
        choices, depths, options = (
            torch.from_numpy(pad([getattr(one, part) for one in examples], fill)).to(device)
            for part, fill in (("choices", -1), ("depths", 0), ("options", 0))
        )
        before = torch.nn.functional.pad(choices[:, :-1], (1, 0), value=TALK).clamp(min=0)
        chosen = model(read, before, depths, options).take_along_dim(choices.clamp(min=0)[..., None], -1)
        return -chosen[choices >= 0].sum() / len(examples)

    def measure(self, model: SideNetwork) -> dict[str, float]:
        right = 0
        for example, inputs in self.holdout:
            written = likeliest([model], inputs, self.store[inputs]).expression
            with suppress(ProgramError):
                values = [text and evaluate(from_postfix(text)) for text in (written or "", example.postfix)]
                right += values[0] == values[1]
        return {"holdout_exact": right / len(self.holdout)}


@dataclass(frozen=True)
class _Member:
    member: int
    loop: LoopSettings
    settings: SideSettings
    instances: Sequence[Instance] = field(repr=False)
    holdout: Sequence[tuple[Example, Inputs]] = field(repr=False)
    store: Path
    run: Run
    out: Path
    one_thread: bool
    name: str = "side adapter"

    def perform(self, report: Report, saves: bool = True) -> None:
        store, run = (
            StateStore(self.store),
            replace(self.run, listener=lambda *point: report(self.member, *point)),
        )
        drawn = random.Random(0).sample(self.instances, min(len(self.instances), _SAMPLED_FOR_SCALE))
        states = torch.from_numpy(np.concatenate([store[one.inputs] for one in drawn])).float()
        with seeded(run.seed, self.one_thread):
            network = SideNetwork(states.size(1), self.settings)
            network.mean[:], network.spread[:] = states.mean(0), states.std(0) + 1e-3
            del states
            fit(
                network,
                _Objective(self.instances, self.holdout, store, self.loop, run.seed),
                self.loop,
                run,
            )
        save_weights(self.out, network.state_dict())


def train_side(
    language: Language,
    examples: Sequence[Example],
    holdout: Sequence[Example],
    loop: LoopSettings,
    store: Path,
    run: Run,
) -> list[SideNetwork]:
    instances = []
    for example in examples:
        with suppress(ProgramError):  # it is nested too deeply
            made = instance(example, inputs_of(language, example.instruction))
            instances += [made] * _REPEATS.get(example.kind, 1)
    held = [(example, inputs_of(language, example.instruction)) for example in holdout]
    StateStore(store).fill(language, [*(one.inputs for one in instances), *(inputs for _, inputs in held)])
    settings, members = language.settings.side, []
    with TemporaryDirectory() as scratch:
        on_cores = loop.pick_device().type == "cpu" and settings.members > 1
        tasks = [
            _Member(
                n, loop, settings, instances, held, store, _run_of(run, n), Path(scratch, str(n)), on_cores
            )
            for n in range(settings.members)
        ]
        perform_all(tasks, run.listener)
        for task in tasks:
            members.append(SideNetwork(language.state_width, settings).to(language.device).eval())
            load_weights(task.out, members[-1].state_dict())
    return members


def _run_of(run: Run, member: int) -> Run:
    checkpoint = run.checkpoint and run.checkpoint.with_name(f"side-{member}.pt")
    return Run(f"side adapter {member + 1}", checkpoint, run.fingerprint, run.seed * 1000 + member, _unheard)


def _unheard(step: int, metrics: dict[str, float]) -> None:
    """A run's own listener cannot be sent to another process."""
