"""Retrievers score each fact of a page, row or sentence, for a query."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from finreason.models.batch import collate
from finreason.models.encoder import CompactText, Encoder, EncoderSettings
from finreason.models.features import Inputs, featurize
from finreason.models.pretrained import Backbone
from finreason.models.query import Query
from finreason.models.vocabulary import Vocabulary


class CompactRetriever(nn.Module):
    """Reads all of a page's facts at once, through their links to the question."""

    def __init__(self, settings: EncoderSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.encoder = Encoder(settings, CompactText(settings, len(vocabulary.forms)))
        self.head = nn.Linear(settings.width, 1)

    def prepare(self, query: Query) -> Inputs:
        return featurize(query, [query.view.facts], self.vocabulary)

    def forward(self, inputs: Sequence[Inputs], chosen: Sequence[Sequence[int]]) -> list[Tensor]:
        scores = self.head(self.encoder(collate(inputs, self.head.weight.device))[2])[..., 0]
        return [row[list(facts)] for row, facts in zip(scores, chosen, strict=True)]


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


Retriever = CompactRetriever | CrossEncoder


def make_retriever(settings: EncoderSettings, vocabulary: Vocabulary, saved: Path | None = None) -> Retriever:
    return CrossEncoder(settings, saved) if settings.pretrained else CompactRetriever(settings, vocabulary)


@torch.no_grad()
def score_facts(retrievers: Sequence[Retriever], queries: Sequence[Query]) -> list[np.ndarray]:
    """Each fact's score, averaged over an ensemble of retrievers of one design."""
    counts = [query.view.fact_count for query in queries]
    order = sorted((i for i, count in enumerate(counts) if count), key=counts.__getitem__)
    scores = [np.zeros(0, np.float32) for _ in queries]
    for start in range(0, len(order), 32):
        part = order[start : start + 32]
        inputs: list[Any] = [retrievers[0].prepare(queries[i]) for i in part]
        results = [retriever(inputs, [range(counts[i]) for i in part]) for retriever in retrievers]
        for i, *members in zip(part, *results, strict=True):
            scores[i] = torch.stack(members).float().mean(0).cpu().numpy()
    return scores
