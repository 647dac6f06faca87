"""What the stages that train APOLLO share: their settings, their data and their tracking."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from finreason.datasets.records import Record, load_records
from finreason.files import read_json, sha256, write_text
from finreason.models.bundle import APOLLO, read_manifest, verify
from finreason.ops import project, registry
from finreason.ops.registry import lineage, tracking


@dataclass(frozen=True)
class Job:
    train: list[Record]
    holdout: list[Record]
    out: Path
    checkpoints: Path
    listener: Callable[[int, dict[str, float]], None]


def prepared(*splits: str) -> list[list[Record]]:
    return [load_records(project.PREPARED / f"{split}.jsonl") for split in splits]


@cache
def _start_folder(name: str) -> str:
    planned = read_json(project.PLAN / "models.json").get(name, {})  # an alias may have moved since
    model = registry.resolve_model(planned.get("version", name))
    verify(model.folder, read_manifest(model.folder, APOLLO))
    print(f"Going on from model {model.version}.")
    return str(model.folder)


def with_start(settings: Any) -> Any:
    """The settings, with a folder for a `start` that names a version or an alias."""
    return replace(settings, start=_start_folder(settings.start)) if settings.start else settings


@contextmanager
def job(stage: str, params: dict[str, Any], settings: Any, uses: Sequence[str] = ()) -> Iterator[Job]:
    """`uses` names the earlier stages whose models this one reads."""
    here = Path()
    data = lineage.data_hashes(here, ("train", "holdout"))
    inputs = lineage.digest([stage, asdict(settings), data, [sha256(project.MODELS / name) for name in uses]])
    tags = {
        "profile": params["profile"],
        "data": "sample" if project.uses_sample(params) else "real",
        "commit": project.commit(here),
        **project.flatten({"sha256": data}),
    }
    out = project.MODELS / stage
    with tracking.tracked(stage, inputs, asdict(settings), tags) as run:
        train, holdout = prepared(*data)
        yield Job(train, holdout, out, project.CHECKPOINTS / params["profile"] / stage, run.listen)
        run.tag(f"made_{stage}", sha256(out))
    losses = (f"{step},{point['loss']}\n" for step, point in sorted(run.curve.items()) if "loss" in point)
    write_text(project.CURVES / f"{stage}.csv", "".join(["step,loss\n", *losses]))
