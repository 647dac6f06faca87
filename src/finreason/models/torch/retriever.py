"""Retrievers score each fact of a page, row or sentence, for a query."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from finreason.features.inputs import Inputs, featurize
from finreason.features.query import Query
from finreason.features.vocabulary import Vocabulary
from finreason.models.batch import collate
from finreason.models.design import EncoderSettings
from finreason.models.torch.encoder import CompactText, Encoder, on_device
from finreason.models.torch.pretrained import Backbone


class CompactRetriever(nn.Module):
    """Reads all of a page's facts at once, through their links to the question."""

    def __init__(self, settings: EncoderSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.encoder = Encoder(settings, CompactText(settings, len(vocabulary.forms)))
        self.head = nn.Linear(settings.width, 1)

    def prepare(self, query: Query) -> list[Inputs]:
        return [featurize(query, [window], self.vocabulary) for window in query.view.windows]

    def forward(self, inputs: Sequence[list[Inputs]], chosen: Sequence[Sequence[int]]) -> list[Tensor]:
        batch = on_device(collate([window for one in inputs for window in one]), self.head.weight.device)
        pages = self.head(self.encoder(batch)[2]).split(list(map(len, inputs)))
        # Only a page's last window has padding, so its facts keep their numbers.
        return [page.flatten()[list(facts)] for page, facts in zip(pages, chosen, strict=True)]

    def score(self, prepared: Sequence[list[Inputs]]) -> list[np.ndarray]:
        return _every_fact(self, prepared, [sum(len(window.values) for window in one) for one in prepared])


class CrossEncoder(nn.Module):
    """APOLLO's retriever: a pretrained encoder reads the question with one fact at a time."""

    def __init__(self, settings: EncoderSettings, saved: Path | None) -> None:
        super().__init__()
        self.backbone = Backbone(settings, saved)
        self.head = nn.Linear(self.backbone.width, 1)

    def prepare(self, query: Query) -> Query:
        return query

    def forward(self, queries: Sequence[Query], chosen: Sequence[Sequence[int]]) -> list[Tensor]:
        pairs = [
            (
                " ".join([query.question, *(turn.question for turn in query.recent)]),
                query.view.fact_text(fact),
            )
            for query, facts in zip(queries, chosen, strict=True)
            for fact in facts
        ]
        scores = [
            self.head(self.backbone(*map(list, zip(*pairs[start : start + 32], strict=True)))[0][:, 0])[:, 0]
            for start in range(0, len(pairs), 32)
        ]
        return list(torch.cat(scores).split([len(facts) for facts in chosen]))

    def score(self, prepared: Sequence[Query]) -> list[np.ndarray]:
        return _every_fact(self, prepared, [query.view.fact_count for query in prepared])


@torch.no_grad()
def _every_fact(model: nn.Module, prepared: Sequence[Any], counts: list[int]) -> list[np.ndarray]:
    return [scores.float().cpu().numpy() for scores in model(prepared, list(map(range, counts)))]


Retriever = CompactRetriever | CrossEncoder


def make_retriever(settings: EncoderSettings, vocabulary: Vocabulary, saved: Path | None = None) -> Retriever:
    return CrossEncoder(settings, saved) if settings.pretrained else CompactRetriever(settings, vocabulary)
