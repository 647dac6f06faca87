"""The torch modules of an ensemble, to and from a folder of safetensors."""

from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import save
from torch import nn

from finreason.errors import InputError
from finreason.models.design import Design, member_file, member_weights
from finreason.models.torch.generator import Generator
from finreason.models.torch.pretrained import Backbone
from finreason.models.torch.retriever import Retriever, make_retriever

Network = TypeVar("Network", bound=nn.Module)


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


def _load(model: Network, folder: Path, design: Design, member: int, device: torch.device | None) -> Network:
    weights = member_weights(folder, design, member)
    try:
        model.load_state_dict({name: torch.from_numpy(weight) for name, weight in weights.items()})
    except RuntimeError as error:
        path, cause = member_file(folder, member), str(error).splitlines()[0]
        raise InputError(f"{path}: these weights cannot be loaded: {cause}") from error
    return model.to(device).eval()


def load_retriever(
    folder: Path, design: Design, member: int, device: torch.device | None = None
) -> Retriever:
    model = make_retriever(design.encoder, design.vocabulary, folder / "encoder")
    return _load(model, folder, design, member, device)


def load_generator(
    folder: Path, design: Design, member: int, device: torch.device | None = None
) -> Generator:
    model = Generator(design.encoder, design.vocabulary, folder / "encoder")
    return _load(model, folder, design, member, device)
