"""The reranker as it is trained. models/reranker.py explains it, and is the same without gradients."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

_DROPOUT = 0.3


class RerankerNetwork(nn.Module):
    def __init__(self, cues: int, features: int, width: int) -> None:
        super().__init__()
        self.cues = nn.Parameter(torch.randn(cues, width) * 0.05)
        self.features = nn.Parameter(torch.randn(features, 2, width) * 0.03)
        self.products = nn.Parameter(torch.full((width,), 0.2))
        self.sums = nn.Parameter(torch.randn(width) * 0.04)

    def _summed(self, table: Tensor, bags: Sequence[Tensor]) -> Tensor:
        names, starts = torch.cat(list(bags)), torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
        kept = nn.functional.dropout(torch.ones(len(names)), _DROPOUT, self.training)
        return nn.functional.embedding_bag(names, table, starts, mode="sum", per_sample_weights=kept)

    def forward(self, cues: Sequence[Tensor], programs: Sequence[Sequence[Tensor]]) -> Tensor:
        """[questions, programs]. Each tensor is a bag of indices."""
        counts = list(map(len, programs))
        question = self._summed(self.cues, cues).repeat_interleave(torch.tensor(counts), 0)
        first, second = self._summed(self.features.flatten(1), [p for ps in programs for p in ps]).chunk(2, 1)
        scores = (first * question) @ self.products + (second + question).relu() @ self.sums
        return pad_sequence(list(scores.split(counts)), batch_first=True, padding_value=-1e4)
