import pytest
from report_files import PDF_PICTURE, grid, only_table, pdf, pdf_rows, pdf_text, read

from finreason.errors import InputError

ROWS = [["", "2023", "2022"], ["Revenue", "$ 1,250", "$ 980"], ["Costs", "(300)", "—"]]
TABLE = [["", "2023", "2022"], ["Revenue", "1250", "980"], ["Costs", "-300", ""]]


def test_a_statement_with_leaders_wrapped_labels_and_a_gap():
    rows = [
        ["(in thousands)", "2023", "2022"],
        ["Expenses:"],
        ["  Research . . . . . . . . . . . . . . . .", "$ 1,250", "$ 980"],
        ["  Amortization of goodwill and"],
        ["    other assets.................", "", "(20)"],
        ["", "1,250", "960"],
    ]
    page = [
        pdf_text(72, 740, "Statement of Income"),
        *pdf_rows(rows),
        pdf_text(72, 590, "Research rose by 28%."),
    ]
    excerpt = only_table("a.pdf", pdf([], page))
    assert excerpt.page.table[1:] == (
        ("Research", "1250", "980"),
        ("Amortization of goodwill and other assets", "", "-20"),
        ("Total Expenses", "1250", "960"),
    )
    assert excerpt.page.sections[1:] == ("Expenses",) * 3
    assert (excerpt.title, excerpt.page.post_text) == ("Statement of Income", ("Research rose by 28%.",))
    assert (excerpt.units[1][1], excerpt.places[1][1]) == ("$ thousand", "page 2, row 3, column 2")


@pytest.mark.parametrize("rule", ["", "325 711 m 520 711 l S"])
def test_a_centred_header_covers_its_columns(rule):
    rows = [["", "2023", "2022", "2021"], ["Revenue", "1,250", "980", "900"]]
    header = grid("a.pdf", pdf([pdf_text(396, 714, "Fiscal year"), rule, *pdf_rows(rows)]))[0]
    assert header[1:] == ["Fiscal year 2023", "Fiscal year 2022", "Fiscal year 2021"]


def test_a_raised_footnote_is_not_a_digit():
    assert grid("a.pdf", pdf([*pdf_rows(ROWS), pdf_text(364, 690, "1", size=6)])) == TABLE


def test_a_label_that_wraps_below_its_figures_and_a_centred_group():
    rows = [ROWS[0], [], ["Gain on sale of", "5", "4"], ["land"], ["Costs", "3", "2"]]
    page = only_table("a.pdf", pdf([*pdf_rows(rows), pdf_text(250, 686, "INCOME")])).page
    assert page.table[:2] == (("", "2023", "2022"), ("Gain on sale of land", "5", "4"))
    assert page.sections[1] == "INCOME"


@pytest.mark.usefixtures("pdf_process")
def test_a_landscape_page():
    assert grid("a.pdf", pdf(["0 1 -1 0 792 0 cm", *pdf_rows(ROWS)], rotate=90)) == TABLE


def test_two_columns_of_prose_are_read_one_after_the_other():
    rows = [
        [f"the left side goes on for {n} more", f"and the right side adds {n} of its own"] for n in range(9)
    ]
    (excerpt,) = read("a.pdf", pdf(pdf_rows(rows, columns=(72, 260)))).excerpts
    text = " ".join(excerpt.page.sentences)
    assert text.rindex("left") < text.index("right")


@pytest.mark.usefixtures("pdf_process")
def test_a_scan_is_refused_and_scanned_pages_are_reported():
    with pytest.raises(InputError, match=r"a.pdf: the PDF has no text layer.*OCR"):
        read("a.pdf", pdf([PDF_PICTURE], [PDF_PICTURE, pdf_text(300, 30, "2")]))
    assert read("a.pdf", pdf(pdf_rows(ROWS), [PDF_PICTURE])).notes[0].endswith("were not read: 2.")
