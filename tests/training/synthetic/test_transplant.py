import random

import pytest

from finreason.datasets.records import Record, Turn
from finreason.documents.page import Page
from finreason.training.examples import examples_of
from finreason.training.synthetic import QuestionGenerator

OWN = Page("own", (("", "2019", "2018"), ("Rent", "30", "20"), ("Margin", "5%", "4%")))
TWO = Page("two", (("", "2008", "2009"), ("freight", "7", "9")))
THREE = Page("three", (("", "2012", "2011", "2010"), ("wages", "3", "2", "1")))


def examples(page, question, program):
    return examples_of([Record("r", "own", page, (Turn(question, program, evidence=("table_1",)),))])


@pytest.mark.parametrize(
    ("question", "program", "expected"),
    [
        ("Lag of Rent in FY19?", "divide(20, 30)", {("lag of freight in fy09?", "divide(7, 9)")}),
        (
            "Average Rent?",
            "add(20, 30), divide(#0, const_2)",
            {
                ("average freight?", "add(7, 9), divide(#0, const_2)"),
                ("average wages?", "add(3, 2), add(#0, 1), divide(#1, const_3)"),
            },
        ),
        ("Lag of Margin in 2019?", "divide(4%, 5%)", set()),  # no other line is in percent
        ("Lag of the lease in 2019?", "divide(20, 30)", set()),  # it names no line
    ],
)
def test_a_label_is_asked_of_other_tables_that_fit(question, program, expected):
    generated = QuestionGenerator(examples(TWO, "?", "7") + examples(THREE, "?", "3"))
    made = generated.transplants(examples(OWN, question, program), 20, random.Random(0))
    assert {(example.query.question, str(example.program)) for example in made} == expected


REGIONS = Page(
    "regions", (("", "East", "West"), ("Rent", "30", "20"), ("Fuel", "8", "6"), ("Yield", "5%", "4%"))
)


@pytest.mark.parametrize(
    ("question", "program", "expected"),
    [
        (
            "Rent in East, doubled?",
            "multiply(30, const_2)",
            {
                ("fuel in east, doubled?", "multiply(8, const_2)"),
                ("rent in west, doubled?", "multiply(20, const_2)"),
            },
        ),
        ("Gap in Rent?", "subtract(30, 20)", {("gap in fuel?", "subtract(8, 6)")}),
        ("Gap in Rent, with Fuel aside?", "subtract(30, 20)", set()),  # the only other line is named
        ("Gap in the lease?", "subtract(30, 20)", set()),
    ],
)
def test_a_label_is_asked_of_the_other_lines_of_its_own_table(question, program, expected):
    made = QuestionGenerator.reaskings(examples(REGIONS, question, program), 20, random.Random(0))
    assert {(example.query.question, str(example.program)) for example in made} == expected
