import json
import shutil
from dataclasses import replace

import pytest

from finreason.answering.answerer import Answerer
from finreason.cli import main
from finreason.ops.log.prediction_log import PredictionLog
from finreason.readers import read_report_bytes

QUESTIONS = ["What was revenue in 2024?", "What was the change in revenue from 2023 to 2024?"]


@pytest.fixture
def record(bundle, report):
    """Logs a conversation's last answer, with any of its fields changed."""

    def record(version=bundle, fingerprint=None, **changes):
        answerer, read = Answerer.load(bundle), read_report_bytes("results.csv", report.encode())
        *earlier, last = answerer.ask(read, QUESTIONS)
        changes = {name: change(last) for name, change in changes.items()}
        fingerprint = fingerprint or answerer.manifest["fingerprint"]
        answers = [*earlier, replace(last, **changes)]
        return PredictionLog().record(read, answers, str(version), fingerprint=fingerprint)[-1].id

    return record


@pytest.fixture
def audit(capsys):
    def audit(*words):
        status = main(["audit", *map(str, words), "--json"])
        checks = json.loads(capsys.readouterr().out).get("checks", [])
        return status, {check["name"]: check["passed"] for check in checks}

    return audit


def test_an_answer_replays_from_the_log_alone(record, audit, capsys):
    answer_id = record()
    assert audit(answer_id) == (0, {"program": True, "evidence": True, "model": True})
    assert main(["audit", answer_id]) == 0
    assert f"Earlier   {QUESTIONS[0]}" in capsys.readouterr().out


def test_a_clients_question_cannot_drive_the_auditors_terminal(record, capsys):
    main(["audit", record(question=lambda answer: "What?\x1b[2J\nok        model")])
    assert "Question  What? [2J ok        model\n" in capsys.readouterr().out


def test_a_changed_result_fails(record, audit):
    status, checks = audit(record(answer=lambda answer: 123456.0))
    assert (status, checks["program"], checks["model"]) == (1, False, False)


def test_a_number_that_is_not_in_its_place_fails(record, audit):
    status, checks = audit(record(evidence=lambda answer: (replace(answer.evidence[0], text="7777"),)))
    assert (status, checks["evidence"]) == (1, False)


def test_the_file_is_compared_by_its_hash(record, audit, report, tmp_path):
    answer_id, path = record(), tmp_path / "copy.csv"
    path.write_bytes(report.encode())
    assert audit(answer_id, "--report", path)[1]["file"] is True
    path.write_bytes(report.replace("900", "901").encode())
    assert audit(answer_id, "--report", path) == (
        1,
        {"program": True, "evidence": True, "model": True, "file": False},
    )


def test_a_model_that_is_gone_or_replaced_is_not_asked(record, audit, bundle, tmp_path):
    copy = shutil.copytree(bundle, tmp_path / "copy")
    answer_id = record(copy)
    shutil.rmtree(copy)
    expected = (0, {"program": True, "evidence": True, "model": None})
    assert audit(answer_id) == audit(record(fingerprint="another")) == expected


def test_an_unknown_id_is_bad_input(audit):
    assert audit("0123") == (2, {})
