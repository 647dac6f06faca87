import pytest
from hypothesis import given
from hypothesis import strategies as st

from finreason.numeric import find_numbers, format_number, literal_value


@pytest.mark.parametrize(
    ("text", "literals"),
    [
        ("rose 14% ( 14 % ) to $ 1,234.5 million", ["14%", "1234.5"]),
        ("-23 ( 23 )", ["-23"]),
        ("−5 and .75", ["-5", ".75"]),
        ("from 2016-2018, in 2019,2020", ["2016", "2018", "2019", "2020"]),
        ("the company 2019s 201cplan 201d", []),
    ],
)
def test_numbers_in_text(text, literals):
    assert [number.text for number in find_numbers(text)] == literals


@given(st.integers(-(10**12), 10**12))
def test_a_formatted_number_reads_back(cents):
    assert [number.value for number in find_numbers(f"was {format_number(cents / 100)}.")] == [cents / 100]


@given(st.text("0123456789.,-%$() e٣²"))
def test_every_number_found_is_a_valid_operand(text):
    assert all(literal_value(number.text) == number.value for number in find_numbers(text))
