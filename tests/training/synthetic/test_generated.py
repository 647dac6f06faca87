import random
import re

import pytest

from finreason.datasets.records import Record, Turn
from finreason.datasets.sample import sample_records
from finreason.documents.page import Page
from finreason.features.page_view import PageView
from finreason.numeric import find_numbers
from finreason.program import execute, parse
from finreason.training.examples import examples_of
from finreason.training.synthetic import QuestionGenerator
from finreason.training.synthetic.dialogue import Dialogue
from finreason.training.synthetic.formulas import asked, growth, minus, rescaled
from finreason.training.synthetic.questions import Asker
from finreason.training.synthetic.retelling import retold
from finreason.training.synthetic.sentences import text_sheet
from finreason.training.synthetic.sheets import Figure, grid_sheet, table_sheet

TABLE = (
    ("(in millions)", "2021", "2020"),
    ("bikes", "30", "20"),
    ("boats", "70", "55"),
    ("total sales", "100", "75"),
)


def view_of(table=TABLE, *sentences):
    return PageView(Page("p", table, (), sentences))


def figures_of(sheet):
    return {
        series.name: {period.year or period.name: figure.literal for period, figure in series.figures.items()}
        for series in sheet.series
    }


def test_generated_examples_are_seeded_and_stand_on_their_pages():
    generated = QuestionGenerator(examples_of(sample_records("train", 20)))
    examples, again = (generated.examples(1500, random.Random(1), unanswerable=0.2) for _ in range(2))
    assert [example.query.question for example in examples] == [example.query.question for example in again]
    assert 250 <= sum(example.program is None for example in examples) <= 300
    for example in filter(lambda example: example.program, examples):
        facts = " ".join(map(example.query.view.fact_text, example.facts))
        stated = {round(abs(number.value), 5) for number in find_numbers(facts)}
        assert {abs(execute(parse(text), allow_bare=True)) for text in example.program.literals()} <= stated
        assert not set("{}|<") & set(example.query.question)


def test_a_formula_works_a_repeated_part_out_once():
    change = minus(Figure("30", 1), Figure("20", 1))
    program = asked("", rescaled(growth(change, change), 3, 6)).program
    assert program == "subtract(30, 20), subtract(#0, #0), divide(#1, #0), divide(#2, const_1000)"


def test_a_question_in_another_unit_is_converted():
    sheet, rng = table_sheet(view_of()), random.Random(0)
    questions = [Asker(sheet, rng).single() for _ in range(600)]
    endings = {
        unit: {q.program.rpartition("), ")[2] for q in questions if q.question.endswith(f"in {unit}?")}
        for unit in ("thousands", "millions", "billions")
    }
    assert {(step[:3], step[-11:]) for step in endings["billions"]} == {("div", "const_1000)")}
    assert {(step[:3], step[-11:]) for step in endings["thousands"]} == {("mul", "const_1000)")}
    assert endings["millions"]
    assert not any("const_1000" in step for step in endings["millions"])


def test_a_follow_up_repeats_the_calculation_for_the_line_that_it_names():
    sheet, rng = table_sheet(view_of()), random.Random(0)
    talks = [Dialogue(sheet, rng).talk() for _ in range(6000)]
    seconds = {
        (first.program, second.program)
        for first, second, *_ in filter(lambda talk: len(talk) > 1, talks)
        if re.fullmatch(r"(and|(what|how) about)( for)? boats\?", second.question)
    }
    assert {("divide(30, 100)", "divide(70, 100)"), ("subtract(30, 20)", "subtract(70, 55)")} <= seconds
    assert all(re.match(r"(\w+\()?(70|55)\b", second) for _, second in seconds)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "Rental expense was $5 million and $4 million in 2019 and 2018, respectively.",
            {"rental expense": {2019: "5", 2018: "4"}},
        ),
        (
            "Fuel costs increased $54 million to $900 million in 2009.",
            {"increase in fuel costs": {2009: "54"}, "fuel costs": {2009: "900"}},
        ),
        (
            "The price includes $8.5 million of customer lists and $3 million for trade names.",
            {"customer lists": {"": "8.5"}, "trade names": {"": "3"}},
        ),
    ],
)
def test_a_sentence_names_its_numbers(sentence, expected):
    assert figures_of(text_sheet(view_of((), sentence))) == expected


def test_a_table_of_regions_is_read_by_column_too():
    table = (("", "europe", "asia", "total"), ("owned", "3", "4", "7"), ("leased", "1", "5", "6"))
    sheet = grid_sheet(view_of(table), transposed=True)
    assert figures_of(sheet)["asia"] == {"owned": "4", "leased": "5"}
    assert sheet.series[0].whole.name == "total"


def test_a_share_is_retold_in_its_own_words():
    turns = retold(
        "In 2021, what portion of total sales is related to pedal bikes?",
        parse("divide(30, 100)"),
        random.Random(0),
    )
    assert [str(turn.program) for turn in turns] == ["30", "100", "divide(30, 100)"]
    assert turns[0].question.endswith("pedal bikes in 2021?")
    assert turns[1].question.endswith("total sales?")
    assert not retold("What was the ratio of bikes to the boats?", parse("add(30, 70)"), random.Random(0))


def test_a_retold_conversation_ends_in_its_label_and_builds_on_its_own_turns():
    program = "subtract(30, 20), divide(#0, 20)"
    turn = Turn(
        "what was the percentage change in bikes from 2020 to 2021?", program, 0.5, evidence=("table_1",)
    )
    generated = QuestionGenerator(examples_of([Record("r", "finqa", Page("p", TABLE), (turn,))]))
    for seed in range(8):
        *earlier, last = generated.retellings(10, random.Random(seed))
        assert str(last.program) == program
        assert [exchange.program for exchange in last.query.history] == [
            example.program for example in earlier
        ]
        assert 10.0 in [exchange.result for exchange in last.query.history]
    assert not generated.retellings(0, random.Random(0))
