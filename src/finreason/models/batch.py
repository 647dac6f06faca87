"""Inputs padded into arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from finreason.features.inputs import STREAM_FEATURES, Inputs
from finreason.features.items import Link

Array = Any  # numpy's; the torch modules make tensors of them
RELATIONS = 15
GAP = 6  # empty places between two examples' streams, as wide as the convolutions reach in one layer
_AT_ONCE, _PAIRS = 64, 2_000_000  # examples in a batch, and pairs of their items: about 100 bytes each


@dataclass
class Links:
    """Few words have any link, so an example lists only its P routes, each a word and a kind of link."""

    weights: Array  # [B, C, P] how strongly each route reaches each item
    routes: Array  # [B, P] word * len(Link) + kind
    sources: Array  # the routes of the whole batch, by kind, as indices into the flattened words
    counts: list[int]  # of each kind in `sources`
    slots: Array  # [B, P] each route's index in `sources`


@dataclass
class Batch:
    words: Array  # [B, Q]
    word_features: Array
    word_mask: Array
    features: Array  # [B, C, F]
    item_mask: Array
    links: Links
    relations: Array  # [RELATIONS, B, C, C]
    stream: Array  # [S], all the examples' streams end to end
    stream_features: Array
    stream_mask: Array
    segments: Array  # [S] the segment of each word; gaps belong to segment 0
    anchors: Array  # [B, C, 3], counted from 1; 0 for none
    stream_starts: list[int]
    texts: list[tuple[list[str], list[str]] | None]


def batches_of(sizes: Sequence[int]) -> Iterator[list[int]]:
    """For answering: the places of examples with so many items, like with like, in bounded memory."""
    part: list[int] = []
    for place in sorted(range(len(sizes)), key=sizes.__getitem__):
        if part and (len(part) == _AT_ONCE or (len(part) + 1) * sizes[place] ** 2 > _PAIRS):
            yield part
            part = []
        part.append(place)
    if part:
        yield part


def pad(arrays: Sequence[np.ndarray], fill: float = 0) -> np.ndarray:
    shape = map(max, zip(*(array.shape for array in arrays), strict=True))
    padded = np.full((len(arrays), *shape), fill, arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return padded


def _bits(array: np.ndarray, count: int) -> np.ndarray:
    return np.unpackbits(array[..., None].view(np.uint8), axis=-1, count=count, bitorder="little")


def _links(inputs: Sequence[Inputs]) -> Links:
    weights, routes = [], []
    for one in inputs:
        words, kinds = _bits(np.bitwise_or.reduce(one.links, axis=0), len(Link)).nonzero()
        hits = (one.links[:, words] >> kinds & 1).astype(np.float32)
        weights.append(hits / np.sqrt(np.maximum(hits @ (kinds[:, None] == kinds), 1), dtype=np.float32))
        routes.append(words * len(Link) + kinds)
    padded = pad([np.append(route, -1) for route in routes], -1)
    words, kinds = np.divmod(padded, len(Link))
    words += np.arange(len(inputs))[:, None] * max(len(one.words) for one in inputs)
    real = np.flatnonzero(padded >= 0)
    order = real[np.argsort(kinds.flat[real], kind="stable")]
    slots = np.full(padded.shape, len(order))
    slots.flat[order] = np.arange(len(order))
    return Links(
        np.pad(pad(weights), ((0, 0), (0, 0), (0, 1))),
        padded.clip(0),
        words.flat[order],
        np.bincount(kinds.flat[real], minlength=len(Link)).tolist(),
        slots,
    )


def _relations(places: np.ndarray, values: np.ndarray) -> np.ndarray:
    """[relation, b, i, j]: how item j stands to item i."""
    row, column, sentence, year, position = (places[..., k] for k in range(5))

    def apart(numbers: np.ndarray, known: np.ndarray) -> np.ndarray:
        marked = np.where(known, numbers, np.nan).astype(np.float32)
        return marked[:, None, :] - marked[:, :, None]

    rows, columns, years = apart(row, row >= 0), apart(column, column >= 0), apart(year, year > 0)
    same_sentence = apart(sentence, sentence >= 0) == 0
    words, sizes = apart(position, sentence >= 0), apart(np.abs(values), values != 0)
    return np.stack(
        [
            rows == 0,
            columns == 0,
            same_sentence,
            (rows == 0) & (columns == 1) | same_sentence & (words > 0) & (words < 7),
            (rows == 0) & (columns == -1) | same_sentence & (words < 0) & (words > -7),
            (columns == 0) & (rows == 1),
            (columns == 0) & (rows == -1),
            (rows > 0) | same_sentence & (words > 0),
            years == 0,
            years == 1,
            years == -1,
            years < 0,
            sizes == 0,
            sizes > 0,
            np.abs(apart(np.log(np.abs(values) + 1e-9), values != 0)) < 0.7,
        ]
    )


def collate(inputs: Sequence[Inputs]) -> Batch:
    total = sum(len(one.stream) + GAP for one in inputs)
    stream, flags, segments = np.zeros(total, np.int64), np.zeros(total, np.uint8), np.zeros(total, np.int64)
    anchors, starts, word, segment = [], [], 0, 1
    for one in inputs:
        span = slice(word, word + len(one.stream))
        stream[span], flags[span] = one.stream, one.stream_flags
        segments[span] = np.repeat(np.arange(len(one.lengths)) + segment, one.lengths)
        anchors.append(np.where(one.anchors < 0, 0, one.anchors + np.array([word + 1, segment, segment])))
        starts.append(word)
        word, segment = span.stop + GAP, segment + len(one.lengths)
    places, values = pad([one.places for one in inputs], -1), pad([one.values for one in inputs])
    return Batch(
        pad([one.words for one in inputs]).astype(np.int64),
        pad([one.word_features for one in inputs]).astype(np.float32),
        pad([np.ones(len(one.words), bool) for one in inputs]),
        pad([one.features for one in inputs]).astype(np.float32),
        pad([np.ones(len(one.values), bool) for one in inputs]),
        _links(inputs),
        _relations(places, values).astype(np.float32),
        stream,
        _bits(flags, STREAM_FEATURES).astype(np.float32),
        segments > 0,
        segments,
        pad(anchors).astype(np.int64),
        starts,
        [one.texts for one in inputs],
    )
