"""What a version shows in MLflow, and what its pyfunc takes."""

import base64
import json
import re
import shutil
import sys
import warnings
from dataclasses import asdict

import mlflow.pyfunc
import pandas as pd
import pytest
from project_copy import ROOT
from scripted import DEV, TRAIN

from finreason.datasets.sample import sample_entries
from finreason.models.bundle import PACKAGED
from finreason.ops import registry
from finreason.ops.registry import registration, tracking

COMMIT, AIRFLOW_RUN = "1a2b3c4d" * 5, "http://127.0.0.1:8080/dags/finreason_train/runs/manual__1"
REPORT, QUESTION = ROOT / "docs/example.csv", "What was the change in net income from 2023 to 2024?"
TABLE = [["(in millions)", 2024, 2023], ["Revenue", "$6,748", "$5,902"], ["Net income", "990", "(724)"]]


def test_a_version_says_what_it_is_and_keeps_its_hashes_on_its_run(add, models, monkeypatch):
    monkeypatch.setenv("FINREASON_AIRFLOW_RUN_URL", AIRFLOW_RUN)
    registry.set_tag(add(0.5, origin={"commit": f"{COMMIT}-dirty", "profile": "cpu"}), "run.x", "f" * 32)
    monkeypatch.delenv("FINREASON_AIRFLOW_RUN_URL")
    add(0.6, origin={"commit": COMMIT, "profile": "cpu"})
    with registry.connect() as client:
        dirty, clean = (client.get_model_version("finreason", number) for number in "12")
        runs = [client.get_run(version.run_id) for version in (dirty, clean)]
        assert client.get_registered_model("finreason").description

    assert not re.search("[0-9a-f]{12}", str(dirty.tags))
    assert {"bundle_sha256", "sha256.dev", "run.x"} <= registry.get("1").tags.keys()
    assert [dirty.tags[key] for key in ("commit", "uncommitted", "airflow_run")] == [
        COMMIT[:8],
        "true",
        AIRFLOW_RUN,
    ]
    assert (clean.tags["uncommitted"], "airflow_run" in clean.tags) == ("false", False)
    assert [version["uncommitted"] for version in models("list")["versions"]] == [True, False]
    for said in ("generated sample", "50.0% right", "not committed", AIRFLOW_RUN):
        assert said in dirty.description
    assert "not committed" not in clean.description

    assert [run.info.run_name for run in runs] == ["version 1 cpu", "version 2 cpu"]
    assert runs[0].data.tags["mlflow.source.git.commit"] == COMMIT
    rows = {"training": 0, "evaluation": 0}
    for used in runs[0].inputs.dataset_inputs:
        rows[used.tags[0].value] += json.loads(used.dataset.profile)["num_rows"]
    assert list(rows.values()) == [sum(len(record.turns) for record in part) for part in (TRAIN, DEV)]


def test_a_training_run_is_named_by_its_stage_profile_experiment_and_time(add, monkeypatch):
    monkeypatch.setenv("DVC_EXP_NAME", "wider")
    with tracking.tracked("generator", "inputs", {}, {"profile": "cpu"}) as run, registry.connect() as client:
        assert re.fullmatch(r"generator cpu wider [\d-]{10} [\d:]{8}", client.get_run(run.id).info.run_name)


def test_a_deleted_experiment_is_restored_with_its_versions(add, capsys):
    first = add(0.1)
    with registry.connect() as client:
        client.delete_experiment(client.get_experiment_by_name("finreason").experiment_id)
    assert registry.resolve_model("1").version == "1"
    assert add(0.2).number == "2" and "is restored" in capsys.readouterr().err
    with registry.connect() as client:
        assert client.get_run(first.run_id).info.lifecycle_stage == "active"


def test_a_copied_home_uses_its_own_files(add, home, tmp_path, monkeypatch):
    add(0.1)
    copy = shutil.copytree(home, tmp_path / "new home 100%", ignore=shutil.ignore_patterns("cache"))
    monkeypatch.setenv("FINREASON_HOME", str(copy))
    add(0.2)
    assert len(list((home / "artifacts").iterdir())) == 1
    shutil.rmtree(home)
    assert all(registry.resolve_model(number).folder.is_relative_to(copy) for number in "12")


@pytest.fixture(scope="module")
def pyfunc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pyfunc")
    with warnings.catch_warnings(action="error", category=UserWarning):
        registration._save_model(PACKAGED, "apollo", folder / "model", folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", list(sys.path))  # MLflow adds the version's code
        return mlflow.pyfunc.load_model(str(folder / "model"))


def figures(replies):
    return [reply["error"] or [answer["answer"] for answer in reply["answers"]] for reply in replies]


def test_the_pyfunc_answers_its_own_example(pyfunc):
    assert {"question", "table", "file"} <= set(pyfunc.metadata.signature.inputs.input_names())
    assert figures(pyfunc.predict(pyfunc.input_example)) == [[176]]


def test_the_pyfunc_takes_every_layout_of_record_in_a_list_or_a_frame(pyfunc):
    single, conversations = sample_entries("dev", 1)
    questions = conversations[0]["annotation"]["dialogue_break"]
    page = {key: single[0][key] for key in ("table", "pre_text")}
    grid = {"table": {"uid": "p", "table": page["table"]}, "paragraphs": [{"text": "In millions."}]}
    entries = [
        {**single[0], "id": 7},
        conversations[0],
        {"format_version": 1, **asdict(DEV[0])},
        {"id": "c", "doc": {"table": {"2024": {"sales": 5}}}, "dialogue": {"conv_questions": ["sales?"]}},
        {**grid, "questions": [{"uid": "t", "question": questions[0]}]},
        *({"id": f"turns_{n}", **page, "annotation": {"cur_dial": questions[: n + 1]}} for n in range(2)),
    ]
    replies = pyfunc.predict(entries)
    assert [reply["id"] for reply in replies] == ["7", conversations[0]["id"], DEV[0].id, "c", "t", "turns"]
    assert [len(reply["answers"]) for reply in replies] == [1, len(questions), 1, 1, 1, 2]
    assert pyfunc.predict(pd.DataFrame(entries)) == replies
    assert pyfunc.predict(entries[0]) == replies[:1]


def test_the_pyfunc_takes_plain_rows_and_a_bad_one_fails_alone(pyfunc):
    content = REPORT.read_bytes()
    good = [
        ({"table": TABLE}, [1714]),
        ({"table": REPORT.read_text()}, [266]),
        ({"file": REPORT}, [266]),
        ({"file": "income.csv", "content": content}, [266]),
        ({"content": base64.b64encode(content).decode()}, [266]),
        ({"table": TABLE, "question": ["What was revenue in 2024?", "And in 2023?"]}, [6748, 5902]),
    ]
    bad = [
        ({"file": "missing.csv"}, "missing.csv: cannot be read"),
        ({"table": 5}, "list of rows"),
        ({"table": TABLE, "file": REPORT}, "give either"),
        ({"content": "not base64!"}, "base64"),
        ({"table": TABLE, "question": None}, "`question` is missing"),
        ({"table": TABLE, "question": 5}, "must be text"),
        ({"id": "r", "qa": {"question": QUESTION}}, "the page is empty"),
    ]
    rows = [{"question": QUESTION, **row} for row, _ in (*bad, *good)]
    replies = pyfunc.predict(rows)
    assert figures(replies[len(bad) :]) == [answers for _, answers in good]
    for reply, (_, cause) in zip(replies, bad, strict=False):
        assert cause in reply["error"] and reply["answers"] == []
    assert [reply["id"] for reply in replies[5:8]] == ["6", "r", "8"]


def test_the_text_around_a_plain_table_gives_its_scale(pyfunc):
    table = [["", 2024, 2023], ["Revenue", "$6,748", "$5,902"]]
    row = {"question": "What was revenue in 2024?", "table": table, "pre_text": "Results (in millions)"}
    assert pyfunc.predict([row])[0]["answers"][0]["display"] == "$6,748 million"


def test_served_by_mlflow_it_takes_content_and_opens_no_path(pyfunc, monkeypatch):
    from mlflow.pyfunc import scoring_server

    monkeypatch.setenv(scoring_server._SERVER_MODEL_PATH, "model")
    rows = [
        {"content": base64.b64encode(REPORT.read_bytes()).decode()},
        {"table": TABLE},
        {"file": str(REPORT)},
    ]
    for key in ("inputs", "dataframe_records"):
        body = json.dumps({key: [{"question": QUESTION, **row} for row in rows]})
        reply = scoring_server.invocations(
            body, "application/json", pyfunc, pyfunc.metadata.get_input_schema()
        )
        *answered, refused = figures(json.loads(reply.response)["predictions"])
        assert answered == [[266], [1714]] and "opens no file" in refused
