"""Running a stage of dvc.yaml in a folder of its own, from a snapshot to a snapshot.

Nothing is shared but the remote, so any worker can take any task, and no run can spoil another's files.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from finreason.config import home, read_yaml
from finreason.errors import CheckFailed, FinreasonError, InputError
from finreason.files import read_json, write_text
from finreason.ops import project
from finreason.ops.runs import remote, snapshots
from finreason.ops.stages import STAGES

_CHECKPOINT_POLL_SECONDS = 2


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder for one task. Those of tasks that were killed are cleared away first."""
    work = home() / "work"
    work.mkdir(parents=True, exist_ok=True)
    for other in filter(Path.is_dir, work.iterdir()):
        with suppress(Timeout), FileLock(other.with_suffix(".lock"), timeout=0):
            _clear(other)
    folder = work / uuid.uuid4().hex[:12]
    with FileLock(folder.with_suffix(".lock")):
        folder.mkdir()
        try:
            yield folder
        finally:
            _clear(folder)


def _clear(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.with_suffix(".lock").unlink(missing_ok=True)


def pull(folder: Path, stages: Sequence[str], allow_missing: bool = False) -> None:
    """Fetch the outputs of these stages."""
    if stages:
        with remote.dvc_project(folder) as repo:
            repo.pull(list(stages), force=True, allow_missing=allow_missing)


def repro(folder: Path, arguments: Sequence[str], commit: str) -> None:
    """`dvc repro`, raising the error that stopped the stage. No process outlives the call."""
    environment = {
        **project.QUIET_LIBRARIES,
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}",
        "FINREASON_HOME": str(home()),
        "FINREASON_PROJECT": str(folder.absolute()),  # so that the snapshot's own expectations apply
        "FINREASON_REMOTE": remote.address(),
        "FINREASON_COMMIT": commit,
        "PYTHONUNBUFFERED": "1",
        "TQDM_MININTERVAL": "30",
    }
    if data := os.environ.get("FINREASON_DATA"):
        environment["FINREASON_DATA"] = str(project.root() / Path(data).expanduser())
    (folder / project.STAGE_ERROR).unlink(missing_ok=True)
    with subprocess.Popen(
        [sys.executable, "-m", "dvc", "repro", "--no-run-cache", *arguments],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        process_group=0,
    ) as process:
        try:
            last = ""
            for line in process.stdout or ():
                print(line, end="", flush=True)
                last = line.strip() or last
            process.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if (folder / project.STAGE_ERROR).exists():
        failure = read_json(folder / project.STAGE_ERROR)
        raise (CheckFailed if failure["exit_code"] == CheckFailed.exit_code else InputError)(failure["error"])
    if process.returncode:
        raise FinreasonError(f"dvc repro failed: {last}")


@contextmanager
def _mirrored(checkpoints: Path, name: str) -> Iterator[None]:
    """Start from the remote's copy of a checkpoint folder, and keep that copy current until success."""
    remote.get_folder(name, checkpoints)

    def state() -> dict[Path, int]:
        found = (
            path
            for path in checkpoints.rglob("*")
            if path.is_file() and ".part" not in str(path.relative_to(checkpoints))
        )
        return {path: path.stat().st_mtime_ns for path in found}

    sent, stop = state(), threading.Event()

    def send() -> None:
        try:
            current = state()
            for path in sorted(current, key=current.__getitem__):  # in the order they were written
                if sent.get(path) != current[path]:
                    remote.put(path, f"{name}/{path.relative_to(checkpoints).as_posix()}")
                    sent[path] = current[path]
        except (OSError, InputError) as error:
            print(f"finreason: the checkpoint was not copied this time: {error}", file=sys.stderr)

    def watch() -> None:
        while not stop.wait(_CHECKPOINT_POLL_SECONDS):
            send()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    succeeded = False
    try:
        yield
        succeeded = True
    finally:
        stop.set()
        watcher.join()
        if succeeded:
            remote.remove(name)
        else:
            send()


def _lock(folder: Path) -> dict[str, Any]:
    return (
        read_yaml(folder / "dvc.lock") if (folder / "dvc.lock").exists() else {"schema": "2.0", "stages": {}}
    )


def _recall(folder: Path, stage: str) -> None:
    """Bring back the stage's last run, of whichever DAG, so that DVC skips the stage if it is current."""
    if last := snapshots.read_pointer(f"stages/{stage}"):
        lock = _lock(folder)
        lock["stages"][stage] = json.loads(last)
        write_text(folder / "dvc.lock", yaml.safe_dump(lock, sort_keys=False))
        pull(folder, [stage], allow_missing=True)


@contextmanager
def stage_done(stage: str, snapshot: str, force: bool = False) -> Iterator[tuple[Path, str]]:
    """Run one stage on a snapshot and push what it made. Yields the folder and the snapshot that follows."""
    with scratch_folder() as folder:
        commit = snapshots.restore(snapshot, folder)
        with remote.dvc_project(folder) as repo:
            upstream = repo.index.graph.successors(repo.stage.get_target(stage))
            inputs = sorted(other.addressing for other in upstream if other.addressing in STAGES)
        pull(folder, inputs)
        # The registry may have changed, which DVC cannot see, and registering again does no harm.
        if not force and not STAGES[stage].registers:
            _recall(folder, stage)
        try:
            with _mirrored(folder / project.CHECKPOINTS, f"checkpoints/{snapshot}-{stage}"):
                repro(folder, ["--single-item", stage], commit)
                with remote.dvc_project(folder) as repo:
                    repo.push([stage])
                following = snapshots.save(folder, commit)
        except CheckFailed as error:
            kept = f"failures/{snapshot[:12]}"
            for path in snapshots.files(folder, ["reports"]):
                remote.put(folder / path, f"{kept}/{path.as_posix()}")
            raise CheckFailed(f"{error} (reports/ is kept in {remote.address()}/finreason/{kept})") from error
        snapshots.write_pointer(f"stages/{stage}", json.dumps(_lock(folder)["stages"][stage]))
        yield folder, following
