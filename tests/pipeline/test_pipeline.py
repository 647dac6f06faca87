"""The real `dvc repro` on the smoke profile. The tests are one story, in order, in one project copy."""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from project_copy import GIT, ROOT, copy_project, eventually, isolated, set_params

from finreason.datasets.fetch import FILES
from finreason.datasets.sample import sample_entries
from finreason.files import read_json, sha256, write_json
from finreason.ops import project, registry, stages
from finreason.training.loop import LoopSettings

pytestmark = pytest.mark.slow
LONG = pytest.mark.skipif(not os.environ.get("FINREASON_TEST_LONG"), reason="FINREASON_TEST_LONG is unset")

GENERATOR = "profiles.smoke.generator"


def stages_run(output):
    return tuple(re.findall(r"Running stage '(\w+)'", output))


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """A project after its first `./run`, less the installing, with no data and no network."""
    base = tmp_path_factory.mktemp("pipeline")
    folder, environment = copy_project(base / "my project"), isolated(base / "my home")

    def run(*command, status=0, cwd=folder, **variables):
        done = subprocess.run(
            command,
            cwd=cwd,
            env=environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    run("dvc", "remote", "add", "--default", "team", base / "shared remote")
    run(*GIT, "commit", "-qam", "Share a remote")
    write_json(folder / project.INCOMING / "acme.json", sample_entries("acme", 10)[0])
    first = run(sys.executable, "-m", "finreason.pipeline.first_run")
    return SimpleNamespace(base=base, folder=folder, environment=environment, run=run, first=first)


@pytest.fixture
def client(copy, monkeypatch):
    monkeypatch.setenv("FINREASON_HOME", copy.environment["FINREASON_HOME"])
    with registry.connect() as client:
        yield client


def test_with_no_data_and_no_network_it_says_so_runs_smoke_and_answers(copy, client):
    assert copy.first.startswith("No real data")
    assert stages_run(copy.first) == tuple(stages.STAGES)
    assert "subtract(1426, 1250), divide(#0, 1250)" in copy.first.partition("finreason ask")[2]

    champion = registry.get(registry.CHAMPION)
    assert (champion.number, champion.sample) == ("1", True)
    assert champion.tags["commit"] == copy.run("git", "rev-parse", "HEAD").strip()
    assert champion.tags["sha256.train"] == sha256(copy.folder / project.PREPARED / "train.jsonl")
    logged = client.get_run(champion.run_id).data
    shown = read_json(copy.folder / project.EVALUATION / "metrics.json")["sample_finqa"]
    assert logged.metrics["finqa.execution_accuracy"] == pytest.approx(shown["execution_accuracy"], abs=1e-4)
    assert shown["execution_accuracy"] > 0.5
    assert {"finqa.recall_at_3", "finqa.execution_accuracy.low", "convfinqa.turn.2"} <= logged.metrics.keys()
    assert logged.params["generator.loop.weight_decay"] == str(LoopSettings.weight_decay)  # a default
    curve = client.get_metric_history(champion.tags["run.generator"], "loss")
    assert len(curve) == int(logged.params["generator.loop.epochs"]) and curve[-1].value < curve[0].value
    assert copy.run("git", "status", "--porcelain").split() == [
        *("M", "data/choice.yaml", "M", "data/incoming.dvc", "??", "dvc.lock")
    ]


def test_smoke_trains_and_registers_arithmodel_under_its_own_name(copy, client):
    champion = registry.champion(registry.ARITHMODEL)
    assert (champion.number, champion.sample) == ("arithmodel:1", True)
    assert client.get_model_version_by_alias("finreason-arithmodel", "champion").run_id == champion.run_id
    assert (
        read_json(copy.folder / project.ARITH_EVALUATION / "metrics.json")["sample_arithmodel"][
            "module_exact"
        ]
        > 0.9
    )
    assert (copy.folder / project.ARITH_VALIDATION / "index.html").exists()


def test_a_second_repro_does_nothing_and_dvc_shows_metrics_and_plots(copy):
    assert "Data and pipelines are up to date" in copy.run("dvc", "repro")
    assert "sample_finqa" in copy.run("dvc", "metrics", "show", "--json")
    copy.run("dvc", "plots", "show")
    assert "coverage" in (copy.folder / "dvc_plots/index.html").read_text()


@LONG
def test_a_colleague_pulls_the_labels_is_up_to_date_and_registers_no_experiment(copy, client):
    copy.run("git", "add", "dvc.lock")
    copy.run(*GIT, "commit", "-qam", "Add labels and train")
    copy.run("dvc", "push")
    assert "in sync" in copy.run("dvc", "status", "--cloud")
    clone = copy.base / "colleague"
    copy.run("git", "clone", "-q", copy.folder, clone)
    for name, value in (("user.name", "test"), ("user.email", "test@example.invalid")):
        copy.run("git", "config", name, value, cwd=clone)
    assert "data/incoming" in copy.run("dvc", "repro", "data/incoming.dvc", cwd=clone, status=255)

    copy.run("dvc", "pull", cwd=clone)
    assert sha256(clone / project.INCOMING) == sha256(copy.folder / project.INCOMING)
    assert "Data and pipelines are up to date" in copy.run("dvc", "status", cwd=clone)

    beams = (2, 3)
    quick = ["-S", "profiles.smoke.bundle.reranker.synthetic=0", "-S", "+profiles.smoke.bundle.synthetic=20"]
    sweep = f"+profiles.smoke.bundle.beam={','.join(map(str, beams))}"
    copy.run("dvc", "exp", "run", "--queue", *quick, "-S", sweep, cwd=clone)
    assert copy.run("dvc", "exp", "run", "--run-all", cwd=clone).count("registers nothing") >= len(beams)
    rows = csv.DictReader(copy.run("dvc", "exp", "show", "--csv", cwd=clone).splitlines())
    trials = [row for row in rows if row["profiles.smoke.bundle.beam"]]
    assert sorted(int(row["profiles.smoke.bundle.beam"]) for row in trials) == list(beams)
    assert all(0 <= float(row["sample_acme.execution_accuracy"]) <= 1 for row in trials)
    assert [len(registry.versions(family)) for family in (registry.APOLLO, registry.ARITHMODEL)] == [1, 1]
    assert copy.run("git", "status", "--porcelain", cwd=clone) == ""


def test_a_changed_generator_reruns_only_what_follows_and_resumes_after_a_kill(copy, client):
    set_params(copy.folder, {f"{GENERATOR}.loop.epochs": 3, f"{GENERATOR}.seed": 1})
    checkpoint = copy.folder / project.CHECKPOINTS / "smoke/generator/member-0.pt"
    with subprocess.Popen(
        ["dvc", "repro"],
        cwd=copy.folder,
        env=copy.environment,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    ) as training:
        try:
            eventually(lambda: checkpoint.exists() or training.poll() is not None, "a checkpoint", pause=0.02)
            os.killpg(training.pid, signal.SIGSTOP)
            assert "is busy" in copy.run("dvc", "repro", status=255)  # a second run at the same time
        finally:
            os.killpg(training.pid, signal.SIGKILL)

    resumed = copy.run("dvc", "repro")
    assert stages_run(resumed) == ("generator", "consistency", "bundle", "evaluate", "register", "arith_plan")
    assert re.search(r"resuming from step [1-9]", resumed) and "generator 1/3" not in resumed
    assert "finreason models promote 2" in resumed and registry.champion_version() == "1"
    assert len(client.get_metric_history(registry.get("2").tags["run.generator"], "loss")) == 3


def test_real_data_reruns_the_fetch_and_so_does_other_real_data(copy, monkeypatch):
    def offer(seed):
        for file in FILES:
            singles, conversations = sample_entries(file, 5, seed)
            write_json(copy.base / "data" / file, conversations if file.startswith("conv") else singles)
        choose = "from finreason.pipeline.first_run import choose_profile; choose_profile(None)"
        variables = {"FINREASON_DATA": str(copy.base / "data")}
        copy.run(sys.executable, "-c", choose, **variables)
        return stages_run(copy.run("dvc", "repro", "fetch", **variables))

    assert [offer(seed) for seed in (1, 2)] == [("plan", "fetch")] * 2
    assert project.read_profile(copy.folder / project.PARAMS)["profile"] == "cpu"
    assert read_json(copy.folder / project.RAW_MANIFEST)["sample"] is False


_LOAD_BOTH = """
import json, sys, mlflow
records = json.load(open(sys.argv[1]))
models = [mlflow.pyfunc.load_model(f"models:/finreason{name}") for name in ("@champion", "/2")]
replies = [models[index].predict(records) for index in (0, 1, 0)]
json.dump([[reply["answers"][0] for reply in part] for part in replies], open(sys.argv[2], "w"))
"""


def test_versions_load_side_by_side_after_the_training_folder_is_gone(copy, client):
    shutil.rmtree(copy.folder)
    example, out = ROOT / "examples/report.json", copy.base / "answers.json"
    uri = registry.tracking_uri()
    copy.run(sys.executable, "-c", _LOAD_BOTH, example, out, cwd=copy.base, MLFLOW_TRACKING_URI=uri)
    (first,), (second,), (first_again,) = read_json(out)
    assert first == first_again and first["answer"] == 0.1408
    assert first["confidence"] != second["confidence"]


@LONG
def test_a_resumed_version_is_reproduced_from_the_remote_with_the_same_predictions(copy):
    command = ["finreason", "models", "reproduce", "2", "--retrain", "--json"]
    shared = str(copy.base / "shared remote")  # the project that named it is gone
    outcome = json.loads(copy.run(*command, cwd=copy.base, FINREASON_REMOTE=shared).splitlines()[-1])
    assert outcome["different"] == [] and outcome["questions"] > 100
    folder = copy.base / "finreason-version-2"
    assert project.read_profile(folder / project.PARAMS)["generator"]["seed"] == 1
    assert (folder / "dvc.lock").exists() and (folder / "requirements.lock").exists()
    assert "already holds files" in copy.run(*command, cwd=copy.base, status=2)
