"""What traffic is compared with: a window that the user adopted, or else the model's held-out questions."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from finreason.answering import load
from finreason.datasets.benchmarks import read_dataset
from finreason.datasets.fetch import data_folder
from finreason.datasets.records import BENCHMARKS
from finreason.files import sha256
from finreason.models.bundle import read_manifest
from finreason.ops import project, registry
from finreason.ops.monitoring import state
from finreason.ops.monitoring.observations import Observation
from finreason.ops.monitoring.windows import Window, dataset_window


@dataclass(frozen=True)
class Reference:
    name: str
    observations: list[Observation]
    adopted: bool = False


def adopt(window: Window) -> None:
    """It stays the reference, whichever model is the champion, until another window is adopted."""
    with state.changing("reference") as stored:
        stored["name"] = f"{window.name}, adopted on {datetime.now(UTC):%Y-%m-%d}"
        stored["observations"] = [asdict(one) for one in window.observations]


def adopted_reference() -> Reference | None:
    stored = state.read("reference")
    return (
        Reference(stored["name"], [Observation(**one) for one in stored["observations"]], True)
        if stored
        else None
    )


def held_out_reference(model: registry.ResolvedModel, max_rows: int) -> Reference | None:
    name, files = _held_out(model)
    if not files:
        return None
    # The model answers them once, the first time that it is monitored.
    inputs = (model.version, read_manifest(model.folder)["fingerprint"], max_rows, *map(sha256, files))
    key = f"held out {hashlib.sha256(repr(inputs).encode()).hexdigest()}"
    if not (stored := state.read(key)):
        window = answered(name, files, model, max_rows)
        with state.changing(key) as stored:
            stored["observations"] = [asdict(one) for one in window.observations]
    return Reference(name, [Observation(**one) for one in stored["observations"]])


def answered(name: str, files: Sequence[Path], model: registry.ResolvedModel, max_rows: int) -> Window:
    records = [record for file in files for record in read_dataset(file)]
    return dataset_window(name, records, load(model.folder), model.version, max_rows)


def _held_out(model: registry.ResolvedModel) -> tuple[str, list[Path]]:
    """A registered version keeps its own. The packaged model has none, but never saw the benchmarks' dev."""
    if model.version.isdecimal():
        stored = registry.download(registry.get(model.version), registry.GATE_SET)
        return f"the held-out questions of version {model.version}", [stored]
    prepared = project.root() / project.PREPARED / "dev.jsonl"
    if model.version != registry.PACKAGED_NAME and prepared.is_file():
        return "the project's dev questions", [prepared]
    folder = data_folder()
    return "the benchmarks' dev questions", [
        folder / name / "dev.json" for name in BENCHMARKS
    ] if folder else []
