import pytest
from report_files import grid, html_table, only_table, read, tables

WIDE = 'colspan="3"'


def test_a_filings_split_cells_are_one_value():
    content = html_table(
        ["", ('colspan="7"', "Year ended December&#160;31,")],
        ["", (WIDE, "2023"), "", (WIDE, "2022")],
        ["Loss", "$", "(1,250", ")", "", "$", "980", ""],
        ["Rate", ('colspan="2"', "(4"), ")%", "", "", "—", ""],
        ["Other", "", "&#8722;5", "", "", ('colspan="2"', "7"), "%"],
    )
    excerpt = only_table("a.html", content)
    assert excerpt.page.table == (
        ("", "Year ended December 31, 2023", "Year ended December 31, 2022"),
        ("Loss", "-1250", "980"),
        ("Rate", "-4%", ""),
        ("Other", "-5", "7%"),
    )
    assert (excerpt.shown[1][1], excerpt.places[1][1]) == ("$(1,250)", "table 1, row 3, column 2")


@pytest.mark.parametrize(
    "cells",
    [
        ["1,250(1)"],
        ["1,250¹"],
        ["1,250<sup>1</sup>"],
        ["1,250<sup>a</sup>"],
        ['1,250<span style="position:relative;top:-3.15pt">1</span>'],
        ["1,250", "<sup>(1)</sup>"],
        ["1,250", "(1)"],
    ],
)
def test_a_footnote_is_not_a_digit(cells):
    assert grid("a.html", html_table(["", "2023"], ["Sales", *cells]))[1] == ["Sales", "1250"]


def test_cells_that_span_rows():
    content = html_table(
        [('rowspan="2"', "Region"), ('rowspan="2"', "Line"), ('colspan="2"', "Sales")],
        ["2023", "2022"],
        [('rowspan="2"', "North"), "Goods", "5", "4"],
        ["Services", "3", "2"],
    )
    assert grid("a.html", content) == [
        ["Region", "Sales 2023", "Sales 2022"],
        ["North Goods", "5", "4"],
        ["North Services", "3", "2"],
    ]


def test_what_a_browser_hides_is_not_read():
    content = (
        '<script>var a = "9 stores"</script><div style="display:none">8 stores.</div><p>We have 7 stores.</p>'
        + html_table(
            ["", ('style="display:none"', "x"), "2023"], ["Sales<!-- 1 -->", "5<span hidden>0</span>"]
        )
    )
    page = only_table("a.html", content).page
    assert (page.sentences, page.table) == (("We have 7 stores.",), (("", "2023"), ("Sales", "5")))


def test_markup_in_a_cell_stays_text():
    assert grid("a.html", html_table(["", "2023"], ["&lt;b&gt;R&amp;D", "5"]))[1][0] == "<b>R&D"


def test_tables_used_for_layout_are_prose():
    inner = html_table(["", "2023"], ["Sales", "5"])
    notes = html_table(["(1)", "Includes $3 million of fees."], ["•", "Prices rose 4%."])
    page = only_table("a.html", html_table([inner]) + notes).page
    assert page.table[1] == ("Sales", "5")
    assert [text[-10:] for text in page.post_text] == ["n of fees.", "s rose 4%."]


def test_a_table_of_contents_is_left_out():
    contents = html_table(["", "Page"], ["Business", "1"], ["Risk factors", "5"])
    assert len(tables("a.html", contents + html_table(["", "2023"], ["Sales", "5"]))) == 1


def test_running_footers_are_left_out():
    content = "".join(
        f"<p>Topic {'ABC'[n]} cost $5.</p><p>Acme | Annual report | {n}</p><hr>" for n in range(3)
    )
    assert read("a.html", content).excerpts[0].page.sentences == tuple(f"Topic {x} cost $5." for x in "ABC")


def test_an_old_filing_with_unclosed_tags_and_another_extension():
    content = "<HTML><BODY>" + "<FONT>" * 400 + "<TABLE><TR><TD><TD>2023<TR><TD>Café<TD>5</TABLE>"
    assert grid("export.xls", content.encode("cp1252")) == [["", "2023"], ["Café", "5"]]


def test_a_table_inside_a_statement_follows_it():
    inner = html_table(["Of which", "2023"], ["Fuel", "2"])
    rows = (
        ["$m", "2023"],
        [f"Costs{html_table(['(1)', 'Restated.'])}", "5"],
        [inner],
        ["Tax", html_table(["$", "3"])],
    )
    outer, following = tables("a.html", html_table(*rows))
    assert outer.page.table == (("$m", "2023"), ("Costs", "5"), ("Tax", "3"))
    assert following.page.table[1] == ("Fuel", "2")


@pytest.mark.parametrize(
    ("style", "labels"),
    [
        (".old {display: none}", ["Sales"]),
        ("/* x */ table tr.old, #other {color: red; VISIBILITY: hidden !important}", ["Sales"]),
        ("@media screen {tr:last-child {display:none}}", ["Sales"]),
        ("@media print {.old {display: none}}", ["Sales", "Draft"]),
        ("tr.old {display: table-row} .old {display: none}", ["Sales", "Draft"]),
        (".old::after, div .old {display: none} !! {display: none}", ["Sales", "Draft"]),
    ],
)
def test_what_a_style_sheet_hides_is_left_out_with_a_note(style, labels):
    table = "<table><tr><td><td>2023<tr><td>Sales<td>5<tr class='a old'><td>Draft<td>9</table>"
    report = read("a.html", f"<style>{style}</style>{table}")
    assert [row[0] for row in report.excerpts[0].page.table[1:]] == labels
    assert report.notes == ("Figures that the page hides were not read.",) * (len(labels) == 1)


def test_a_hidden_group_of_rows():
    content = "<table><tr><td><td>2023<tr><td>Sales<td>5<tbody hidden><tr><td>Draft<td>9</table>"
    assert grid("a.html", content)[1:] == [["Sales", "5"]]
