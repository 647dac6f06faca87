import numpy as np
import pytest

from finreason.answering.answer import Answer
from finreason.datasets.records import Record, Turn
from finreason.documents.page import Page
from finreason.errors import InputError
from finreason.evaluation import (
    Result,
    calibration_error,
    coverage_curve,
    flat_metrics,
    interval,
    load_results,
    paired,
    results_of,
    save_results,
    slices,
    summarise,
)


def results(rights, per_page=1, confidences=None):
    return [
        Result(
            str(i),
            str(i),
            "s",
            str(i // per_page),
            bool(right),
            confidence=confidences[i] if confidences else 0,
        )
        for i, right in enumerate(rights)
    ]


def test_recall_slices_and_whole_conversations_by_hand(tmp_path):
    gold = ("table_1", "table_2", "table_3", "text_0")
    turns = (
        Turn("context"),
        Turn("a", "5", 5.0, evidence=gold[:1]),
        Turn("b", "add(5, 1)", 6.0, evidence=gold),
    )
    record = Record("r", "my source", Page("p"), turns, conversational=True, stage="easy")
    ranking = ("table_1", "table_2", "table_3", "text_9", "text_0")
    found = results_of(
        [record], [[Answer("", None, "", text, 0.5, facts=ranking) for text in (None, "5", "7")]]
    )
    flat = flat_metrics(summarise(found))
    expected = {
        "questions": 2,
        "execution_accuracy": 0.5,
        "conversation_accuracy": 0,
        "recall_at_3": (1 + 3 / 4) / 2,
        "capped_recall_at_3": 1,
        "all_gold_at_3": 0.5,
        "all_gold_at_5": 1,
        "facts.table": 1,
        "facts.both": 0,
        "steps.0": 1,
        "turn.3": 0,
        "stage.easy": 0.5,
    }
    assert {key: flat[f"my_source.{key}"] for key in expected} == expected
    assert [result.id for result in slices(found)["facts=both"]] == ["r_2"]
    save_results(tmp_path / "results.jsonl", found)
    assert load_results(tmp_path / "results.jsonl") == found


def test_questions_that_share_a_page_widen_the_interval():
    values = [i // 4 % 2 for i in range(400)]
    apart, together = (interval(values, [str(i // size) for i in range(400)]) for size in (1, 4))
    assert apart["high"] - apart["low"] == pytest.approx(2 * 1.96 * 0.5 / 20, rel=0.1)
    assert together["high"] - together["low"] == pytest.approx(2 * 1.96 * 0.5 / 10, rel=0.1)


def test_the_paired_test_counts_pages():
    before, after = [0] * 8 + [1] * 92, [1] * 100
    spread = paired(results(before), results(after)[::-1])
    assert (spread.difference, len(spread.fixed), spread.broken) == (0.08, 8, ())
    assert spread.low > 0
    assert spread.p_value == pytest.approx(2**-8, abs=0.003)
    assert paired(results(before, 4), results(after, 4)).p_value == pytest.approx(0.25, abs=0.03)
    assert paired(results(after), results(before)).p_worse < 0.01
    assert paired(results(after), results(after)).p_value == 1
    with pytest.raises(InputError, match="same questions"):
        paired(results(before), results(after[1:]))


def test_equal_models_are_seldom_told_apart():
    rng = np.random.default_rng(0)
    pairs = [[results(np.repeat(rng.random(30) < 0.6, 3), 3) for _ in "ab"] for _ in range(200)]
    assert np.mean([paired(*pair).p_value < 0.05 for pair in pairs]) <= 0.07


def test_coverage_and_calibration():
    found = results([1, 1, 0, 0], confidences=[0.9, 0.5, 0.5, 0.1])
    assert [(p["coverage"], p["accuracy"]) for p in coverage_curve(found)] == [
        (0.25, 1),
        (0.75, 2 / 3),
        (1, 0.5),
    ]
    assert calibration_error(found) == pytest.approx(0.05)
