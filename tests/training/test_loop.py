import random

import pytest
import torch

from finreason.errors import InputError
from finreason.training.loop import LoopSettings, Run, fit, in_batches
from finreason.training.muon import Muon


class Stop(Exception):
    pass


class Line:
    """Learns y = 3x. With `fails_at`, it stops in the middle of an epoch as a killed run would."""

    def __init__(self, fails_at=None, scores=None):
        self.calls, self.fails_at, self.scores = 0, fails_at, scores

    def batches(self, epoch):
        return [[(epoch + i + j) % 5 - 2.0 for j in range(4)] for i in range(6)]

    def loss(self, model, examples):
        self.calls += 1
        if self.calls == self.fails_at:
            raise Stop
        x = torch.tensor(examples)[:, None]
        return (model(x) - 3 * x).square().mean()

    def measure(self, model):
        return {"score": self.scores.pop(0)} if self.scores else {}


def train(folder, objective, fingerprint="same", dropout=0.2, **settings):
    torch.manual_seed(0)
    hidden = [torch.nn.Linear(8, 8)] if settings.get("optimizer") == "muon" else []  # a matrix for it
    model = torch.nn.Sequential(
        torch.nn.Linear(1, 8), *hidden, torch.nn.Dropout(dropout), torch.nn.Linear(8, 1)
    )
    points = []
    run = Run("line", folder / "checkpoint.pt", fingerprint, 0, lambda *point: points.append(point))
    defaults = {"epochs": 3, "learning_rate": 0.05, "checkpoint_seconds": 0, "device": "cpu"}
    fit(model, objective, LoopSettings(**defaults | settings), run)
    return torch.nn.utils.parameters_to_vector(model.parameters()), points


@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
def test_a_resumed_run_ends_exactly_as_an_unbroken_one(tmp_path, optimizer):
    whole, curve = train(tmp_path / "whole", Line(), averaging=0.2, optimizer=optimizer)
    with pytest.raises(Stop):
        train(tmp_path, Line(fails_at=10), averaging=0.2, optimizer=optimizer)
    rest = Line()
    resumed, resumed_curve = train(tmp_path, rest, averaging=0.2, optimizer=optimizer)
    assert rest.calls == 18 - 9
    assert torch.equal(resumed, whole)
    assert resumed_curve == curve
    assert curve[-1][1]["loss"] < curve[0][1]["loss"] / 2


@pytest.mark.parametrize("shape", [(8, 32), (32, 8)])
def test_muon_moves_as_far_along_a_weak_direction_as_along_a_strong_one(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    weight = torch.nn.Parameter(torch.zeros(shape))
    weight.grad = left * torch.logspace(0, -1.3, 8) @ right
    Muon([{"params": [weight], "lr": 1.0, "weight_decay": 0.0}]).step()
    along = -(left.T @ weight.detach() @ right.T).diagonal() / (0.2 * 32**0.5)
    assert 0.6 < along.min() <= along.max() < 1.25


@pytest.mark.parametrize("reason", ["other data", "damaged"])
def test_a_foreign_or_damaged_checkpoint_is_refused(tmp_path, capsys, reason):
    train(tmp_path, Line(), fingerprint="old")
    if reason == "damaged":
        (tmp_path / "checkpoint.pt").write_bytes((tmp_path / "checkpoint.pt").read_bytes()[:500])
    again = Line()
    train(tmp_path, again, fingerprint="new")
    assert again.calls == 18
    assert reason in capsys.readouterr().err


def test_accumulation_gives_the_same_update(tmp_path):
    parts = train(tmp_path / "parts", Line(), dropout=0, accumulation=3)[0]
    assert torch.allclose(parts, train(tmp_path, Line(), dropout=0)[0], atol=1e-4)


def test_the_starting_weights_are_kept_unless_beaten(tmp_path):
    start = train(tmp_path / "start", Line(), epochs=0)[0]
    assert torch.equal(train(tmp_path / "worse", Line(scores=[5, 4, 5, 3]), keep="best")[0], start)
    assert not torch.equal(train(tmp_path / "better", Line(scores=[5, 6, 4, 3]), keep="best")[0], start)


def test_a_missing_device_is_named(tmp_path):
    with pytest.raises(InputError, match="device cuda:99 is not available"):
        train(tmp_path, Line(), device="cuda:99")


def test_the_parts_of_a_batch_are_alike_within_and_unlike_each_other():
    batches = in_batches(range(1200), 12, float, random.Random(0), parts=3)
    assert sorted(number for batch in batches for number in batch) == list(range(1200))
    parts = [batch[first : first + 4] for batch in batches for first in (0, 4, 8)]
    assert sum(max(part) - min(part) for part in parts) / len(parts) < 20
    assert sum(max(batch) - min(batch) for batch in batches) / len(batches) > 300
