"""The registry and its champion, on real MLflow."""

import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from platform_harness import webhook_server
from project_copy import ROOT, isolated, set_params
from scripted import DEV, TRAIN, scripted

from finreason.datasets.records import save_records
from finreason.datasets.sample import sample_records
from finreason.errors import CheckFailed, InputError
from finreason.evaluation.folds import Folds
from finreason.files import read_json
from finreason.ops import registry
from finreason.ops.promotion import gate_run, moves, verdict
from finreason.ops.promotion.gate import GateSettings
from finreason.ops.registry.registration import register
from finreason.ops.runs import scheduled


def test_with_no_registry_nothing_imports_mlflow(tmp_path):
    script = (
        "import sys; from finreason.ops import registry as r;"
        "print(r.resolve_model().version, r.champion_version(), {'mlflow', 'sqlalchemy'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], env=isolated(tmp_path), capture_output=True, text=True
    )
    assert done.stdout.split() == ["packaged", "None", "set()"], done.stderr


def test_registering_twice_makes_one_version(add):
    assert [add(skill).number for skill in (0.1, 0.1, 0.2, 0.1)] == ["1", "1", "2", "1"]
    assert len(registry.versions()) == 2


def test_better_is_promoted_and_worse_is_refused_with_its_reason(add, scripted_trials, models):
    dev = [replace(r, turns=(replace(r.turns[0], question="<b>net</b> sales?"),)) for r in DEV]
    for skill in (0.5, 0.1, 0.9):
        add(skill, dev=dev)
    assert models("promote", "1")["promoted"]

    refused = models("promote", "2", status=1)
    assert refused["champion"] == registry.champion_version() == "1"
    assert "No gain was shown: overall -40.0 points" in refused["verdict"]["summary"]
    page = Path(refused["verdict"]["page"]).read_text()
    assert "Questions lost: 60" in page and "smallest gain" in page
    assert "&lt;b&gt;net" in page and "<b>net" not in page
    with registry.connect() as client:
        kept = [
            file.path
            for folder in (None, "gate")
            for file in client.list_artifacts(registry.get("2").run_id, folder)
        ]
    assert registry.CARD in kept and f"gate/{Path(refused['verdict']['page']).name}" in kept

    assert models("compare", "3")["passed"] and registry.champion_version() == "1"
    assert models("promote", "3")["promoted"]
    assert not models("promote", "3")["promoted"]
    listed = models("list")
    assert listed["champion"] == "3" == registry.resolve_model().version
    assert [version["gate"] for version in listed["versions"]] == ["passed", "refused", "passed"]


def test_rollback_twice_goes_back_twice_and_every_move_is_recorded(add, scripted_trials, models):
    for skill in (0.3, 0.2, 0.1):
        add(skill)
    assert "reason" in models("promote", "1", "--force", status=2)["error"]
    for number in "123":
        models("promote", number, "--force", "--reason", f"trying {number}")
    assert [models("rollback", "--reason", "too slow")["champion"] for _ in range(2)] == ["2", "1"]
    assert "no earlier champion" in models("rollback", status=1)["error"]
    models("promote", "3", "--force", "--reason", "again")
    assert models("rollback")["champion"] == "1"
    moves = models("history")["moves"]
    assert [(m["action"], m["replaced"], m["version"], m["reason"]) for m in moves[2:4]] == [
        ("force", "2", "3", "trying 3"),
        ("rollback", "3", "2", "too slow"),
    ]
    assert len(moves) == 7 and all(move["who"] and move["at"] and move["reason"] for move in moves)


def test_real_data_displaces_the_sample_and_never_the_reverse(add, scripted_trials):
    sample, real, other_real = add(0.9), add(0.1, sample=False), add(0.8, sample=False)
    assert moves.promote_unopposed(sample).passed
    assert moves.promote_unopposed(real).passed
    assert moves.promote_unopposed(other_real) is None
    assert moves.promote_unopposed(sample) is None
    assert not moves.promote(sample, GateSettings()).passed
    for overrule in (lambda: moves.force(sample, "please"), lambda: moves.rollback("please")):
        with pytest.raises(CheckFailed, match="never displaces"):
            overrule()
    assert registry.champion_version() == real.number


def test_of_two_promotions_at_once_each_faces_the_champion_it_replaces(add, scripted_trials, monkeypatch):
    first, good, best = add(0.1), add(0.5), add(0.9)
    moves.promote_unopposed(first)
    both_judged, best_done, judged = threading.Barrier(2, timeout=120), threading.Event(), []

    def run_gate(challenger, champion, settings):
        made = verdict.run_gate(challenger, champion, settings)
        judged.append((challenger.number, champion.number, made.passed))
        if champion.number == first.number:
            both_judged.wait()
            assert challenger is best or best_done.wait(120)
        return made

    monkeypatch.setattr(moves, "run_gate", run_gate)
    with ThreadPoolExecutor(2) as pool:
        slower, quicker = (pool.submit(moves.promote, version, GateSettings()) for version in (good, best))
        assert quicker.result().passed
        best_done.set()
        assert not slower.result().passed
    assert sorted(judged) == [("2", "1", True), ("2", "3", False), ("3", "1", True)]
    assert [(move.replaced, move.version) for move in moves.history()] == [(None, "1"), ("1", "3")]


def test_of_moves_from_the_same_champion_only_one_lands(add):
    numbers = [add(skill).number for skill in (0.1, 0.2, 0.3)]
    with ThreadPoolExecutor(3) as pool:
        landed = list(
            filter(None, pool.map(lambda number: moves.move("force", number, None, "race"), numbers))
        )
    assert landed == moves.history() and [move.version for move in landed] == [registry.champion_version()]


def test_a_page_that_either_has_trained_on_or_a_slow_answer_is_refused(add, scripted_trials):
    renamed = replace(DEV[0], page=replace(DEV[0].page, id="another name"))
    clean, leaky, better = add(0.1), add(0.5, train=[*TRAIN, renamed]), add(0.9)
    for challenger, champion in ((leaky, clean), (better, leaky)):
        made = verdict.run_gate(challenger, champion, GateSettings())
        assert not made.passed and "Version 2 was trained on 1 of the gate's pages" in made.summary
    slow = verdict.run_gate(better, clean, GateSettings(max_latency_ms=5))
    assert [check.name for check in slow.checks if not check.passed] == ["latency"]


def test_folds_count_only_on_pages_that_the_champion_and_their_start_never_saw(
    add, scripted_trials, tiny_bundle
):
    own = [replace(record, source="acme") for record in sample_records("test", 24)]
    pages = list(dict.fromkeys(record.page.id for record in own))
    held, known, new = ([r for r in own if r.page.id in part] for part in (pages[:2], pages[2:4], pages[4:]))
    champion = add(0.5, train=TRAIN + known)

    def judged(starts):
        folds = Folds(known + new, scripted(known + new, 1.0), starts)
        challenger = add(0.5, train=TRAIN + known + new, dev=DEV + held, folds=folds)
        return verdict.run_gate(challenger, champion, GateSettings())

    counted = judged([read_json(tiny_bundle / "manifest.json")["fingerprint"]])
    assert counted.passed and "new source acme with its folds +" in counted.summary
    assert counted.comparisons[1].pages == 22
    assert "No gain was shown" in judged(["another model"]).summary


def test_a_bundle_that_cannot_load_is_refused_even_by_force(add, tiny_bundle, tmp_path):
    broken = shutil.copytree(tiny_bundle, tmp_path / "broken")
    next(broken.rglob("*.safetensors")).write_bytes(b"not weights")
    with pytest.raises(CheckFailed, match="cannot answer"):
        moves.force(register(broken), "it will be fine")
    assert registry.champion_version() is None


def test_a_damaged_copy_is_noticed_and_fetched_again(add):
    folder = registry.resolve_model(add(0.1).number).folder
    (folder / "manifest.json").write_text("{}")
    assert read_json(registry.resolve_model("1").folder / "manifest.json")["lineage"]["skill"] == 0.1


@pytest.mark.parametrize("spec", ["7", "nightly", "no/such/folder", "9" * 30, "it's"])
def test_an_unknown_model_is_named(add, spec):
    with pytest.raises(InputError, match="models list"):
        registry.resolve_model(spec)


@pytest.fixture
def messages(monkeypatch):
    with webhook_server() as (url, arrived):
        monkeypatch.setenv("FINREASON_WEBHOOK_URL", url)
        yield arrived


def test_every_move_and_refusal_from_the_command_line_is_announced(add, scripted_trials, models, messages):
    for skill in (0.5, 0.1):
        add(skill)
    models("promote", "1")
    models("promote", "2", status=1)
    models("promote", "2", "--force", "--reason", "a trial")
    models("rollback", "--reason", "it was worse")
    events = [(message["event"], message["version"]) for message in messages]
    assert events == [("promoted", "1"), ("refused", "2"), ("promoted", "2"), ("rollback", "1")]
    assert "forced by" in messages[2]["text"] and messages[3]["text"].endswith("it was worse")


def test_with_approval_on_promote_waits_and_approve_judges_again_if_it_must(
    add, scripted_trials, models, messages, tmp_path
):
    (tmp_path / "src/finreason").mkdir(parents=True)
    shutil.copy(ROOT / "params.yaml", tmp_path)
    set_params(tmp_path, {"gate.approval": True})
    moves.promote_unopposed(add(0.1))
    for number in (add(0.5).number, add(0.9).number):
        assert "not waiting" in models("approve", number, status=2)["error"]
        assert models("promote", number, status=1)["waiting"]
    assert (registry.champion_version(), messages[-1]["event"]) == ("1", "waiting")
    assert [version["waiting"] for version in models("list")["versions"]] == [False, True, True]

    assert models("approve", "3", "--reason", "looks right") == {"promoted": True, "champion": "3"}
    assert "Approved by" in moves.history()[-1].reason
    assert models("approve", "2", status=1)["verdict"]["champion"] == "3" == registry.champion_version()
    assert not any(version["waiting"] for version in models("list")["versions"])


def test_the_promotion_dags_tasks_wait_for_approval_and_announce_each_step_once(
    add, scripted_trials, messages, monkeypatch
):
    monkeypatch.setattr(scheduled, "read_settings", lambda: GateSettings(approval=True))
    moves.promote_unopposed(add(0.5))
    outcomes = scheduled.gate([add(0.1).number, add(0.9).number, "1"])
    assert [one["outcome"] for one in outcomes] == ["refused", "waiting"]
    assert registry.champion_version() == "1"
    for _ in range(2):  # a task may be tried again
        scheduled.promote_approved(outcomes, "admin")
    assert [(move.version, move.who) for move in moves.history()[1:]] == [("3", "admin")]
    assert [message["event"] for message in messages[1:]] == ["refused", "waiting", "promoted"]


def test_a_model_is_timed_with_the_gpu_hidden_and_scored_with_it(tiny_bundle, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    written, run = [], subprocess.run

    def watched(command, **options):
        done = run(command, **options)
        files = sorted(path.name for path in Path(options["cwd"]).iterdir())
        written.append((options["env"]["CUDA_VISIBLE_DEVICES"], files))
        return done

    monkeypatch.setattr(subprocess, "run", watched)
    save_records(tmp_path / "dev.jsonl", DEV[:2])
    trial = gate_run.run_trial(tiny_bundle, tmp_path / "dev.jsonl")
    assert written == [("", ["latency.json"]), ("0", ["latency.json", "results.jsonl"])]
    assert len(trial.results) == 2 and trial.latency_ms > 0
