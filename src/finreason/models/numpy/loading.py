"""Stored retrievers and generators, ready to answer. Only a pretrained encoder brings torch in."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from finreason.features.inputs import Inputs, featurize
from finreason.features.query import Query
from finreason.features.vocabulary import Vocabulary
from finreason.models.batch import batches_of, collate
from finreason.models.design import Design, load_design, member_weights
from finreason.models.numpy.encoder import CompactEncoder
from finreason.models.numpy.layers import Weights
from finreason.models.numpy.pointer import Pointer
from finreason.models.retrieval import FactScorer


class CompactScorer:
    def __init__(self, design: Design, weights: Weights) -> None:
        self._vocabulary, self._weights = design.vocabulary, weights
        self._encoder = CompactEncoder(design.encoder, weights.under("encoder."))

    def prepare(self, query: Query) -> list[Inputs]:
        return [featurize(query, [window], self._vocabulary) for window in query.view.windows]

    def score(self, prepared: Sequence[list[Inputs]]) -> list[np.ndarray]:
        windows = list(chain.from_iterable(prepared))
        scores: dict[int, np.ndarray] = {}
        for part in batches_of([len(window.values) for window in windows]):
            items = self._encoder(collate([windows[i] for i in part]))[2]
            scores.update(zip(part, self._weights.linear("head", items)[..., 0], strict=True))
        rows = (scores[i][: len(window.values)] for i, window in enumerate(windows))
        return [np.concatenate(list(islice(rows, len(one)))) for one in prepared]


def _members(folder: Path, design: Design) -> list[Weights]:
    np.empty(30 << 20, np.uint8)  # having freed so large a block, glibc reuses memory that it would map anew
    members = (member_weights(folder, design, member) for member in range(design.members))
    return [Weights({name: w.astype(np.float32, "F") for name, w in one.items()}) for one in members]


def load_scorers(folder: Path, vocabulary: Vocabulary | None = None) -> Sequence[FactScorer]:
    """If `vocabulary` equals their own they share it, and a page's words are looked up only once."""
    design = load_design(folder)
    if vocabulary == design.vocabulary:
        design = replace(design, vocabulary=vocabulary)
    if not design.encoder.pretrained:
        return [CompactScorer(design, weights) for weights in _members(folder, design)]
    from finreason.models.torch.storage import best_device, load_retriever

    return [load_retriever(folder, design, member, best_device()) for member in range(design.members)]


def load_pointers(folder: Path, design: Design) -> list[Pointer]:
    if not design.encoder.pretrained:
        return [
            Pointer(w, CompactEncoder(design.encoder, w.under("encoder."))) for w in _members(folder, design)
        ]
    from finreason.models.torch.storage import best_device, load_generator

    return [
        load_generator(folder, design, member, best_device()).pointer() for member in range(design.members)
    ]
