"""The shape of a retriever or generator, as its design.json holds it."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from finreason.config import build, require
from finreason.errors import InputError
from finreason.features.inputs import ITEM_FEATURES
from finreason.features.vocabulary import Vocabulary
from finreason.files import read_json, write_json
from finreason.models import legacy
from finreason.models.decoding.choices import Reading

HEADS = 4


@dataclass(frozen=True)
class EncoderSettings:
    pretrained: str | None = None  # a Hugging Face name or folder; None for the compact encoder
    max_length: int = 512  # of a pretrained encoder's input
    width: int = 128
    layers: int = 2
    word_width: int = 64
    convolutions: int = 2  # over labels and sentences; 0 reads them as bags of words
    cross_attention: bool = False  # before the last layer, each item attends to the question's words
    dropout: float = 0.1
    word_dropout: float = 0.1

    def __post_init__(self) -> None:
        require(self.width > 0 and self.width % (2 * HEADS) == 0, f"width must be a multiple of {2 * HEADS}")
        require(0 <= self.dropout < 1 and 0 <= self.word_dropout < 1, "a dropout must be in [0, 1)")
        require(self.word_width > 0 and self.max_length > 16, "word_width and max_length are too small")


@dataclass(frozen=True)
class Design:
    """All that is needed to build the networks again."""

    encoder: EncoderSettings
    members: int
    vocabulary: Vocabulary
    reading: Reading | None = None  # a generator's
    item_features: tuple[str, ...] = ITEM_FEATURES  # those that its weights were trained on


def save_design(folder: Path, design: Design) -> None:
    write_json(folder / "design.json", asdict(design) | {"item_features": ITEM_FEATURES})


def load_design(folder: Path) -> Design:
    return build(Design, legacy.design(read_json(folder / "design.json")), str(folder / "design.json"))


def member_file(folder: Path, member: int) -> Path:
    return folder / f"member-{member}.safetensors"


def read_weights(path: Path) -> dict[str, np.ndarray]:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: these weights cannot be loaded: {error}") from error


def member_weights(folder: Path, design: Design, member: int) -> dict[str, np.ndarray]:
    """Lined up by name with today's features. One that the member never saw counts for nothing."""
    weights, known = read_weights(member_file(folder, member)), design.item_features
    if lost := sorted(set(known) - set(ITEM_FEATURES)):
        raise InputError(f"{folder / 'design.json'}: the feature {lost[0]} needs a newer finreason")
    if (stored := weights.get("encoder.describe.weight")) is not None:
        columns = [known.index(name) if name in known else -1 for name in ITEM_FEATURES]
        columns += range(len(known), stored.shape[1])
        weights["encoder.describe.weight"] = np.pad(stored, ((0, 0), (0, 1))).take(columns, 1)
    return weights
