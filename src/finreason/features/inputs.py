"""What an encoder is given for one query: words, items, and the links between them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress, repeat

import numpy as np

from finreason.features.history import HISTORY_FEATURES, history_features
from finreason.features.items import TRAITS, Item, Kind, Link
from finreason.features.lexicon import PADDING, Lexicon, Segment
from finreason.features.page_view import Group
from finreason.features.query import Query
from finreason.features.vocabulary import Vocabulary
from finreason.features.words import Word, loose, years_of

_NEARBY = Link.LABEL | Link.HEADER | Link.BEFORE | Link.AFTER | Link.YEAR | Link.LOOSE
_OVERLAP_LINKS = {
    "label": Link.LABEL | Link.BEFORE,
    "header": Link.HEADER | Link.AFTER,
    "caption": Link.CAPTION | Link.SENTENCE,
    **{kind.lower(): Link[kind] for kind in ("SECTION", "PHRASE", "LOOSE", "PAIR", "WIDE_PAIR")},
    "close": _NEARBY,
}
_OVERLAPS = np.array(list(_OVERLAP_LINKS.values()), np.uint16)
_WORD_MATCHES = np.array(
    [Link.LABEL, Link.HEADER, Link.CAPTION | Link.SECTION, Link.SENTENCE, Link.LOOSE, Link.YEAR, Link.VALUE],
    np.uint16,
)
_CLOSE = np.uint16(_OVERLAPS[-1])
# The columns of `Inputs.features`. A bundle stores its weights under these names.
ITEM_FEATURES = (
    *TRAITS,
    *(f"{of}_{name}_overlap" for of in ("own", "earlier", "telling", "relative") for name in _OVERLAP_LINKS),
    *("label_share_named", "header_share_named", "label_all_named", "header_all_named"),
    *(f"year_{how}" for how in "asked last first before between after unasked asked_earlier".split()),
    *HISTORY_FEATURES,
)
CLOSE_OVERLAP = ITEM_FEATURES.index("own_close_overlap")  # says best how well an item matches
WORD_FEATURES = len(_WORD_MATCHES) + 9
STREAM_FEATURES = 4
MAX_LABEL_WORDS = 24


@dataclass
class Inputs:
    """The stream is the text that the items stand in: labels, headers and sentences, end to end."""

    words: np.ndarray  # [Q] ids
    word_weights: np.ndarray  # [Q] rarity
    word_features: np.ndarray  # [Q, WORD_FEATURES]
    features: np.ndarray  # [C, ITEM_FEATURES]
    links: np.ndarray  # [C, Q] Link bits
    places: np.ndarray  # [C, 5] row, column, sentence, year, order in the sentence
    values: np.ndarray  # [C]
    stream: np.ndarray  # [S] ids
    stream_flags: np.ndarray  # [S] bits: in the question, in an earlier one, loosely, its year
    lengths: np.ndarray  # of the stream's segments
    anchors: np.ndarray  # [C, 3] its word in the stream, its label or sentence, its header; -1 for none
    texts: tuple[list[str], list[str]] | None = None  # question and stream, for a pretrained encoder


def featurize(query: Query, groups: list[Group], vocabulary: Vocabulary, keep_text: bool = False) -> Inputs:
    words, age_list = query.aged_words
    ages = np.array(age_list)
    items = [item for group in groups for item in group.items]
    links = _links(words, groups)
    values = np.clip([item.value for item in items], -1e18, 1e18).astype(np.float32)
    places = np.array([(i.row, i.column, i.sentence, i.year, i.position) for i in items], np.int32)
    kinds = np.array([item.kind for item in items])
    history = history_features(query, items, links, ages)
    weights = np.array([vocabulary.weight(word.key) for word in words], np.float32)
    segments, anchors = _segments(query, items)
    lengths = np.array([len(segment.words) for segment in segments], np.int32)
    stream = np.concatenate([segment.codes for segment in segments])
    ids, rarities = query.view.lexicon.known_to(vocabulary)
    flags = _stream_flags(words, age_list, query.view.lexicon)[stream]
    features = [
        np.concatenate([group.traits for group in groups]),
        _overlaps(links, weights, ages, kinds),
        _coverage(rarities[stream], flags, lengths, anchors),
        _years(words, age_list, places[:, 3]),
        history,
    ]
    return Inputs(
        np.array(vocabulary.ids(words), np.int32),
        weights,
        _word_features(words, ages, links, weights),
        np.concatenate(features, axis=1, dtype=np.float16),
        links,
        places,
        values,
        ids[stream],
        flags,
        lengths,
        anchors,
        (_spelled(words), _spelled(w for part in segments for w in part.words)) if keep_text else None,
    )


def _spelled(words: Iterable[Word]) -> list[str]:
    return [word.literal or word.form for word in words]


def _links(words: list[Word], groups: list[Group]) -> np.ndarray:
    probes: dict[str, list[int]] = {}
    previous = -1
    for q, word in enumerate(words):
        if word.key:
            probes.setdefault(word.key, []).append(q)
            if not word.literal:
                probes.setdefault(loose(word.key), []).append(q)
            if previous >= 0:
                probes.setdefault(f"{words[previous].key} {word.key}", []).extend((previous, q))
            previous = q
    found = np.concatenate([g.bits.take(list(map(g.index.get, probes, repeat(0))), 0) for g in groups], 1)
    links = np.zeros((len(words), found.shape[1]), np.uint16)
    for bits, positions in compress(zip(found, probes.values(), strict=True), found.max(1).tolist()):
        for q in positions:
            links[q] |= bits
    return np.ascontiguousarray(links.T)


def _overlaps(links: np.ndarray, weights: np.ndarray, ages: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """How much of the question each kind of link covers, and how far behind its best rival the item is."""
    hits = (links & _OVERLAPS[:, None, None]).astype(bool).astype(np.float32)
    own, earlier = weights * (ages == 0), weights * (ages > 0) / np.maximum(ages, 1, dtype=np.float32)
    telling = own * (1 - hits[-1].mean(axis=0)) ** 2  # a word that matches everything tells nothing
    scales = np.stack([w / (w.sum() + 0.3) for w in (own, earlier, telling)], axis=1)
    shares = (hits.reshape(-1, len(scales)) @ scales).reshape(*hits.shape[:2], -1).T
    best = np.zeros_like(shares[0])
    for rivals in (kinds <= Kind.ROW, kinds > Kind.ROW):
        if rivals.any():
            best[rivals] = shares[0][rivals].max(axis=0)
    return np.concatenate([*(shares * 2), np.exp((shares[0] - best) * 12)], axis=1)


def _segments(query: Query, items: list[Item]) -> tuple[list[Segment], np.ndarray]:
    view = query.view
    segments = [view.lexicon.segment("padding", [PADDING])]
    known: dict[tuple[str, int], tuple[int, int]] = {}
    length = 1

    def place(name: tuple[str, int], words: list[Word], limit: int | None = None) -> tuple[int, int]:
        nonlocal length
        known[name] = (len(segments), length) if words else (-1, -1)
        if words:
            segments.append(view.lexicon.segment(name, words[:limit]))
            length += len(segments[-1].words)
        return known[name]

    anchors: list[int] = []
    for item in items:
        word = first = second = -1
        if item.sentence >= 0:
            first, start = known.get(name := ("sentence", item.sentence)) or place(
                name, view.sentences[name[1]]
            )
            word = start + item.position if item.position >= 0 else -1
        if item.row >= 0:
            label, header = ("label", item.row), ("header", max(item.column, 0))
            first = (known.get(label) or place(label, view.table.labels[label[1]], MAX_LABEL_WORDS))[0]
            second = (known.get(header) or place(header, view.table.headers[header[1]], MAX_LABEL_WORDS))[0]
        anchors += word, first, second
    return segments, np.array(anchors, np.int32).reshape(-1, 3)


def _stream_flags(words: list[Word], ages: list[int], lexicon: Lexicon) -> np.ndarray:
    """For each word of the lexicon."""
    flags = bytearray(len(lexicon.words))
    for word, age in zip(words, ages, strict=True):
        if word.key:
            for code in lexicon.by_loose_key.get(loose(word.key), ()):
                if lexicon.words[code].key == word.key:
                    flags[code] |= 2 if age else 9 if word.form == "<year>" else 1
                flags[code] |= 0 if word.literal else 4
    return np.frombuffer(flags, np.uint8)


def _coverage(weights: np.ndarray, flags: np.ndarray, lengths: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """How much of the item's label and header the conversation names, and whether that is all of it."""
    starts = np.cumsum(lengths) - lengths
    total, named = np.add.reduceat(weights, starts), np.add.reduceat(weights * (flags > 0), starts)
    share = np.append(named / (total + 1e-6), 0)[anchors[:, 1:]]
    return np.concatenate([share, share > 0.99], axis=1)


def _years(words: list[Word], ages: list[int], years: np.ndarray) -> np.ndarray:
    asked = years_of(words[: ages.count(0)])
    low, high = min(asked, default=-9), max(asked, default=-9)
    dated = years > 0
    columns = [
        (years[:, None] == np.array(asked)).any(axis=1),
        years == high,
        years == low,
        years == low - 1,
        (low < years) & (years < high),
        dated & (years > high) & bool(asked),
        dated & (not asked),
        (years[:, None] == np.array(years_of(words[ages.count(0) :]))).any(axis=1),
    ]
    return np.stack(columns, axis=1)


def _word_features(words: list[Word], ages: np.ndarray, links: np.ndarray, weights: np.ndarray) -> np.ndarray:
    anywhere = np.bitwise_or.reduce(links, axis=0)
    years = np.array([word.value if word.form == "<year>" else 0 for word in words]) * (ages == 0)
    several = len(set(years[years > 0])) > 1
    columns = [
        weights,
        weights * (anywhere == 0),
        (links & _CLOSE > 0).mean(axis=0),
        ages == 0,
        ages == 1,
        ages == 2,
        ages > 2,
        (years == years.max()) & several,
        (years == years[years > 0].min(initial=9999)) & several,
    ]
    return np.concatenate(
        [anywhere[:, None] & _WORD_MATCHES > 0, np.stack(columns, axis=1)], 1, dtype=np.float16
    )
