"""Tables as browsers and spreadsheets print them: cell by cell, with text that wraps."""

from itertools import accumulate, pairwise

import pytest
from report_files import grid, only_table, pdf, pdf_rows, pdf_text, tables

from finreason.readers import read_report_bytes

RIGHTS = (400, 460, 520)
PITCH, PADDING = 11, 4
# Helvetica's, in points at size 10. Others are as wide as a digit.
WIDTHS = {
    " ": 2.78,
    ",": 2.78,
    "t": 2.78,
    "l": 2.22,
    "i": 2.22,
    "r": 3.33,
    "c": 5,
    "s": 5,
    "A": 6.67,
    "B": 6.67,
}


def flush_right(right, y, text):
    return pdf_text(right - sum(WIDTHS.get(letter, 5.56) for letter in text), y, text)


def printed(rows, down, lefts=(72,), top=700):
    """`down` is 0 for cells at the top of their row and 1 for the bottom. A bar is where a cell wraps."""
    page = []
    for row in rows:
        cells = [cell.split("|") for cell in row]
        height = max(map(len, cells))
        for at, lines in enumerate(cells):
            for number, text in enumerate(filter(None, lines)):
                y = top - PITCH * (number + down * (height - len(lines)))
                is_label = at < len(lefts)
                page.append(
                    pdf_text(lefts[at], y, text)
                    if is_label
                    else flush_right(RIGHTS[at - len(lefts)], y, text)
                )
        top -= PITCH * height + PADDING
    return page


def whole(rows):
    return [[cell.replace("|", " ") for cell in row] for row in rows]


@pytest.mark.parametrize("down", [0, 0.5, 1])
def test_wrapped_cells_are_whole_wherever_they_stand_in_their_row(down):
    rows = [
        ["Fund", "2023", "Balance|at the end|2022", "Annual|change"],
        ["Bonds", "10", "20", "30"],
        ["Cash", "11", "21", "31"],
        ["Northern Harbour|Property Trust", "12", "22", "32"],
        ["Global Small|Companies|Index", "13", "23", "33"],
        ["Loans", "14", "24", "34"],
    ]
    assert grid("a.pdf", pdf(printed(rows, down))) == whole(rows)


def test_a_group_above_a_wrapped_label_stays_a_group():
    rows = [["", "2023", "2022"], ["Europe"], ["Northern|Harbour", "5", "4"], ["Ports", "3", "2"]]
    page = only_table("a.pdf", pdf(printed(rows, 1))).page
    assert (page.table[1][0], page.sections[1]) == ("Northern Harbour", "Europe")


def test_several_columns_of_words_that_wrap():
    rows = [
        ["Holding", "Risk", "2023", "2022"],
        ["Corporate|bonds", "A rise of one point|in all rates", "70", "60"],
        ["Loans", "Late|payment", "9", "8"],
    ]
    assert grid("a.pdf", pdf(printed(rows, 1, lefts=(72, 160))))[1:] == [
        ["Corporate bonds A rise of one point in all rates", "70", "60"],
        ["Loans Late payment", "9", "8"],
    ]


def test_a_table_drawn_column_by_column_is_not_taken_for_wrapped_cells():
    rows = [["Item", "2023", "2022"], ["Sales", "10", "20"], ["Costs", "3", "4"], ["Tax", "1", "2"]]
    page = pdf_rows(rows)
    assert grid("a.pdf", pdf(page[0::3] + page[1::3] + page[2::3])) == rows


def test_headers_with_only_a_space_between_them():
    page = [pdf_text(72, 700, "Item"), flush_right(400, 700, "Actual"), flush_right(434.2, 700, "Budget")]
    page += [pdf_text(72, 686, "Sales"), flush_right(400, 686, "120"), flush_right(434.2, 686, "110")]
    assert grid("a.pdf", pdf(page)) == [["Item", "Actual", "Budget"], ["Sales", "120", "110"]]


def test_a_ruled_header_covers_only_the_columns_over_its_rule():
    rows = [["", "Total", "2026", "2027"], ["Debt", "30", "10", "20"]]
    page = [pdf_text(445, 716, "Due in year"), "420 711 m 520 711 l S", *printed(rows, 1)]
    assert grid("a.pdf", pdf(page))[0] == ["", "Total", "Due in year 2026", "Due in year 2027"]


def test_a_header_centred_between_an_amount_and_its_percentage():
    page = [flush_right(400, 715, "2023"), pdf_text(453, 715, "Growth")]
    page += printed([["Sales", "900", "1,000,000", "5%"]], 1)
    assert grid("a.pdf", pdf(page))[0] == ["", "2023", "Growth", "Growth"]


def test_a_centred_title_is_no_part_of_the_header():
    rows = [["", "Shares", "Amount", "Total"], ["Issued", "1", "2", "3"]]
    page = [pdf_text(245, 720, "Statement of Equity"), *pdf_rows(rows, columns=(72, 200, 340, 500))]
    excerpt = only_table("a.pdf", pdf(page))
    assert (excerpt.title, list(excerpt.page.table[0])) == ("Statement of Equity", rows[0])


def test_a_long_bold_group_does_not_wrap_into_its_first_row():
    group = "Gains on contracts that are not designated as hedges"
    page = [*pdf_rows([["", "2023", "2022"], [], ["   Currency swaps", "5", "4"]], columns=(72, 350, 410))]
    excerpt = only_table("a.pdf", pdf([*page, pdf_text(72, 686, group, bold=True)]))
    assert (excerpt.page.table[1][0], excerpt.page.sections[1]) == ("Currency swaps", group)


def test_a_printed_worksheet_does_not_take_the_scale_of_the_one_before():
    first = [["Balance sheet of the whole group, $ in millions", "2023"], ["Cash", "5"]]
    second = [["Further details of the balance sheet and its notes", "2023"], ["Warrants", "7,000"]]
    assert [table.units[1][1] for table in tables("a.pdf", pdf(pdf_rows(first), pdf_rows(second)))] == [
        "$ million",
        "",
    ]


def test_a_later_page_of_exhibits_is_no_table():
    exhibits = [["Lease", "8-K", "10.1", "3/13/15"], ["Bylaws", "10-Q", "3.2", "6/27/19"]]
    found = tables("a.pdf", pdf(pdf_rows([["", "2023"], ["Sales", "5"]]), pdf_rows(exhibits)))
    assert [table.page.table[1] for table in found] == [("Sales", "5")]


def test_a_figure_that_wraps_after_its_sign_or_inside_a_header():
    rows = [["", "2023", "Under|606|alone"], ["Sales", "$|1,250", "980"], ["Costs", "3", "2"]]
    assert grid("a.pdf", pdf(printed(rows, 0)))[:2] == [
        ["", "2023", "Under 606 alone"],
        ["Sales", "1250", "980"],
    ]


def sheet_pages(*lengths):
    """A table of four columns of figures, printed down and then across with so many rows on each page."""
    rows = [["Item", "Jan", "Feb", "Mar", "Apr"]]
    rows += [
        [f"Store {chr(65 + at)}", *(str(10 * at + n) for n in range(4))] for at in range(sum(lengths) - 1)
    ]
    parts = [rows[start:stop] for start, stop in pairwise(accumulate(lengths, initial=0))]
    across = (slice(0, 3), slice(3, 5))
    return rows, [pdf_rows([row[columns] for row in part]) for columns in across for part in parts]


@pytest.mark.parametrize("lengths", [(4,), (4, 3)])
def test_columns_that_did_not_fit_on_the_page_rejoin_their_rows(lengths):
    rows, pages = sheet_pages(*lengths)
    found = tables("a.pdf", pdf(*pages))
    assert [list(row) for table in found for row in table.page.table[1:]] == rows[1:]
    assert [list(table.page.table[0][1:]) for table in found] == [rows[0][1:]] * len(lengths)
    assert found[0].places[1][4] == f"page 1 to {len(lengths) + 1}, row 2, column 5"


def test_figures_whose_rows_do_not_match_are_given_no_labels():
    _, (left, _) = sheet_pages(4)
    _, (_, right) = sheet_pages(5)
    assert grid("a.pdf", pdf(left, right))[0] == ["Item", "Jan", "Feb"]
    assert (
        read_report_bytes("a.pdf", pdf(left, right)).notes[0].endswith("could not be joined to a table: 2.")
    )


def test_a_name_centred_over_all_the_years_heads_each_of_them():
    page = [pdf_text(432, 700, "Assets"), pdf_text(72, 672, "Europe"), pdf_text(72, 658, "Asia")]
    for y, row in ((686, ("2024", "2023", "2022")), (672, ("510", "420", "330")), (658, ("61", "52", "43"))):
        page += [flush_right(right, y, text) for right, text in zip(RIGHTS, row, strict=True)]
    assert grid("a.pdf", pdf(page))[0][1:] == ["Assets 2024", "Assets 2023", "Assets 2022"]


def test_a_table_on_two_pages_keeps_its_header_past_the_running_head():
    _, pages = sheet_pages(3, 3)
    framed = [
        [pdf_text(280, 760, "Budget"), *pages[at], pdf_text(280, 40, f"Page {at + 1}")] for at in (0, 1)
    ]
    assert [table.page.table[0][1:] for table in tables("a.pdf", pdf(*framed))] == [("Jan", "Feb")] * 2


def test_a_line_of_the_corner_may_stand_between_two_lines_of_the_header():
    over = [pdf_text(380, 724, "Quarter ended"), "360 720 m 460 720 l S", pdf_text(72, 712, "(In millions)")]
    page = [*over, *printed([["", "2023", "2022"], ["Sales", "30", "10"], ["Costs", "20", "5"]], 1)]
    assert grid("a.pdf", pdf(page))[0][1:] == ["Quarter ended 2023", "Quarter ended 2022"]


def test_a_groups_long_label_does_not_end_the_table():
    group = "Other pension and retiree medical benefits that are outside operating profit"
    rows = [["", "2023", "2022"], ["Service", "30", "10"], [f"{group}:"], ["Interest", "20", "5"]]
    page = only_table(
        "a.pdf",
        pdf(
            [
                pdf_text(x, 700 - 11 * at, text)
                for at, row in enumerate(rows)
                for x, text in zip((72, 300, 400), row, strict=False)
                if text
            ]
        ),
    ).page
    assert (page.sections[2], page.table[2]) == (group, ("Interest", "20", "5"))
