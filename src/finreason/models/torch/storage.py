"""The torch modules of an ensemble, to and from a folder of safetensors."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from finreason.errors import InputError
from finreason.models.design import Design, member_file
from finreason.models.torch.generator import Generator
from finreason.models.torch.pretrained import Backbone
from finreason.models.torch.retriever import Retriever, make_retriever


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def save_member(folder: Path, member: int, model: nn.Module) -> None:
    """Weights are stored in half precision, and computed with in single."""
    weights = {
        name: (weight.half() if weight.is_floating_point() else weight).cpu().contiguous()
        for name, weight in model.state_dict().items()
    }
    member_file(folder, member).write_bytes(save(weights))
    for part in model.modules():
        if isinstance(part, Backbone) and member == 0:
            part.save_description(folder / "encoder")


def load_member(folder: Path, member: int, model: nn.Module, device: torch.device | None = None) -> None:
    path = member_file(folder, member)
    try:
        model.load_state_dict(load_file(path))
    except (OSError, RuntimeError, SafetensorError) as error:
        raise InputError(f"{path}: these weights cannot be loaded: {str(error).splitlines()[0]}") from error
    model.to(device).eval()


def load_retriever(
    folder: Path, design: Design, member: int, device: torch.device | None = None
) -> Retriever:
    model = make_retriever(design.encoder, design.vocabulary, folder / "encoder")
    load_member(folder, member, model, device)
    return model


def load_generator(
    folder: Path, design: Design, member: int, device: torch.device | None = None
) -> Generator:
    model = Generator(design.encoder, design.vocabulary, folder / "encoder")
    load_member(folder, member, model, device)
    return model
