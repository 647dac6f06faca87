"""bundle_v1/ was written by the first release. It is never made again: it must go on giving these answers."""

import subprocess
import sys
from pathlib import Path

import pytest

import finreason

BUNDLE = Path(__file__).with_name("bundle_v1")
REPORT = Path(__file__).parents[2] / "examples/report.json"


def test_it_gives_the_answers_that_it_gave():
    questions = ["what was net sales in 2023?", "and in 2022?", "what was the change?"]
    answers = finreason.load_model(BUNDLE).ask(finreason.read_report(REPORT), questions)
    assert [answer.program for answer in answers] == ["1426", "1250", "subtract(1426, 1250)"]
    assert [answer.confidence for answer in answers] == pytest.approx([0.9695, 0.9881, 0.9581], abs=2e-3)


def test_answering_needs_no_torch():
    script = "import sys; sys.modules['torch'] = None; from finreason.cli import main; sys.exit(main())"
    words = ["ask", REPORT, "what was net sales in 2023?", "--model", BUNDLE]
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert "program: 1426" in done.stdout, done.stderr
