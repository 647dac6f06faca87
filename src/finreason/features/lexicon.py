"""The distinct words of a page, numbered, so that each is looked up once and not for every question."""

from collections.abc import Hashable
from itertools import chain
from typing import NamedTuple

import numpy as np

from finreason.features.vocabulary import Vocabulary
from finreason.features.words import Word, loose

PADDING = Word("<pad>", "")


class Segment(NamedTuple):
    """A sentence, a row's label or a column's header."""

    words: list[Word]
    codes: np.ndarray  # each word's place in the lexicon


class Lexicon:
    def __init__(self, texts: list[list[Word]]) -> None:
        self.words = list(dict.fromkeys(chain([PADDING], *texts)))
        self._codes = {word: code for code, word in enumerate(self.words)}
        self.by_loose_key: dict[str, list[int]] = {}
        for code, word in enumerate(self.words):
            if word.key:
                self.by_loose_key.setdefault(loose(word.key), []).append(code)
        self._segments: dict[Hashable, Segment] = {}
        self._known: list[tuple[Vocabulary, tuple[np.ndarray, np.ndarray]]] = []

    def segment(self, name: Hashable, words: list[Word]) -> Segment:
        if name not in self._segments:
            self._segments[name] = Segment(words, np.fromiter(map(self._codes.__getitem__, words), np.int32))
        return self._segments[name]

    def known_to(self, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
        """Each word's id and rarity."""
        for other, found in self._known:
            if other is vocabulary:
                return found
        rarities = np.array([vocabulary.weight(word.key) for word in self.words], np.float32)
        found = np.array(vocabulary.ids(self.words), np.int32), rarities
        self._known.append((vocabulary, found))
        return found
