import datetime
import io
import zipfile

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment
from openpyxl.utils.datetime import MAC_EPOCH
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
        (7_300_000, "#,##0,", "7300", "thousand"),
        (7_300_000, "$0.0,,", "7.3", "$ million"),
        (410, '#,##0 "m²"', "410", ""),
        (410, '0 "m"', "410", ""),
        (410, '0 "b/d"', "410", ""),
        (4.1, '"£"0.0"m"', "4.1", "£ million"),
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


def test_a_stated_scale_is_not_counted_again_for_a_format_that_divides():
    def edit(sheet):
        sheet["B2"].number_format = "#,##0,"

    excerpt = only_table("a.xlsx", workbook([["$ millions", 2023], ["Sales", 7_300_000]], edit))
    assert (excerpt.page.table[1][1], excerpt.units[1][1]) == ("7300", "$ million")


def test_what_is_hidden_is_left_out_with_a_note():
    def edit(sheet):
        sheet.row_dimensions.group(3, 4, hidden=True)
        sheet.column_dimensions.group("B", "C", hidden=True)
        sheet["D6"].number_format = ";;;"
        sheet.parent.create_sheet("Scratch").sheet_state = "hidden"

    rows = [["Item", 2021, 2022, 2023], ["Sales", 3, 4, 5], ["Draft", 1, 1, 1], ["Old", 2, 2, "=1+1"]]
    report = read("a.xlsx", workbook([*rows, ["Costs", 6, 7, 8], ["Check", 9, 9, 9]], edit))
    assert report.excerpts[0].page.table == (("Item", "2023"), ("Sales", "5"), ("Costs", "8"))
    assert report.excerpts[0].places[2][1] == "Income!D5"
    assert report.notes == (
        "Hidden sheets were not read: Scratch.",
        "Hidden rows of Income were not read: 3 to 4.",
        "Hidden columns of Income were not read: B to C.",
        "Hidden cells of Income were not read: D6.",
    )


def test_rich_text_and_the_1904_calendar():
    def edit(sheet):
        sheet.parent.epoch = MAC_EPOCH

    rows = [
        ["Item", datetime.date(2023, 3, 31)],
        [CellRichText("Net ", TextBlock(InlineFont(b=True), "sales")), 5],
    ]
    assert grid("a.xlsx", workbook(rows, edit)) == [["Item", "March 31, 2023"], ["Net sales", "5"]]
