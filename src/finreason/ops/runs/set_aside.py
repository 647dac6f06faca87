"""In a run that nobody attends, one bad incoming file must not hold up the good ones."""

import re
from pathlib import Path

from finreason.errors import CheckFailed, InputError
from finreason.files import sha256
from finreason.ops import project, webhook
from finreason.ops.registry import lineage
from finreason.ops.runs import snapshots, workspace
from finreason.ops.stages import STAGES


def run_stage(stage: str, snapshot: str, force: bool = False) -> str:
    """If it fails over incoming files, run it on a snapshot without them. The originals stay in place."""
    alerts = {}
    while True:
        try:
            with workspace.stage_done(stage, snapshot, force) as (_, following):
                break
        except (CheckFailed, InputError) as error:
            if project.INCOMING.as_posix() not in STAGES[stage].reads.split():
                raise
            with workspace.scratch_folder() as folder:
                commit = snapshots.restore(snapshot, folder)
                if not (bad := _named(folder, str(error))):
                    raise
                for path in bad:
                    alerts[lineage.digest([path.as_posix(), sha256(folder / path)])] = (path, error)
                    (folder / path).unlink()
                snapshot = snapshots.save(folder, commit)
    for key, (path, cause) in alerts.items():
        print(text := f"{path} was set aside, and the run goes on without it: {cause}")
        told = f"set-aside/{key}"  # once for each content of a file, and not every hour
        message = {"event": "set_aside", "text": text, "file": path.as_posix()}
        if not snapshots.read_pointer(told) and webhook.notify(message):
            snapshots.write_pointer(told, "told")
    return following


def _named(folder: Path, message: str) -> list[Path]:
    """An error names its file, followed by a colon or in brackets."""
    incoming = snapshots.files(folder, [project.INCOMING.as_posix()])
    return [path for path in incoming if re.search(re.escape(path.as_posix()) + r"(:|\)| \()", message)]
