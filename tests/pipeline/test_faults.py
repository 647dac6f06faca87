"""Stages that are killed while they write, or that run out of room.

Each fault is put on the real `dvc repro`, which must then recover and end with the outputs of an unbroken
run. CI tries one stage of each; FINREASON_TEST_LONG=1 tries them all.
"""

import os
import subprocess

import pytest
from project_copy import copy_project, isolated, set_params

from finreason.files import sha256, write_text
from finreason.ops import stages

pytestmark = pytest.mark.slow

LONG = bool(os.environ.get("FINREASON_TEST_LONG"))
STAGES = tuple(stages.STAGES) if LONG else ("fetch",)
# Python runs this as it starts. In the chosen stage, it strikes at the first draft of an output.
_FAULT = """
import os, resource, signal, sys

stage, fault = os.environ["FAULT"].split()
outputs = ("data", "models", "reports", "checkpoints")

def strike(event, arguments):
    path = str(arguments[0]) if event in ("open", "os.rename") else ""
    if ".part" not in path or not os.path.relpath(path).startswith(outputs):
        return
    if fault == "kill" and event == "os.rename":
        os.kill(os.getpid(), signal.SIGKILL)
    if fault == "full":
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))

if sys.orig_argv[-2:] == ["finreason.pipeline", stage]:
    sys.addaudithook(strike)
"""


def test_a_stage_clears_its_own_dead_drafts_and_no_others(tmp_path):
    folder, environment = copy_project(tmp_path / "project"), isolated(tmp_path / "home")
    set_params(folder, {"profile": "cpu", "arithmodel": False})
    with subprocess.Popen(["true"]) as ended:
        dead = f"0a1b2c3d-{ended.pid}.part"
    own = [f"models/arith/.module.{dead}/weights", f"checkpoints/cpu/arith_module/.run.pt.{dead}"]
    others = [f"models/arith/.bundle.{dead}", f"models/arith/.module.0a1b2c3d-{os.getpid()}.part"]
    for name in own + others:
        write_text(folder / name, "")
    subprocess.run(["./run", "stage", "arith_module"], cwd=folder, env=environment, check=True)
    assert sorted(folder.rglob("*.part")) == [folder / name for name in others]


def test_each_stage_says_what_went_wrong_and_the_next_run_recovers(tmp_path):
    folder, environment = copy_project(tmp_path / "project"), isolated(tmp_path / "home")
    set_params(folder, {"profile": "smoke", "profiles.smoke.fetch.sample_pages": 40})
    set_params(folder, {"profiles.smoke.generator.loop.epochs": 1})
    (tmp_path / "sitecustomize.py").write_text(_FAULT)

    def repro(*words, **variables):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(["dvc", "repro", *words], cwd=folder, env=environment | variables, **streams)

    unclear = []
    for stage in STAGES:
        for fault, message in (
            ("full", "cannot be written: File too large"),
            ("kill", f"failed to reproduce '{stage}'"),
        ):
            done = repro(stage, FAULT=f"{stage} {fault}", PYTHONPATH=str(tmp_path))
            if not done.returncode or message not in done.stdout or "Traceback" in done.stdout:
                unclear.append(f"{stage}, {fault}: {done.stdout[-2000:]}")
                continue
            lock = folder / "dvc.lock"
            assert not lock.exists() or f"\n  {stage}:" not in lock.read_text()
        done = repro(stage)
        assert done.returncode == 0, done.stdout
        assert list(folder.rglob("*.part")) == []
    assert not unclear, "\n".join(unclear)

    outputs = [folder / name for name in ("data/raw", *["data/prepared", "models/bundle"] * LONG)]
    recovered = list(map(sha256, outputs))
    assert repro("--force", "bundle" if LONG else STAGES[-1]).returncode == 0
    assert list(map(sha256, outputs)) == recovered
