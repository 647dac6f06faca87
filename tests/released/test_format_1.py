"""bundle_v1/ and prediction_log_v1.sql were written by the first release, and are never made again."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from finreason.answering import load
from finreason.answering.answer import Evidence
from finreason.datasets.benchmarks import parse_dataset
from finreason.ops.log.prediction_log import PredictionLog

BUNDLE = Path(__file__).with_name("bundle_v1")
REPORT = Path(__file__).parents[2] / "examples/report.json"


def test_the_bundle_gives_the_answers_that_it_gave():
    questions = ["what was net sales in 2023?", "and in 2022?", "what was the change?"]
    entry = {**json.loads(REPORT.read_text()), "annotation": {"dialogue_break": questions}}
    (answers,) = load(BUNDLE).predict(parse_dataset(json.dumps(entry).encode(), REPORT))
    assert [answer.program for answer in answers] == ["1426", "1250", "subtract(1426, 1250)"]
    assert [answer.confidence for answer in answers] == pytest.approx([0.9695, 0.9881, 0.9581], abs=2e-3)


def test_answering_needs_no_torch():
    script = "import sys; sys.modules['torch'] = None; from finreason.cli import main; sys.exit(main())"
    words = ["ask", REPORT, "what was net sales in 2023?", "--model", BUNDLE]
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert "program: 1426" in done.stdout, done.stderr


def test_the_log_stays_readable(home):
    with closing(sqlite3.connect(home / "finreason.db")) as database:
        database.executescript(Path(__file__).with_name("prediction_log_v1.sql").read_text(encoding="utf-8"))
    log = PredictionLog()
    (logged,), (feedback,) = log.answers(), log.feedback()
    cell = Evidence("1250", "cell", "Revenue, 2024", "line 3, column 2", 0, 1, 1)
    answer = logged.answer
    assert (answer.display, answer.evidence, logged.model_version) == ("$1,250 million", (cell,), "3")
    assert log.page(logged).table[1] == ("Revenue", "1250", "-980")
    assert (feedback.answer_id, feedback.right, feedback.program) == (logged.id, False, "-980")
    (following,) = log.record(log.report(logged.report_id), [answer], "4", earlier=[logged])
    assert following.history == ("What was revenue?",)
