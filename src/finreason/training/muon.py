"""Muon, an optimiser for weight matrices (Jordan et al., 2024; scaled as in Liu et al., 2025)."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_POLYNOMIAL = (3.4445, -4.775, 2.0315)  # drives every singular value to about 1 in a few rounds
_ROUNDS = 4


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz iteration, on the matrix's shorter side."""
    if matrix.size(0) > matrix.size(1):
        return _orthogonal(matrix.T).T
    a, b, c = _POLYNOMIAL
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(_ROUNDS):
        square = x @ x.T
        x = torch.addmm(x, torch.addmm(square, square, square, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """Momentum whose matrices are made orthogonal, and scaled so that AdamW's learning rates carry over.

    torch's own computes in bfloat16, which most processors emulate slowly.
    """

    def __init__(self, groups: list[dict[str, Any]], each: Callable[..., Iterable[Tensor]] = map) -> None:
        """`each` is `map`, or that of a pool of threads."""
        super().__init__(groups, {"lr": 0.0})
        self.each = each

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights, ahead = [weight for weight in group["params"] if weight.grad is not None], []
            for weight in weights:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                ahead.append(weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM))
            for weight, update in zip(weights, self.each(_orthogonal, ahead), strict=True):
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(update, alpha=group["lr"] * 0.2 * max(weight.shape) ** 0.5)
