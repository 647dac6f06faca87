"""Training the members of an ensemble: side by side on CPU cores, or in turn under torchrun."""

import hashlib
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import torch
from torch import distributed, nn

from finreason.config import cores
from finreason.datasets.records import Record
from finreason.errors import FinreasonError, InputError
from finreason.files import replacing, sha256
from finreason.models.design import Design, save_design
from finreason.models.torch.storage import save_member
from finreason.source import files_used
from finreason.training.loop import Listener, LoopSettings, Run, seeded

_REPORT = "finreason-report "  # marks a worker's own lines on its standard output


@dataclass(frozen=True)
class Job:
    """`train(job, member, run)` returns one trained member."""

    name: str
    train: Callable[["Job", int, Run], nn.Module]
    design: Design
    settings: Any  # with `loop` and `seed`
    records: Sequence[Record]
    holdout: Sequence[Record]
    upstream: tuple[Path, ...] = ()  # the folders of the models that it builds on

    def fingerprint(self) -> str:
        code = files_used(self.train.__module__)
        data = [
            [(r.id, r.page.digest, r.turns, r.stage) for r in part] for part in (self.records, self.holdout)
        ]
        inputs = (self.settings, data, [sha256(path) for path in (*self.upstream, *code)])
        return hashlib.sha256(repr(inputs).encode()).hexdigest()


def train_members(job: Job, out: Path, checkpoints: Path, listener: Listener | None) -> None:
    """Write the trained ensemble to `out`, whole or not at all. Checkpoints last until then."""
    if not job.records:
        raise InputError(f"{job.name}: there are no labelled records to train on")
    loop: LoopSettings = job.settings.loop
    count, fingerprint = job.design.members, job.fingerprint()
    on_cores = loop.pick_device().type == "cpu" and not job.design.encoder.pretrained
    workers = min(count, cores(), 8) if on_cores and loop.processes == 1 else 1

    def report(member: int, step: int, metrics: dict[str, float]) -> None:
        if listener:
            listener(step, {f"{name}_{member}" if member else name: value for name, value in metrics.items()})

    with replacing(out) as draft:
        draft.mkdir()
        tasks = [_Task(job, member, draft, checkpoints, fingerprint, on_cores) for member in range(count)]
        if workers == 1 and loop.processes == 1:
            for task in tasks:
                task.perform(report)
        else:
            _in_processes(tasks, workers, loop.processes, report)
        save_design(draft, job.design)
    for task in tasks:
        task.checkpoint.unlink(missing_ok=True)


@dataclass(frozen=True)
class _Task:
    job: Job
    member: int
    out: Path
    checkpoints: Path
    fingerprint: str
    one_thread: bool

    @property
    def checkpoint(self) -> Path:
        return self.checkpoints / f"member-{self.member}.pt"

    def perform(self, report: Callable[[int, int, dict[str, float]], None], saves: bool = True) -> None:
        seed = self.job.settings.seed * 1000 + self.member
        name = f"{self.job.name} {self.member + 1}" if self.job.design.members > 1 else self.job.name
        run = Run(name, self.checkpoint, self.fingerprint, seed, lambda *point: report(self.member, *point))
        with seeded(seed, self.one_thread):
            model = self.job.train(self.job, self.member, run)
        if saves:
            save_member(self.out, self.member, model)


def _in_processes(tasks: list[_Task], workers: int, ranks: int, report: Callable[..., None]) -> None:
    points: SimpleQueue[list[Any]] = SimpleQueue()
    running: list[subprocess.Popen[str]] = []

    def supervise(task: _Task, folder: Path) -> None:
        folder.mkdir()
        (folder / "task").write_bytes(pickle.dumps(task))
        launcher = []
        if ranks > 1:  # the ranks meet through files, and talk on loopback
            launcher = ["-m", "torch.distributed.run", f"--nproc-per-node={ranks}", "--rdzv-backend=c10d"]
            launcher += [
                "--rdzv-conf=store_type=file",
                f"--rdzv-endpoint={folder / 'agent'}",
                "--local-addr=127.0.0.1",
            ]
        command = [sys.executable, *launcher, "-m", "finreason.training.worker", str(folder)]
        environment = {"GLOO_SOCKET_IFNAME": "lo", "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1", **os.environ}
        if task.one_thread:  # numpy's idle threads would otherwise spin on the other members' cores
            environment |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        problem = "a training process was stopped; run again to resume"
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        ) as child:
            running.append(child)
            assert child.stdout
            for line in child.stdout:
                if line.startswith(_REPORT):
                    message = json.loads(line.removeprefix(_REPORT))
                    if isinstance(message, str):
                        problem = message
                    else:
                        points.put(message)
            if child.wait():
                raise InputError(f"{task.job.name}: {problem}")

    def stop_all() -> None:
        for child in running:
            child.terminate()

    with ExitStack() as stack:
        scratch = Path(tempfile.mkdtemp(prefix="finreason-"))
        stack.callback(shutil.rmtree, scratch)
        pool = stack.enter_context(ThreadPoolExecutor(workers))
        stack.callback(stop_all)
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        futures = [pool.submit(supervise, task, scratch / str(task.member)) for task in tasks]
        while futures or not points.empty():
            try:
                report(*points.get(timeout=0.2))  # in the caller's thread, where its tracker lives
            except Empty:
                for future in [future for future in futures if future.done()]:
                    future.result()
                    futures.remove(future)


def work(folder: Path) -> int:
    """The body of a worker process."""

    def leave_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # returns when the parent's end of the pipe closes
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    task: _Task = pickle.loads((folder / "task").read_bytes())
    rank, world = int(os.environ.get("RANK", 0)), task.job.settings.loop.processes
    if world > 1:
        on_gpu = task.job.settings.loop.pick_device().type == "cuda"
        if on_gpu:
            torch.cuda.set_device(rank)
        meeting = (folder / "ranks").as_uri()
        distributed.init_process_group("nccl" if on_gpu else "gloo", meeting, rank=rank, world_size=world)

    def send(*message: object) -> None:
        if rank == 0:
            print(_REPORT + json.dumps(message if len(message) > 1 else message[0]), flush=True)

    try:
        task.perform(send, saves=rank == 0)
    except FinreasonError as error:
        send(str(error))
        return error.exit_code
    if world > 1:
        distributed.barrier()
        distributed.destroy_process_group()
    return 0
