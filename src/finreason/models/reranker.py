"""The reranker gives each finished program a second opinion.

A generator picks one action at a time, and cannot take a first operand back however odd the result turns
out. The reranker sees the whole program with its result, as a bag of features beside the question's cues:

    score = products · (Q * P1) + sums · relu(Q + P2)

where Q, P1 and P2 are sums of embeddings. A program's probability is multiplied by exp(score).
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from finreason.files import read_json, write_json
from finreason.models import legacy
from finreason.models.bundle import read_manifest
from finreason.models.numpy.storage import load_small, save_small

SHORTLIST = 8  # programs reranked for one question


def numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(names)}


def known(index: dict[str, int], names: Iterable[str]) -> list[int]:
    return [found for found in map(index.get, names) if found is not None]


class Reranker:
    def __init__(self, cues: Sequence[str], features: Sequence[str], weights: dict[str, np.ndarray]) -> None:
        """`weights`: `cues` [cues, width], `features` [features, 2, width], `products` and `sums` [width]."""
        self._cues, self._features = numbered(cues), numbered(features)
        self._weights = {name: weight.astype(np.float32) for name, weight in weights.items()}

    def scores(self, cues: Sequence[str], programs: Sequence[Sequence[str]]) -> np.ndarray:
        w = self._weights
        question = w["cues"].take(known(self._cues, cues), 0).sum(0)
        bags = np.stack(
            [w["features"].take(known(self._features, features), 0).sum(0) for features in programs]
        )
        return bags[:, 0] @ (question * w["products"]) + np.maximum(bags[:, 1] + question, 0) @ w["sums"]

    def save(self, folder: Path) -> None:
        write_json(folder / "names.json", {"cues": list(self._cues), "features": list(self._features)})
        save_small(folder / "weights.safetensors", self._weights)

    @classmethod
    def of_bundle(cls, bundle: Path) -> "Reranker | None":
        version = read_manifest(bundle)["format_version"]
        if not (folder := bundle / legacy.reranker_folder(version)).is_dir():
            return None
        names, weights = read_json(folder / "names.json"), load_small(folder / "weights.safetensors")
        legacy.reranker(version, names, weights)
        return cls(names["cues"], names["features"], weights)
