"""The line retriever's two networks as they are trained. models/line_retriever.py explains them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from finreason.models.line_retriever import SCOPES

_DROPOUT = 0.2  # of a series' context


class LineClassifier(nn.Module):
    def __init__(self, contexts: int, classes: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.EmbeddingBag(contexts, width, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.03)
        self.head = nn.Linear(width, classes + SCOPES)

    def forward(self, bags: Sequence[np.ndarray]) -> Tensor:
        flat, starts = (
            torch.from_numpy(np.concatenate(bags)),
            torch.tensor([0, *map(len, bags[:-1])]).cumsum(0),
        )
        kept = nn.functional.dropout(torch.ones(len(flat)), _DROPOUT, self.training)
        return self.head(self.embedding(flat, starts, kept).relu())


class LineRanker(nn.Module):
    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.hidden, self.head = nn.Linear(features, width), nn.Linear(width, 1)

    def forward(self, rows: Tensor) -> Tensor:
        return self.head(nn.functional.dropout(self.hidden(rows).relu(), 0.1, self.training))[..., 0]
