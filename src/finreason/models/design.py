"""The shape of a retriever or generator, as its design.json holds it."""

from dataclasses import asdict, dataclass
from pathlib import Path

from finreason.config import build, require
from finreason.features.vocabulary import Vocabulary
from finreason.files import read_json, write_json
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


def save_design(folder: Path, design: Design) -> None:
    write_json(folder / "design.json", asdict(design))


def load_design(folder: Path) -> Design:
    return build(Design, read_json(folder / "design.json"), str(folder / "design.json"))


def member_file(folder: Path, member: int) -> Path:
    return folder / f"member-{member}.safetensors"
