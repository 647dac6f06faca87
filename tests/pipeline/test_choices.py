"""What decides a run beside params.yaml: ./run's choice, the champion, local weights and the device."""

import re
import shutil
import subprocess
import sys

import pytest
import torch
from project_copy import ROOT, copy_project, isolated, set_params

from finreason.datasets.records import load_records
from finreason.datasets.sample import sample_entries
from finreason.errors import CheckFailed, InputError
from finreason.files import read_json, write_json, write_text
from finreason.ops import project, registry
from finreason.pipeline import first_run
from finreason.pipeline.data import curriculum, fetch, plan, validate
from finreason.training.loop import LoopSettings


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_text(tmp_path / project.PARAMS, (ROOT / project.PARAMS).read_text())
    monkeypatch.chdir(tmp_path)
    return tmp_path


def chosen():
    return project.read_profile(project.PARAMS)


def test_a_chosen_profile_leaves_params_yaml_alone_and_lasts_until_its_line_changes(folder):
    first_run.choose_profile("smoke")
    assert chosen()["profile"] == "smoke"
    assert project.PARAMS.read_bytes() == (ROOT / project.PARAMS).read_bytes()
    set_params(folder, {"profile": "best"})
    assert chosen()["profile"] == "best"


def test_the_plan_of_a_stage_follows_the_champion_that_it_starts_from(folder, monkeypatch):
    def planned(number):
        monkeypatch.setattr(registry, "find", lambda _: registry.Version(number, f"run {number}", "", {}))
        plan.run(chosen())
        return {path.stem: read_json(path) for path in project.PLAN.iterdir()}

    assert planned("1") == planned("2") and project.read_choice(folder)["watch"] == []
    project.choose_profile(folder, "update")
    before, after = planned("1"), planned("2")
    assert {name for name in before if before[name] != after[name]} >= {"retriever", "generator", "bundle"}
    assert before["validate"] == after["validate"] and project.read_choice(folder)["watch"]


@pytest.mark.slow
def test_plain_dvc_sees_a_local_encoders_weights_change(tmp_path):
    copy, weights = copy_project(tmp_path / "project"), tmp_path / "encoder/model.safetensors"
    set_params(copy, {"profiles.cpu.generator.encoder.pretrained": str(weights.parent)})

    def repro(content):
        write_text(weights, content)
        done = subprocess.run(
            ["dvc", "repro", "plan"], cwd=copy, env=isolated(tmp_path), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return [read_json(copy / project.PLAN / f"{name}.json") for name in ("retriever", "generator")]

    before, after = repro("one"), repro("two")
    assert before[0] == after[0] and before[1] != after[1]


@pytest.mark.slow
def test_labels_and_params_of_the_release_are_taken_over_whole(tmp_path):
    copy = copy_project(tmp_path / "project")
    shutil.copy(ROOT / "tests/released/98c69e2/params.yaml", copy)
    write_text(labels := copy / project.INCOMING / "acme/q1.json", "[]")
    write_text(copy / "data/choice/source.txt", "sample\n")

    def dvc(*words):
        return subprocess.run(["dvc", *words], cwd=copy, env=isolated(tmp_path), input=b"n").returncode

    assert dvc("checkout", "data/incoming.dvc") != 0  # it will not drop labels that it has not saved
    assert dvc("repro", "data/incoming.dvc", "plan") == 0
    shutil.rmtree(copy / project.INCOMING)
    assert dvc("checkout", "data/incoming.dvc") == 0 and labels.read_text() == "[]"
    assert project.read_profile(copy / project.PARAMS, "gpu")["consistency"]["loop"]["device"] == "cuda"


def test_ones_own_data_alone_is_prepared(folder):
    project.choose_profile(folder, "own")
    fetch.run(chosen())
    with pytest.raises(CheckFailed, match="data/incoming needs labelled pages"):
        validate.run(chosen())
    write_json(project.INCOMING / "acme.json", sample_entries("acme", 30)[0])
    validate.run(chosen())
    curriculum.run(chosen())
    for split in ("train", "holdout", "dev"):
        assert {record.source for record in load_records(project.PREPARED / f"{split}.jsonl")} == {"acme"}


@pytest.mark.skipif(torch.cuda.is_available(), reason="CUDA works here")
def test_the_gpu_profile_stops_before_any_stage_where_cuda_is_unusable(monkeypatch, capsys):
    monkeypatch.setattr(first_run, "real_data_available", lambda: True)
    monkeypatch.setattr(sys, "argv", ["./run", "gpu"])
    monkeypatch.delenv("FINREASON_DATA", raising=False)
    assert first_run.main() == 2
    assert re.search("cuda is not available here: .*(without CUDA|driver)", capsys.readouterr().err)
    assert chosen()["generator"]["loop"]["device"] == "cuda" and not project.PLAN.exists()


def test_a_driver_that_is_too_old_is_named(monkeypatch):
    def refuse(*_, **__):
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 12020).")

    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch, "empty", refuse)
    with pytest.raises(InputError, match="driver on your system is too old"):
        LoopSettings(device="cuda").pick_device()
