"""The reranker and the models under lines/ are kept small: weights in a byte each, and names zipped."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from finreason.datasets.filings.store import unzipped, zipped
from finreason.files import parse_json, replacing
from finreason.models.design import read_weights
from finreason.models.numpy.layers import Weights

_SCALE = ".scale"  # of each row of a matrix


def save_names(path: Path, names: object) -> None:
    with replacing(path) as draft:
        draft.write_bytes(zipped(json.dumps(names).encode()))


def load_names(path: Path) -> Any:
    return parse_json(unzipped(path), path)


def save_small(path: Path, weights: Mapping[str, np.ndarray]) -> None:
    stored = dict(weights)
    for name, weight in weights.items():
        if weight.ndim > 1 and weight.size > 10_000:
            scale = (np.abs(weight).max(-1, keepdims=True) / 127).clip(1e-4).astype(np.float16)
            stored |= {name: np.rint(weight / scale).clip(-127, 127).astype(np.int8), name + _SCALE: scale}
    with replacing(path) as draft:
        draft.write_bytes(save(stored))


def load_small(path: Path) -> Weights:
    stored = {name: weight.astype(np.float32) for name, weight in read_weights(path).items()}
    return Weights({n: w * stored.get(n + _SCALE, 1) for n, w in stored.items() if not n.endswith(_SCALE)})
