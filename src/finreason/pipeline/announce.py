"""What the two registering stages share: keeping the project before, and saying what follows after."""

from pathlib import Path

from finreason.errors import CheckFailed
from finreason.files import write_json
from finreason.ops import project, registry
from finreason.ops.promotion import moves
from finreason.ops.runs import remote, snapshots


def keep_project(stage: str) -> str:
    """Push all that the stage rests on, and return the snapshot from which a version can be reproduced."""
    here = Path.cwd()
    remote.tell_dvc(here)
    with remote.dvc_project(here) as repo:
        repo.push([stage], with_deps=True)
    return snapshots.save(here, project.commit(here))


def announce(version: registry.Version, note: Path) -> None:
    """It becomes the champion if there is none, or if that one knows only the sample."""
    verdict = moves.promote_unopposed(version)
    write_json(note, {"format_version": 1, "version": version.number, "run_id": version.run_id})
    champion = registry.champion(version.family)
    print(f"Registered version {version.number}{', trained on the SAMPLE' * version.sample}.", end=" ")
    if champion is not None and champion.number == version.number:
        print("It is the champion.")
    elif verdict is not None:
        raise CheckFailed(verdict.summary)
    elif champion is not None and version.sample and not champion.sample:
        print(f"Version {champion.number}, trained on real data, stays the champion.")
    else:
        print(f"To put it through the gate: finreason models promote {version.number}")
