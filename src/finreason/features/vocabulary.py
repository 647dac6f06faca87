"""The words that a compact model knows, and how rare each is."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from finreason.features.words import Word

PADDING, UNKNOWN = 0, 1


@dataclass(frozen=True)
class Vocabulary:
    forms: tuple[str, ...]
    rarity: dict[str, float]  # inverse document frequency, scaled to (0, 1]; 1 for keys not listed

    @classmethod
    def fit(cls, texts: Iterable[list[Word]], size: int = 5000) -> "Vocabulary":
        forms: Counter[str] = Counter()
        keys: Counter[str] = Counter()
        total = 1
        for words in texts:
            total += 1
            forms.update({word.form for word in words})
            keys.update({word.key for word in words if word.key})
        known = sorted((form for form, count in forms.items() if count >= 3), key=lambda f: (-forms[f], f))
        rarity = {
            key: round(math.log(total / count) / math.log(total), 3)
            for key, count in sorted(keys.items())
            if count >= 4 and not key[0].isdigit()
        }
        return cls(("<pad>", "<unk>", *known[:size]), rarity)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {form: index for index, form in enumerate(self.forms)}

    def ids(self, words: Iterable[Word]) -> list[int]:
        index = self._index
        return [index.get(word.form, UNKNOWN) for word in words]

    def weight(self, key: str) -> float:
        """Every number weighs the same, so that no year is special."""
        return 0.0 if not key else 0.4 if key[0].isdigit() else self.rarity.get(key, 1.0)
