"""Bringing back the folder that a version was trained in, and training it again."""

from pathlib import Path

from finreason.errors import InputError
from finreason.evaluation import load_results
from finreason.ops import project, registry, snapshots, workspace
from finreason.ops.registry import Version


def restore(version: Version, folder: Path) -> str:
    """The version's code, parameters, data and lock files, in a new folder. Returns its commit."""
    if "snapshot" not in version.tags:
        raise InputError(
            f"version {version.number} did not come from the pipeline, so there is nothing to restore"
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already holds files; name a new folder with --out")
    try:
        commit = snapshots.restore(version.tags["snapshot"], folder)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from error
    workspace.pull(folder, project.DATA_STAGES)
    return commit


def retrain(version: Version, folder: Path, commit: str) -> tuple[int, list[str]]:
    """Train in a restored folder. Returns the number of held-out questions, and those answered otherwise."""
    workspace.repro(folder, ["--single-item", "--force", *project.MODEL_STAGES], commit)
    then, now = (
        {(result.source, result.id): result.program for result in load_results(path)}
        for path in (registry.download(version, registry.RESULTS), folder / project.RESULTS)
    )
    return len(then), [key[1] for key in then if key not in now or now[key] != then[key]]
