"""Seeded properties. FINREASON_EXAMPLES raises the number of examples, for a long run."""

import contextlib
import csv
import io
import os
from decimal import Decimal

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from report_files import grid, html_table, pdf, pdf_rows, read, workbook

from finreason.documents.numerals import numeral, plain_value
from finreason.errors import InputError

EXAMPLES = int(os.environ.get("FINREASON_EXAMPLES", 60))
seeded = settings(
    max_examples=EXAMPLES,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

LABELS = ["Revenue", "Cost of sales", "Café leases", "R&D", "Selling, general", "Interest", "Tax (net)"]
amounts = st.integers(-(10**7), 10**7) | st.integers(1990, 2030) | st.integers(-9, 9)


@st.composite
def statements(draw):
    years = [str(2020 + n) for n in range(draw(st.integers(1, 3)))][:: draw(st.sampled_from([1, -1]))]
    labels = draw(st.lists(st.sampled_from(LABELS), min_size=1, max_size=5, unique=True))
    places = draw(st.sampled_from([0, 1, 2]))
    return [["Item", *years]] + [
        [label, *(Decimal(draw(amounts)).scaleb(-places) for _ in years)] for label in labels
    ]


def written(rows, brackets, dollar):
    def cell(value):
        if isinstance(value, str):
            return value
        digits = f"{abs(value):,f}"
        return dollar + (digits if value >= 0 else f"({digits})" if brackets else f"-{digits}")

    return [list(map(cell, row)) for row in rows]


@seeded
@given(
    st.decimals(-(10**12), 10**12, places=2),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["-{}", "−{}", "({})", "{}-", "$({})", "({}) €"]),
    st.sampled_from(["", "(1)", "¹", " [a]"]),
)
def test_a_figure_reads_back_however_it_is_written(value, marks, negative, note):
    digits = f"{abs(value):,f}".translate(str.maketrans(",.", marks))
    text = negative.format(digits) if value < 0 else digits
    assert Decimal(plain_value(text if text.endswith("-") else text + note)) == value


@settings(seeded, max_examples=3 * EXAMPLES)
@given(st.text("0123456789.,' -()$%e٣¹k", max_size=8))
def test_whatever_is_taken_for_a_figure_has_a_value(text):
    found = numeral(text)
    assert found is None or (found.value(".").is_finite() and found.value(",").is_finite())


def delimited(rows, separator):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    return stream.getvalue()


def markdown(rows):
    return "".join(f"|{'|'.join(row)}|\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def european(rows):
    return [[row[0], *(cell.translate(str.maketrans(",.", ".,")) for cell in row[1:])] for row in rows]


WRITERS = [
    ("a.csv", lambda rows: delimited(rows, ",")),
    ("a.csv", lambda rows: delimited(european(rows), ";").encode("cp1252")),
    ("a.tsv", lambda rows: delimited(rows, "\t").encode("utf-16")),
    ("a.html", lambda rows: html_table(*rows)),
    ("a.md", markdown),
    (
        "a.txt",
        lambda rows: "".join(row[0].ljust(20) + "".join(c.rjust(18) for c in row[1:]) + "\n" for row in rows),
    ),
    ("a.pdf", lambda rows: pdf(pdf_rows(rows))),
    ("a.xlsx", workbook),
]


@seeded
@given(statements(), st.booleans(), st.sampled_from(["", "$"]))
def test_every_format_gives_back_the_table(rows, brackets, dollar):
    expected = [[cell if isinstance(cell, str) else f"{cell:f}" for cell in row] for row in rows]
    for name, write in WRITERS:
        assert grid(name, write(written(rows, brackets, dollar))) == expected, name


def read_or_refuse(name, content):
    with contextlib.suppress(InputError):
        for excerpt in read(name, content).excerpts:
            page = excerpt.page
            shape = list(map(len, page.table))
            assert len(set(shape)) <= 1
            assert all(
                list(map(len, other)) == shape for other in (excerpt.shown, excerpt.places, excerpt.units)
            )
            assert len(page.sections) == len(page.table)
            assert len(excerpt.sentence_places) == len(page.sentences)


CELLS = [
    *(
        "",
        "",
        "",
        "$",
        "(",
        ")",
        "%",
        "—",
        "(1)",
        "¹",
        "*",
        ":",
        "n/a",
        "2023",
        "2022",
        "FY23",
        "Q1",
        "Note",
        "Date",
    ),
    *(
        "5",
        "0",
        "1,250",
        "(300",
        "1.234,5",
        "12.5%",
        "$1.2bn",
        "1e99",
        "9" * 40,
        "٣",
        "Total",
        "Sales:",
        "Sales",
    ),
    *(
        "(in millions)",
        "Year ended December 31,",
        "It rose 5%.",
        "Net cash from operating activities",
        '"',
        "|",
        "<b>",
    ),
]


@settings(seeded, max_examples=2 * EXAMPLES)
@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=5), min_size=1, max_size=8))
def test_any_grid_is_read_into_rectangles_or_refused(rows):
    for name, write in WRITERS:
        with contextlib.suppress(UnicodeEncodeError):  # from the writers that use Windows-1252
            read_or_refuse(name, write(rows))


@settings(seeded, max_examples=5 * EXAMPLES)
@given(
    st.sampled_from(WRITERS),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4)), max_size=6),
)
def test_a_damaged_file_is_read_or_refused(writer, changes):
    name, write = writer
    content = write([["Item", "2023", "2022"], ["Sales", "$1,250", "(980)"]])
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for where, length, replacement in changes:
        at = int(where * len(content))
        content[at : at + length] = replacement
    read_or_refuse(name, bytes(content))
