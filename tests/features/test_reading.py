import pytest
from pages import choices_for

from finreason.documents.page import Page
from finreason.features.items import Kind, Link
from finreason.features.page_view import PageView
from finreason.features.sentence_lists import number_names, number_years
from finreason.features.words import split_words, years_of


@pytest.mark.parametrize(
    ("ordinary", "benchmark"),
    [
        ("Revenue was $1,234.5 million, up 5%", "revenue was $ 1234.5 million , up 5% ( 5 % )"),
        ("R&D in FY24", "research and development in fiscal 2024"),
        ("December 31, 2012", "december 312012"),
        ("December 31, 2012", "dec . 312012"),
        ("12/31/2006", "12/31/06"),
        ("in 1999", "in 1/2/99"),
        ("These: a loss of $2 million.", "these : 2022 a loss of $ 2 a0million ."),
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
        ("Rent rose from $6 million to $8 million in 2021.", [2020, 2021]),
        ("Rent for 2021 was $8 million, compared with $6 million.", [2021, 2020]),
        ("Rent was $8 million in 2021, 5% more than 2020.", [2021, 2021]),
        ("2021 compared to 2020: rent rose $2 million.", [2021]),
        ("In 2021 we issued $8 million of notes due March 2030.", [2021]),
        ("Rent will be: 2021 - $8 million, 2022 - $6 million, and 2023 - $5 million.", [2021, 2022, 2023]),
        (
            "We had 9 shops and 4 cafes in 2021, against 8 shops and 3 cafes in 2020.",
            [2021, 2021, 2020, 2020],
        ),
        (
            "In 2021 and 2020 it was $9 ($7 after tax) and $8 ($6 after tax), respectively.",
            [2021, 2021, 2020, 2020],
        ),
    ],
)
def test_numbers_get_their_years(sentence, years):
    assert [year for _, year in sorted(number_years(split_words(sentence)).items())] == years


@pytest.mark.parametrize(
    ("sentence", "last_words"),
    [
        ("Of this, $4, $5 and $6 million related to coal, gas and wind.", ["coal", "gas", "wind"]),
        ("Sales of coal and gas were $4 million and $5 million, respectively.", ["coal", "$"]),
        ("Coal and gas cost $4 and $5 in 2020 and 2021.", []),
    ],
)
def test_listed_numbers_get_their_names(sentence, last_words):
    assert [name[-1].form for name in number_names(split_words(sentence)).values()] == last_words


@pytest.mark.parametrize(
    ("table", "years"),
    [
        ([["Balance, 2020", "10"], ["Additions", "5"], ["Balance, 2021", "15"]], [2020, 2021, 2021]),
        ([["2020", "10"], ["2021", "5"], ["Thereafter", "15"]], [2020, 2021, 0]),
        ([["", "High"], ["2021:", ""], ["March", "5"], ["2020:", ""], ["March", "4"]], [2021, 2020]),
        ([["", "12/07", "12/08", "12/09"], ["Index", "100", "70", "90"]], [2007, 2008, 2009]),
    ],
)
def test_cells_get_their_years(table, years):
    view = PageView(Page("p", tuple(map(tuple, table))))
    assert [cell.year for row in range(len(table)) for cell in view.table.cells(row)] == years


@pytest.mark.parametrize(
    ("sentence", "header", "label"),
    [
        ("shares were purchased .", "number of shares purchased", "cards net"),
        ("Shares were purchased.", "number ofsharespurchased", "cards <year> net"),
    ],
)
def test_only_finqa_s_cells_are_repaired(sentence, header, label):
    table = PageView(
        Page("p", (("", "number ofsharespurchased"), ("cards 2013 net", "5")), (sentence,))
    ).table
    assert [" ".join(w.form for w in words) for words in (table.headers[1], table.labels[1])] == [
        header,
        label,
    ]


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
