"""One small model on several cores: each thread takes whole parts of a batch.

torch's own threads share out single operations, which are too short here to gain from it.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from finreason.config import cores
from finreason.models.torch.encoder import NOISE


@cache
def pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(threads, cores()), initializer=torch.set_flush_denormal, initargs=(True,))


def backward_in_threads(
    model: nn.Module, loss_of: Callable[[Any], Tensor], parts: Sequence[Any], threads: int
) -> Tensor:
    """Sets the gradient of the parts' summed loss, and returns that loss.

    Each part has noise of its own and the sum has a fixed order, so the number of cores changes nothing.
    """
    weights = [weight for weight in model.parameters() if weight.requires_grad]

    def work(part: Any, seed: int) -> tuple[Tensor, Sequence[Tensor | None]]:
        NOISE.set(torch.Generator().manual_seed(seed))
        loss = loss_of(part)
        return loss.detach(), torch.autograd.grad(loss, weights, allow_unused=True)

    total = torch.zeros(())
    for loss, gradients in pool(threads).map(work, parts, torch.randint(2**31, (len(parts),)).tolist()):
        total += loss
        for weight, gradient in zip(weights, gradients, strict=True):
            if gradient is not None:
                weight.grad = gradient.contiguous() if weight.grad is None else weight.grad + gradient
    return total
