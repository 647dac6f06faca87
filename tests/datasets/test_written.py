import json
import re
from dataclasses import replace

import pytest

from finreason.datasets import written
from finreason.datasets.benchmarks import read_dataset
from finreason.datasets.fixes import fixed
from finreason.datasets.labels import LabelProblems, label_problems
from finreason.datasets.records import Record, Turn
from finreason.documents.page import Page


@pytest.fixture(scope="module")
def train(real_data):
    return read_dataset(real_data / "finqa/train.json")


def test_every_question_is_about_a_training_page_and_its_label_passes(train, real_data):
    records = written.questions_for([*train, *read_dataset(real_data / "tatqa/train.json")])
    assert len(records) == len(written.QUESTIONS.read_text().splitlines())
    for record in records[::10]:
        assert label_problems(record, len(record.turns) - 1) == LabelProblems(), record.id
    for split in ("finqa/dev", "finqa/test", "tatqa/dev"):
        assert written.questions_for(read_dataset(real_data / f"{split}.json")) == []


def test_no_training_label_adds_the_count_to_a_sum_and_halves_it_for_an_average(train):
    def miscounted(records):
        turns = (record.turns[0] for record in records)
        wrong = re.compile(r"add\((#\d, const_\d|const_\d, #\d)\), divide\(#\d, const_2\)$")
        return [turn for turn in turns if "average" in turn.question and wrong.search(turn.program)]

    fixes = written.fixes_for(train)
    assert len(miscounted(train)) > 40
    assert miscounted(fixed(record, fixes) for record in train) == []


def test_a_fix_is_not_put_on_another_question_of_the_same_id():
    fix = json.loads(written.FIXES.read_text().splitlines()[0])
    record = Record(fix["id"], "finqa", Page("page", ()), (Turn("?", fix["was"]),))
    assert written.fixes_for([record]) == {fix["id"]: fix["program"]}
    assert written.fixes_for([replace(record, turns=(Turn("?", "add(1, 2)"),))]) == {}
