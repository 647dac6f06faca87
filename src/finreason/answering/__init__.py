"""Question in, audited answer out: the only inference path."""

from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from finreason.answering.answer import Answer, Evidence
from finreason.models.bundle import APOLLO, PROMPTED, kind_of, read_manifest

if TYPE_CHECKING:
    from finreason.answering.answerer import Answerer
    from finreason.answering.prompted import PromptedAnswerer

AnyAnswerer: TypeAlias = "Answerer | PromptedAnswerer"

__all__ = ["Answer", "AnyAnswerer", "Evidence", "load"]


def load(folder: Path) -> AnyAnswerer:
    """The models are imported here, so that those who only read answers do not wait for them."""
    if kind_of(read_manifest(folder, APOLLO, PROMPTED)) == PROMPTED:
        from finreason.answering.prompted import PromptedAnswerer

        return PromptedAnswerer.load(folder)
    from finreason.answering.answerer import Answerer

    return Answerer.load(folder)
