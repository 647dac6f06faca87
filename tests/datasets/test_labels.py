import pytest
from labelled import TABLE, TEXT

from finreason.datasets.benchmarks import read_dataset
from finreason.datasets.benchmarks.finqa_text import repaired
from finreason.datasets.evidence import derive_evidence, missing_operands, with_evidence
from finreason.datasets.labels import LabelProblems, label_problems
from finreason.datasets.records import Record, Turn
from finreason.datasets.sample import sample_records
from finreason.datasets.stated import agrees
from finreason.documents.page import Page
from finreason.program import parse

PAGE = Page("p", tuple(map(tuple, TABLE)), (*TEXT, "legal fees were $ 41 million ."))


@pytest.mark.parametrize(
    ("question", "program", "facts"),
    [
        ("what was the change in rent?", "subtract(41, 37)", {"text_0"}),
        ("what were legal fees as a share of net sales?", "divide(41, 680)", {"text_2", "table_1"}),
        ("what was rent as a share of net sales?", "divide(41, 680)", {"text_0", "table_1"}),
        ("by how much did it move?", "subtract(41, 37)", {"text_0"}),  # the other operand decides
        ("other income?", "add(23, 12)", {"table_2"}),
        ("other income?", "add(-23, 12)", {"table_2"}),
        ("margin?", "multiply(14.5, const_2)", {"text_1"}),
        ("average?", "table_average(net sales, none)", {"table_1"}),
    ],
)
def test_evidence(question, program, facts):
    assert set(derive_evidence(PAGE, [question], parse(program))) == facts


def test_earlier_questions_settle_evidence_and_given_evidence_is_kept():
    turns = (
        Turn("what about legal fees?", "41", evidence=("text_0",)),
        Turn("and twice that?", "add(41, 41)"),
    )
    found = with_evidence(Record("r", "s", PAGE, turns, conversational=True))
    assert [turn.evidence for turn in found.turns] == [("text_0",), ("text_2",)]


def test_derived_evidence_agrees_with_the_labellers(real_data):
    pairs = [
        (set(derive_evidence(record.page, [turn.question], parse(turn.program))), set(turn.evidence))
        for record in read_dataset(real_data / "finqa/dev.json")
        if (turn := record.turns[0]).evidence
    ]
    shared = sum(len(derived & gold) for derived, gold in pairs)
    precision, recall = (shared / sum(len(pair[side]) for pair in pairs) for side in (0, 1))
    exact = sum(derived == gold for derived, gold in pairs) / len(pairs)
    print(f"exact {exact:.1%}, precision {precision:.1%}, recall {recall:.1%}")
    assert precision > 0.95
    assert recall > 0.83


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("stock options 2013 marathon grants them", 0),
        ("note 12 2014debt", 0),
        ("the loss was $ 2014 million", 0),
        ("the company 2019s 201cplan 201d", 0),
        ("sales in 2014 rose from fiscal 2013 levels", 2),
        ("at december 31 2014 we owed", 1),
        ("( in millions ) 2015 2014 2013 revenue", 3),
        ("Revenue 2014 was high", 1),
    ],
)
def test_punctuation_written_as_a_code_point_is_no_year(text, years):
    assert repaired(text).count("201") == years
    assert len(repaired(text)) == len(text)


def test_an_operand_must_be_on_the_page_or_in_the_question():
    page = Page("p", pre_text=("options 2014 we granted 75 .",))
    assert missing_operands(page, ["and if it grew 8%?"], parse("add(2014, 75), multiply(#0, 8%)")) == [
        "2014"
    ]


@pytest.mark.parametrize(
    ("stated", "result", "expected"),
    [
        ("14.1%", 0.14136, True),
        ("14%", 0.149, True),
        ("12.1", -0.12145, True),
        ("$ 5.2 billion", 5213.0, True),
        ("1%", 0.006, True),
        ("Yes", "yes", True),
        ("no", "yes", False),
        ("22.2%", 0.21154, False),
        ("197000", 19700.0, False),
        ("0", 5300.0, False),
        ("it fell", 3.0, None),
    ],
)
def test_stated_answers(stated, result, expected):
    assert agrees(stated, result) is expected


def test_the_sample_is_seeded_sound_and_varied():
    train = sample_records("train", 30)
    assert train == sample_records("train", 30) != sample_records("train", 30, seed=1)
    assert not {r.page.digest for r in train} & {r.page.digest for r in sample_records("dev", 30)}
    assert {label_problems(r, i) for r in train for i in range(len(r.turns))} == {LabelProblems()}
    kinds = {(r.conversational, turn.evidence[0].split("_")[0]) for r in train for turn in r.turns}
    assert kinds == {(False, "table"), (False, "text"), (True, "table"), (True, "text")}
