import json

import pytest
from labelled import TABLE, entry, write

from finreason.cli import main


def score(capsys, predictions, gold):
    status = main(["score", str(predictions), str(gold), "--json"])
    return status, json.loads(capsys.readouterr().out)


def files(tmp_path, predictions, gold):
    listed = [{"id": name, "predicted": tokens.split("|")} for name, tokens in predictions.items()]
    return write(tmp_path / "predictions.json", listed), write(tmp_path / "gold.json", gold)


def test_missing_and_invalid_predictions_are_wrong(tmp_path, capsys):
    predictions = {
        "same": "subtract(|680|774|)|EOF",
        "respelled": "subtract(|680.0|774|)|EOF",
        "bare": "-94|EOF",
        "broken": "divide(|1|0|)|EOF",
        "close": "subtract(|680.001|774|)|EOF",
        "stray": "add(|1|2|)|EOF",
    }
    gold = [entry(name) for name in ("same", "respelled", "bare", "broken", "close", "absent")]
    _, found = score(capsys, *files(tmp_path, predictions, gold))
    keys = ("total", "missing", "unknown", "invalid", "execution_correct", "program_correct")
    assert [found[key] for key in keys] == [6, 1, 1, 2, 2, 1]


def test_conversations_are_scored_by_turn_and_whole(tmp_path, capsys):
    notes = {"dialogue_break": ["a?", "b?"], "turn_program": ["680", "774"], "exe_ans_list": [680, 774]}
    gold = [{"id": name, "table": TABLE, "annotation": notes} for name in "xy"]
    predictions = {"x_0": "680|EOF", "x_1": "774|EOF", "y_0": "680|EOF", "y_1": "680|EOF"}
    _, found = score(capsys, *files(tmp_path, predictions, gold))
    keys = ("total", "execution_correct", "conversations", "conversations_correct")
    assert [found[key] for key in keys] == [4, 3, 2, 1]


def test_unlabelled_gold_and_conflicting_predictions_are_bad_input(tmp_path, capsys):
    predictions, gold = files(tmp_path, {}, [entry(program=None, exe_ans=None)])
    status, found = score(capsys, predictions, gold)
    assert (status, "no label" in found["error"]) == (2, True)
    write(predictions, [{"id": "q", "predicted": ["1"]}, {"id": "q", "predicted": ["2"]}])
    status, found = score(capsys, predictions, gold)
    assert (status, "entry 2" in found["error"]) == (2, True)


@pytest.mark.parametrize(("split", "counts"), [("dev", [883, 0, 592, 568]), ("test", [1147, 97, 735, 722])])
def test_peers_score_as_under_the_makers_evaluator(real_data, capsys, split, counts):
    _, found = score(
        capsys, real_data / f"peers/finqa_{split}_predictions.json", real_data / f"finqa/{split}.json"
    )
    assert [found[key] for key in ("total", "missing", "execution_correct", "program_correct")] == counts
