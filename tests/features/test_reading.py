import pytest
from pages import choices_for

from finreason.features.items import Kind, Link
from finreason.features.sentence_years import number_years
from finreason.features.words import split_words, years_of


@pytest.mark.parametrize(
    ("ordinary", "benchmark"),
    [
        ("Revenue was $1,234.5 million, up 5%", "revenue was $ 1234.5 million , up 5% ( 5 % )"),
        ("R&D in FY24", "research and development in fiscal 2024"),
        ("December 31, 2012", "december 312012"),
        ("Q2 2025", "second quarter 2025"),
        ("Sep. 28, 2024", "september 28 , 2024"),
    ],
)
def test_both_styles_read_alike(ordinary, benchmark):
    assert split_words(ordinary) == split_words(benchmark)


def test_punctuation_written_as_a_code_point_is_no_year():
    sentence = "the company 2019s 201cplan 201d 2014 adopted in 2013 2014 ended ."
    assert years_of(split_words(sentence)).count(2019) == 0
    assert years_of(split_words("debt 2014 see the note on 201cloans 201d in 2013 .")) == [2013]


@pytest.mark.parametrize(
    ("sentence", "years"),
    [
        ("Rent was $8 million and $6 million in 2020 and 2021, respectively.", [2020, 2021]),
        ("In 2021 and 2020, rent was $8 million and $6 million.", [2021, 2020]),
        ("Rent rose to $8 million in 2021 from $6 million in 2020.", [2021, 2020]),
    ],
)
def test_numbers_get_their_years(sentence, years):
    assert [year for _, year in sorted(number_years(split_words(sentence)).items())] == years


def test_a_cell_is_linked_to_the_words_that_name_it():
    choices = choices_for("what were sales and revenue in 2021?")
    forms = [word.form for word in choices.query.aged_words[0]]
    index = next(i for i, item in enumerate(choices.items) if item.kind == Kind.CELL and item.value == 1000)
    links = dict(zip(forms, map(Link, choices.inputs.links[index].tolist()), strict=True))
    assert Link.LABEL in links["revenue"]
    assert links["sales"] == Link.LOOSE
    assert Link.NEXT_YEAR in links["<year>"] and Link.YEAR not in links["<year>"]


def test_negatives_and_percentages_are_offered_both_ways():
    assert {"-23", "23", "5%", "5", "revenue", "const_100"} <= {
        option.text for option in choices_for("?").options
    }
