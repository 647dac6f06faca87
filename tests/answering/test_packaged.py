"""The bundle that ships. Its answers are pinned, because its weights fit only today's inputs."""

import re
from pathlib import Path

import pytest

import finreason
from finreason.datasets.benchmarks import read_dataset
from finreason.evaluation import evaluate
from finreason.models.bundle import PACKAGED

EXAMPLE = Path(__file__).parents[2] / "docs" / "example.csv"


@pytest.fixture(scope="module")
def ask():
    model, report = finreason.load_model("packaged"), finreason.read_report(EXAMPLE)
    return lambda *questions: model.ask(report, questions)[-1]


def test_it_is_small_real_and_has_a_card():
    assert sum(path.stat().st_size for path in PACKAGED.rglob("*") if path.is_file()) < 15e6
    manifest = finreason.load_model().manifest
    assert manifest["lineage"]["sample"] is False
    assert manifest["fingerprint"] in (PACKAGED / "MODEL_CARD.md").read_text()


@pytest.mark.parametrize(
    ("questions", "program", "display"),
    [
        (["What share of total revenue came from Services in 2024?"], "divide(1936, 6748)", "28.69%"),
        (["What was R&D in FY23?"], "668", "$668 million"),
        (["What was the operating margin in 2022?"], "divide(783, 5353)", "14.63%"),
        (
            ["What was net income in 2024?", "And in 2023?", "What is the difference?"],
            "subtract(990, 724)",
            "$266 million",
        ),
    ],
)
def test_its_answers(ask, questions, program, display):
    answer = ask(*questions)
    assert (answer.program, answer.display) == (program, display)


@pytest.mark.parametrize("question", ["What was net income in 2015?", "What was inventory in 2023?"])
def test_it_declines_what_the_report_does_not_have(ask, question):
    answer = ask(question)
    assert (answer.answer, answer.program, answer.evidence) == (None, None, ())


@pytest.mark.parametrize(("benchmark", "least"), [("finqa", 132), ("convfinqa", 500), ("tatqa", 160)])
def test_its_accuracy_on_real_pages_has_not_slipped(real_data, benchmark, least):
    records = read_dataset(real_data / benchmark / "dev.json")[:200]
    assert sum(result.right for result in evaluate(finreason.load_model("packaged"), records)) >= least


def test_it_does_not_add_the_count_to_a_sum_for_an_average(real_data):
    records = [r for r in read_dataset(real_data / "finqa/dev.json") if "average" in r.turns[0].question]
    programs = [answers[0].program or "" for answers in finreason.load_model("packaged").predict(records)]
    assert len(programs) > 50
    assert [program for program in programs if re.search(r"add\(#\d, const_\d\), divide", program)] == []
