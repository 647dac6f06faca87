"""Running the members of an ensemble: side by side on CPU cores, or in turn under torchrun."""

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
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Protocol

import torch
from torch import distributed

from finreason.config import cores
from finreason.errors import FinreasonError, InputError
from finreason.training.loop import Listener, LoopSettings

_REPORT = "finreason-report "  # marks a worker's own lines on its standard output
Report = Callable[[int, int, dict[str, float]], None]  # a member, its step and its metrics


class Task(Protocol):
    """The training of one member. It must be fit to pickle."""

    @property
    def name(self) -> str: ...
    @property
    def member(self) -> int: ...
    @property
    def loop(self) -> LoopSettings: ...
    @property
    def one_thread(self) -> bool: ...
    def perform(self, report: Report, saves: bool = True) -> None: ...


def perform_all(tasks: Sequence[Task], listener: Listener | None) -> None:
    ranks = tasks[0].loop.processes
    room = max(cores() // tasks[0].loop.threads, 1)
    workers = min(len(tasks), room, 8) if tasks[0].one_thread and ranks == 1 else 1

    def report(member: int, step: int, metrics: dict[str, float]) -> None:
        if listener:
            listener(step, {f"{name}_{member}" if member else name: value for name, value in metrics.items()})

    if workers == ranks == 1:
        for task in tasks:
            task.perform(report)
    else:
        _in_processes(tasks, workers, ranks, report)


def _in_processes(tasks: Sequence[Task], workers: int, ranks: int, report: Report) -> None:
    points: SimpleQueue[list[Any]] = SimpleQueue()
    running: list[subprocess.Popen[str]] = []

    def supervise(task: Task, folder: Path) -> None:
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
                raise InputError(f"{task.name}: {problem}")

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
    task: Task = pickle.loads((folder / "task").read_bytes())
    rank, world = int(os.environ.get("RANK", 0)), task.loop.processes
    if world > 1:
        on_gpu = task.loop.pick_device().type == "cuda"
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
