import datetime
import io
import zipfile

import pytest
from openpyxl.styles import Alignment
from report_files import grid, only_table, read, tables, workbook

from finreason.errors import InputError


def rewritten(content, old, new):
    source, stream = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(stream, "w") as target:
        assert any(old in source.read(name) for name in source.namelist())
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("stored", "number_format", "value", "unit"),
    [
        (0.125, "0.0%", "12.5%", "%"),
        (0.07, "0%", "7%", "%"),
        (12.5, '0.0"%"', "12.5%", "%"),
        (0.1 + 0.2, "General", "0.3", ""),
        (1.234, "0.0", "1.234", ""),
        (-1250, '_("$ "#,##0_);_("$ "(#,##0)', "-1250", "$"),
        (1250, "#,##0 [$€-407]", "1250", "€"),
        (1250, "[$-409]#,##0", "1250", ""),
        (1_250_000, '$#,##0.0,,"M"', "1.25", "$ million"),
        (2023, "#,##0", "2023", ""),
        ("1,250", "@", "1250", ""),
    ],
)
def test_a_number_is_read_through_its_format(stored, number_format, value, unit):
    content = workbook(
        [["Item", 2023], ["Line", stored]], lambda sheet: setattr(sheet["B2"], "number_format", number_format)
    )
    excerpt = only_table("a.xlsx", content)
    assert (excerpt.page.table[1][1], excerpt.units[1][1], excerpt.places[1][1]) == (value, unit, "Income!B2")


FORMULA = [["Item", 2023], ["Sales", 5], ["Twice", "=B2*2"]]


def test_a_formula_with_no_stored_value_is_named():
    with pytest.raises(InputError, match=r"a.xlsx: Income!B3: the formula has no stored value"):
        read("a.xlsx", workbook(FORMULA))


def test_a_formulas_stored_value_is_used():
    assert grid("a.xlsx", rewritten(workbook(FORMULA), b"</f><v></v>", b"</f><v>10</v>"))[2] == [
        "Twice",
        "10",
    ]


def test_a_formula_that_gives_empty_text_is_no_error():
    content = rewritten(workbook(FORMULA), b'<c r="B3">', b'<c r="B3" t="str">')
    assert grid("a.xlsx", content)[1:] == [["Sales", "5"]]


def test_placeholder_zeros_are_not_taken_for_results():
    with pytest.raises(InputError, match="Income!B3"):
        read("a.xlsx", rewritten(workbook(FORMULA), b"</f><v></v>", b"</f><v>0</v>"))


def test_merged_headers_dates_and_indents():
    def edit(sheet):
        sheet.merge_cells("A1:A2")
        sheet.merge_cells("B1:C1")
        sheet["A4"].alignment = Alignment(indent=1)

    title = "STATEMENTS OF OPERATIONS (Unaudited) - USD ($) $ in Millions"
    rows = [
        [title, "3 Months Ended"],
        [None, datetime.date(2025, 3, 29), datetime.date(2024, 3, 30)],
        ["Expenses:"],
        ["Research", 8, 7],
        ["Profit", 3, 2],
    ]
    excerpt = only_table("a.xlsx", workbook(rows, edit))
    assert excerpt.page.table[0] == ("", "3 Months Ended March 29, 2025", "3 Months Ended March 30, 2024")
    assert excerpt.page.sections == ("", "Expenses", "")
    assert (excerpt.page.pre_text[-1], excerpt.units[1][1]) == (title, "$ million")


def test_each_visible_sheet_stands_alone():
    def edit(sheet):
        for name, state in (("Staff", "visible"), ("Scratch", "hidden")):
            other = sheet.parent.create_sheet(name)
            other.sheet_state = state
            other["C3"], other["D2"], other["D3"] = "Engineers", 2023, 12

    found = tables("a.xlsx", workbook([["(in millions)"], ["Item", 2023], ["Sales", 5]], edit))
    assert [(e.title, e.units[1][1], e.places[1][1]) for e in found] == [
        ("Income", "million", "Income!B3"),
        ("Staff", "", "Staff!D3"),
    ]


def test_wrong_dimensions_and_a_merge_of_the_whole_sheet_do_no_harm():
    content = workbook([["Item", 2023], ["Sales", 5], ["End"]], lambda sheet: sheet.merge_cells("A3:B3"))
    content = rewritten(
        rewritten(content, b'ref="A3:B3"', b'ref="A3:XFD1048576"'), b'ref="A1:B3"', b'ref="A1:A1"'
    )
    assert grid("a.xlsx", content) == [["Item", "2023"], ["Sales", "5"]]
