"""An ensemble of retrievers or generators as a folder: JSON and safetensors, no pickle."""

from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from finreason.config import build
from finreason.errors import InputError
from finreason.files import read_json, write_json
from finreason.models.choices import Reading
from finreason.models.encoder import EncoderSettings
from finreason.models.generator import Generator
from finreason.models.pretrained import Backbone
from finreason.models.retriever import Retriever, make_retriever
from finreason.models.vocabulary import Vocabulary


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


def save_member(folder: Path, member: int, model: nn.Module) -> None:
    """Weights are stored in half precision, and computed with in single."""
    weights = {
        name: (weight.half() if weight.is_floating_point() else weight).cpu().contiguous()
        for name, weight in model.state_dict().items()
    }
    (folder / f"member-{member}.safetensors").write_bytes(save(weights))
    for part in model.modules():
        if isinstance(part, Backbone) and member == 0:
            part.save_description(folder / "encoder")


def load_member(folder: Path, member: int, model: nn.Module, device: torch.device | None = None) -> None:
    path = folder / f"member-{member}.safetensors"
    try:
        model.load_state_dict(load_file(path))
    except (OSError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{path}: these weights cannot be loaded: {str(error).splitlines()[0]}") from error
    model.to(device).eval()


def load_retrievers(folder: Path, device: torch.device | None = None) -> list[Retriever]:
    design = load_design(folder)
    models = [
        make_retriever(design.encoder, design.vocabulary, folder / "encoder") for _ in range(design.members)
    ]
    for member, model in enumerate(models):
        load_member(folder, member, model, device)
    return models


def load_generator(
    folder: Path, design: Design, member: int, device: torch.device | None = None
) -> Generator:
    model = Generator(design.encoder, design.vocabulary, folder / "encoder")
    load_member(folder, member, model, device)
    return model
