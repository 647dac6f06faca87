"""The one training loop: seeded, resumable, on any device, in one process or under torchrun."""

import gc
import math
import pickle
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar

import torch
from torch import Tensor, distributed, nn
from tqdm import tqdm

from finreason.config import require
from finreason.errors import InputError
from finreason.files import replacing
from finreason.models.torch.storage import best_device
from finreason.training.muon import Muon
from finreason.training.threads import backward_in_threads, pool

T = TypeVar("T")
Listener = Callable[[int, dict[str, float]], None]


@dataclass(frozen=True)
class LoopSettings:
    epochs: int = 10
    batch_size: int = 16  # examples in one update, over all processes and accumulated parts
    accumulation: int = 1  # parts that a process splits its share of a batch into: less memory, less padding
    optimizer: Literal["adamw", "muon"] = "adamw"  # muon: for the matrices; AdamW keeps the rest
    learning_rate: float = 2e-3
    pretrained_learning_rate: float = 3e-5  # for a Hugging Face encoder's own weights
    weight_decay: float = 0.05
    warmup: float = 0.05  # share of the run; the rate then falls linearly
    averaging: float = 0.0  # share of the run that a moving average of the weights spans; 0 for none
    keep: Literal["last", "best"] = "last"  # "best" by the held-out score, the starting point included
    device: str = "auto"
    mixed_precision: bool = True  # bfloat16, on a GPU
    processes: int = 1  # more than one starts torchrun: one for each GPU
    threads: int = 1  # on a CPU, so many of a batch's parts are worked on at once
    max_steps: int | None = None  # stop early, to try a configuration out
    checkpoint_seconds: float = 60.0

    def __post_init__(self) -> None:
        require(self.epochs >= 0, "epochs cannot be negative")
        require(
            min(self.batch_size, self.accumulation, self.processes, self.threads) > 0,
            "sizes and counts must be positive",
        )
        require(0 < self.warmup < 1 and 0 <= self.averaging < 1, "warmup and averaging are shares of the run")

    def pick_device(self) -> torch.device:
        if self.device == "auto":
            return best_device()
        try:
            return torch.empty(0, device=self.device).device
        except (AssertionError, RuntimeError) as error:
            cause = " ".join(str(error).split())
            if self.device.startswith("cuda") and not torch.version.cuda:
                cause = (
                    f"torch {torch.__version__} is built without CUDA; delete .venv and ./run on this machine"
                )
            raise InputError(
                f"device {self.device} is not available here: {cause}. Or set loop.device to cpu"
            ) from error


class Objective(Protocol):
    def batches(self, epoch: int) -> Sequence[Sequence[Any]]:
        """The same batches whenever it is called with the same epoch."""

    def loss(self, model: Any, examples: Sequence[Any]) -> Tensor:
        """The mean over the examples."""

    def measure(self, model: Any) -> dict[str, float]:
        """On held-out pages. The first entry is the score to maximise."""


@dataclass(frozen=True)
class Run:
    """Where a run keeps its checkpoint, and the digest of everything that it depends on."""

    name: str
    checkpoint: Path | None = None  # None for a run too short to be worth resuming
    fingerprint: str = ""
    seed: int = 0
    listener: Listener = lambda step, metrics: None


@contextmanager
def seeded(seed: int, one_thread: bool = True) -> Iterator[None]:
    """A small model gains little from a second thread, and with one its result depends on no core count."""
    threads, collecting = torch.get_num_threads(), gc.get_threshold()
    torch.set_num_threads(1 if one_thread else threads)
    torch.set_flush_denormal(True)
    gc.set_threshold(200_000, 20, 100)  # the examples are millions of small objects, with no cycles
    torch.manual_seed(seed)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
        gc.set_threshold(*collecting)


def in_batches(
    examples: Sequence[T], size: int, length: Callable[[T], float], rng: random.Random, parts: int = 1
) -> list[list[T]]:
    """Shuffled batches of examples of about the same length, which wastes little on padding.

    With `parts`, only each part of a batch is alike, so that they can be sorted more finely and still mix.
    The longest part comes first, which lets threads finish together.
    """
    shuffled, runs = rng.sample(list(examples), len(examples)), []
    each, pooled = math.ceil(size / parts), 16 * parts**2
    for start in range(0, len(shuffled), each * pooled):
        ordered = sorted(shuffled[start : start + each * pooled], key=length)
        runs += [ordered[first : first + each] for first in range(0, len(ordered), each)]
    rng.shuffle(runs)
    batches = (runs[first : first + parts] for first in range(0, len(runs), parts))
    return [list(chain(*sorted(batch, key=lambda run: (-len(run), -length(run[-1]))))) for batch in batches]


def _optimizers(model: nn.Module, settings: LoopSettings) -> list[torch.optim.Optimizer]:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    matrices = []
    for name, weight in model.named_parameters():
        pretrained = "backbone." in name
        matrix = weight.ndim == 2 and min(weight.shape) > 4 and "weight" in name and "embedding" not in name
        if settings.optimizer == "muon" and matrix and not pretrained:
            matrices.append(weight)
            continue
        rate = settings.pretrained_learning_rate if pretrained else settings.learning_rate
        groups.setdefault((rate, settings.weight_decay * (weight.ndim > 1)), []).append(weight)
    adam = torch.optim.AdamW(
        [{"params": ws, "peak": rate, "weight_decay": decay} for (rate, decay), ws in groups.items()],
        betas=(0.9, 0.98),
        fused=True,
    )
    muon = {"params": matrices, "peak": settings.learning_rate, "weight_decay": settings.weight_decay}
    return (
        [adam, Muon([muon], pool(settings.threads).map if settings.threads > 1 else map)]
        if matrices
        else [adam]
    )


def _restore(run: Run) -> dict[str, Any] | None:
    if not (run.checkpoint and run.checkpoint.exists()):
        return None
    try:
        saved = torch.load(run.checkpoint, map_location="cpu", weights_only=True)
        if saved["fingerprint"] == run.fingerprint:
            print(f"{run.name}: resuming from step {saved['progress']['step']}", file=sys.stderr)
            return saved
        reason = "it was made from other data, settings or code"
    except (OSError, RuntimeError, EOFError, KeyError, pickle.UnpicklingError):
        reason = "it is damaged"
    print(f"{run.name}: refusing {run.checkpoint}, because {reason}; starting afresh", file=sys.stderr)
    return None


def _copy(model: nn.Module) -> dict[str, Tensor]:
    return {name: weight.detach().clone() for name, weight in model.state_dict().items()}


def _backward(model: nn.Module, objective: Objective, batch: Sequence[Any], settings: LoopSettings) -> float:
    """Leaves the gradient of the whole batch's mean loss in every process."""
    rank, world = (
        (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
    )
    device = next(model.parameters()).device
    total = torch.zeros((), device=device)
    share = batch[rank::world]
    size = max(math.ceil(len(share) / settings.accumulation), 1)
    parts = [share[first : first + size] for first in range(0, len(share), size)]

    def loss_of(part: Sequence[Any]) -> Tensor:
        with torch.autocast(device.type, torch.bfloat16, settings.mixed_precision and device.type == "cuda"):
            return objective.loss(model, part) * len(part) / len(batch)

    if settings.threads > 1 and device.type == "cpu":
        total = backward_in_threads(model, loss_of, parts, settings.threads)
    else:
        for loss in map(loss_of, parts):
            loss.backward()
            total += loss.detach()
    if world > 1:
        for weight in model.parameters():
            weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad
            distributed.all_reduce(weight.grad)
        distributed.all_reduce(total)
    return total.item()


def fit(model: nn.Module, objective: Objective, settings: LoopSettings, run: Run) -> None:
    """Train `model` in place. It ends in evaluation mode, with the weights that `settings.keep` names."""
    rank = distributed.get_rank() if distributed.is_initialized() else 0
    model.to(settings.pick_device())
    optimizers = _optimizers(model, settings)
    live = model.state_dict()
    average = _copy(model) if settings.averaging else live
    best: dict[str, Tensor] = {}
    progress: dict[str, Any] = {
        "epoch": 0,
        "batch": 0,
        "step": 0,
        "loss": 0.0,
        "score": -math.inf,
        "curve": [],
    }

    def measure(metrics: dict[str, float]) -> None:
        nonlocal best
        training_weights = _copy(model)
        model.load_state_dict(average)
        held_out = objective.measure(model.eval())
        score = next(iter(held_out.values()), 0.0)
        if settings.keep == "best" and score > progress["score"]:
            best, progress["score"] = _copy(model), score
        model.load_state_dict(training_weights)
        progress["curve"].append((progress["step"], metrics | held_out))
        run.listener(*progress["curve"][-1])

    def save() -> None:
        if rank == 0 and run.checkpoint:
            state: dict[str, Any] = {"model": live, "average": average, "best": best}
            state["optimizers"] = [optimizer.state_dict() for optimizer in optimizers]
            with replacing(run.checkpoint) as draft, draft.open("wb") as stream:
                try:
                    torch.save({**state, "progress": progress, "fingerprint": run.fingerprint}, stream)
                except RuntimeError as error:  # torch's way of passing on a failed write
                    raise error.__context__ or error from None

    if saved := _restore(run):
        model.load_state_dict(saved["model"])
        for optimizer, state in zip(optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(state)
        for name, weight in average.items():
            weight.copy_(saved["average"][name])
        best, progress = saved["best"], saved["progress"]
        for point in progress["curve"]:
            run.listener(*point)
    elif settings.keep == "best":
        measure({})

    saved_at = time.monotonic()
    while progress["epoch"] < settings.epochs and progress["step"] != settings.max_steps:
        batches = objective.batches(progress["epoch"])
        model.train()
        title = f"{run.name} {progress['epoch'] + 1}/{settings.epochs}"
        pace = 0.2 if sys.stderr.isatty() else 30.0
        for batch in tqdm(
            batches[progress["batch"] :], title, mininterval=pace, maxinterval=60, disable=rank > 0
        ):
            # Seeding each step makes a resumed run the same as one that was never stopped.
            torch.manual_seed(hash((run.seed, progress["step"], rank)) % 2**63)
            done = (progress["epoch"] + (progress["batch"] + 0.5) / len(batches)) / settings.epochs
            for group in (group for optimizer in optimizers for group in optimizer.param_groups):
                group["lr"] = group["peak"] * min(done / settings.warmup, (1 - done) / (1 - settings.warmup))
            model.zero_grad()
            loss = _backward(model, objective, batch, settings)
            if not math.isfinite(loss):
                raise InputError(
                    f"{run.name}: the loss is {loss} at step {progress['step']}; lower learning_rate"
                )
            nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
            for optimizer in optimizers:
                optimizer.step()
            progress.update(
                batch=progress["batch"] + 1, step=progress["step"] + 1, loss=progress["loss"] + loss
            )
            if settings.averaging:
                span = min(settings.averaging * settings.epochs * len(batches), progress["step"] / 4)
                for name, weight in average.items():
                    if weight.is_floating_point():
                        weight.lerp_(live[name], 1 / max(span, 1))
            if progress["step"] == settings.max_steps:
                break
            if time.monotonic() - saved_at > settings.checkpoint_seconds:
                save()
                saved_at = time.monotonic()
        measure({"loss": progress["loss"] / max(progress["batch"], 1)})
        progress.update(epoch=progress["epoch"] + 1, batch=0, loss=0.0)
        save()
    model.load_state_dict(best or average)
    model.eval()
