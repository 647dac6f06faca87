import pytest

from finreason.documents.numerals import numeral, plain_value
from finreason.readers.wording import plain_label, sentences


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("$(1,250)", "-1250"),
        ("($ 1,250)", "-1250"),
        ("-$1,250.50", "-1250.50"),
        ("1,250(1)", "1250"),
        ("1,250¹", "1250"),
        ("1,250 [a]", "1250"),
        ("(1,250)(2)", "-1250"),
        ("(1)", "-1"),
        ("−5", "-5"),
        ("–5", "-5"),
        ("1250-", "-1250"),
        ("+3.5 %", "3.5%"),
        ("(4)%", "-4%"),
        ("(0.0)", "0.0"),
        ("1.234,5 €", "1234.5"),
        ("1 234 567,8", "1234567.8"),
        ("CHF 1'234.50", "1234.50"),
        ("₹12,34,567", "1234567"),
        ("1.2E+05", "120000"),
        (".5", "0.5"),
        ("2.5x", "2.5"),
        ("—", ""),
        ("$ -", ""),
        ("n/a", ""),
        ("#DIV/0!", ""),
    ],
)
def test_a_cell_reads_as_its_plain_value(text, value):
    assert plain_value(text) == value


@pytest.mark.parametrize(
    "text", ["10-K", "S-3", "94-2404110", "2024-12-31", "1.2.3", "1,2,3", "3)", "5 years", "Q1"]
)
def test_names_and_dates_are_not_figures(text):
    assert numeral(text) is None


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Services (1)", "Services"),
        ("Level 2²:", "Level 2"),
        ("Properties, net (Note 11)", "Properties, net"),
        ("Contributions to 401(k)", "Contributions to 401(k)"),
        ("FY23", "FY 2023"),
        ("Q1'24", "Q1 2024"),
        ("Dec-24", "Dec 2024"),
        ("2025E", "2025"),
        ("Mar. 29, 2025 USD ($) shares", "Mar. 29, 2025"),
    ],
)
def test_labels_lose_their_marks_and_gain_full_years(text, label):
    assert plain_label(text) == label


def test_sentences_do_not_end_at_abbreviations_or_decimals():
    text = "Acme Inc. Europe paid $1.5 million to the U.S. Treasury. iPads cost 300¹. It fell."
    assert sentences(text) == [
        "Acme Inc. Europe paid $1.5 million to the U.S. Treasury.",
        "iPads cost 300.",
        "It fell.",
    ]
