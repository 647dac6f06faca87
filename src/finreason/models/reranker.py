"""The judge gives each finished program a second opinion.

A generator picks one action at a time, and cannot take a first operand back however odd the result turns
out. The judge sees the whole program with its result, as a bag of marks beside the question's bag of cues:

    score = products · (Q * P1) + sums · relu(Q + P2)

where Q, P1 and P2 are sums of embeddings. A program's probability is multiplied by exp(score).
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from finreason.errors import InputError
from finreason.files import read_json, write_json

SHORTLIST = 8  # programs judged for one question


def numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: index for index, name in enumerate(names)}


def known(index: dict[str, int], names: Iterable[str]) -> list[int]:
    return [found for found in map(index.get, names) if found is not None]


class Judge:
    def __init__(self, cues: Sequence[str], marks: Sequence[str], weights: dict[str, np.ndarray]) -> None:
        """`weights` holds `cues` [cues, width], `marks` [marks, 2, width], `products` and `sums` [width]."""
        self._cues, self._marks = numbered(cues), numbered(marks)
        self._weights = {name: weight.astype(np.float32) for name, weight in weights.items()}

    def scores(self, cues: Sequence[str], programs: Sequence[Sequence[str]]) -> np.ndarray:
        w = self._weights
        question = w["cues"].take(known(self._cues, cues), 0).sum(0)
        bags = np.stack([w["marks"].take(known(self._marks, marks), 0).sum(0) for marks in programs])
        return bags[:, 0] @ (question * w["products"]) + np.maximum(bags[:, 1] + question, 0) @ w["sums"]

    def save(self, folder: Path) -> None:
        write_json(folder / "names.json", {"cues": list(self._cues), "marks": list(self._marks)})
        halves = {name: weight.astype(np.float16) for name, weight in self._weights.items()}
        (folder / "weights.safetensors").write_bytes(save(halves))

    @classmethod
    def load(cls, folder: Path) -> "Judge":
        names, path = read_json(folder / "names.json"), folder / "weights.safetensors"
        try:
            return cls(names["cues"], names["marks"], load_file(path))
        except (OSError, SafetensorError) as error:
            raise InputError(f"{path}: these weights cannot be loaded: {error}") from error
