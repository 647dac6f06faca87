import pytest
from report_files import grid, only_table, read, tables

from finreason.errors import InputError

CLEAN = 'Item,2023,2022\nCafé sales,"1,234.5",980\nCosts,(250),—\n'
TABLE = [["Item", "2023", "2022"], ["Café sales", "1234.5", "980"], ["Costs", "-250", ""]]
EUROPEAN = "Item;2023;2022\nCafé sales;1.234,5;980\nCosts;-250;—\n"
TABS = "Item\t2023\t2022\nCafé sales\t1,234.5\t980\nCosts\t(250)\t—\n"

SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": EUROPEAN.encode("cp1252"),
    "UTF-16": TABS.encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title and blank rows": "Acme results,,\n,,\n\n" + CLEAN,
    "export details": "Exported by,Finance\nDate:,2024-01-31\n\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "empty margins": "".join(f",{line},,\n" for line in CLEAN.splitlines()) + ",,,,\n",
    "spaces after separators": CLEAN.replace(',"', ', "').replace(",2", ", 2").replace("1, 2", "1,2"),
    "full-width digits": CLEAN.replace("980", "９８０"),
    "blank row in the body": CLEAN.replace("Costs", "\nCosts"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "a column of notes": 'Item,Note,2023,2022\nCafé sales,4,"1,234.5",980\nCosts,5,(250),—\n',
    "labels last": '2023,2022,Item\n"1,234.5",980,Café sales\n(250),—,Costs\n',
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_it_reads_as_the_clean_file_does(content):
    assert grid("results.csv", content) == TABLE


@pytest.mark.parametrize("name", ["results.tsv", "results.txt", "RESULTS.CSV", "results"])
def test_tabs_are_found_under_any_extension(name):
    assert grid(name, TABS) == TABLE


def test_utf_8_is_never_taken_for_windows_1252():
    assert grid("a.csv", "Item,2023\n胳寸纺炽,5\n")[1] == ["胳寸纺炽", "5"]


def test_the_files_other_figures_settle_an_ambiguous_one():
    assert grid("a.csv", "Item;2023;2022\nSales;1.250;12,5\n")[1] == ["Sales", "1250", "12.5"]
    assert grid("a.csv", "Item;2023;2022\nSales;1.250;12.5\n")[1] == ["Sales", "1.250", "12.5"]
    assert read("a.csv", "Item;2023;2022\nSales;1.250;12.5\n").notes == ()


def test_an_assumed_decimal_mark_is_reported():
    report = read("a.csv", "Item;2023;2022\nSales;1.250;980\n")
    assert report.excerpts[0].page.table[1] == ("Sales", "1250", "980")
    assert "1.250 was read as 1250" in report.notes[0]


@pytest.mark.parametrize(
    "over", [",Year ended December 31,", ",Year ended December 31,Year ended December 31"]
)
def test_two_header_rows_are_joined(over):
    assert grid("a.csv", f"{over}\n,2023,2022\nSales,5,4\n")[0] == [
        "",
        "Year ended December 31, 2023",
        "Year ended December 31, 2022",
    ]


def test_a_group_of_columns_ends_where_the_next_begins():
    header = grid("a.csv", ",Europe,,Asia,\n,FY22,FY23,FY22,FY23\nSales,1,2,3,5\n")[0]
    assert header[1:] == ["Europe FY 2022", "Europe FY 2023", "Asia FY 2022", "Asia FY 2023"]


def test_years_down_the_side_stay_there():
    rows = [["Year", "Sales", "Stores"], ["2022", "1100", "2010"], ["2023", "1250", "2015"]]
    assert grid("a.csv", "\n".join(map(",".join, rows))) == rows


def test_amounts_that_look_like_years_stay_in_the_body():
    rows = [
        ["Item", "2023", "2022"],
        ["Stores", "2010", "2004"],
        ["Sales", "5", "4"],
        ["Staff", "2023", "1990"],
    ]
    assert grid("a.csv", "\n".join(map(",".join, rows))) == rows


def test_a_first_row_of_such_amounts_is_not_a_second_header():
    rows = [["Team", "Budget", "Actual"], ["IT", "2000", "1995"], ["Sales", "1000", "1100"]]
    assert grid("a.csv", "\n".join(map(",".join, rows))) == rows


def test_a_data_frames_export():
    content = ",metric,2023\n0,cost_of_sales,850.0\n1,TotalRevenue,1100.0\n2,PayPal,5.0\n"
    assert grid("a.csv", content) == [
        ["metric", "2023"],
        ["cost of sales", "850.0"],
        ["Total Revenue", "1100.0"],
        ["PayPal", "5.0"],
    ]


def test_a_column_of_units():
    excerpt = only_table(
        "a.csv", "Item,Unit,2023,2024\nRevenue,$m,1100,1250\nMargin,%,12.5,13\nEPS,$,1.10,1.25\n"
    )
    assert [row[1] for row in excerpt.page.table] == ["2023", "1100", "12.5%", "1.10"]
    assert [row[1] for row in excerpt.units[1:]] == ["$ million", "%", "$ per share"]


def test_several_key_columns_make_one_label():
    assert grid("a.csv", "Year,Region,Sales\n2023,North,5\n2023,South,7\n")[1:] == [
        ["2023 | North", "5"],
        ["2023 | South", "7"],
    ]


def test_numbers_as_keys_are_named():
    assert grid("a.csv", "Month,Sales\n1,50\n2,70\n")[2] == ["Month 2", "70"]
    assert grid("a.csv", "Date,Sales\n45291,50\n")[1] == ["2023-12-31", "50"]
    assert grid("a.csv", "Quarter,1,2\nSales,50,70\n")[0] == ["Quarter", "1", "2"]


def test_tables_above_and_beside_each_other_are_separate():
    content = (
        "Income (in millions)\nItem,2023,,Region,2023\nSales,5,,North,3\n\nStaff\nItem,2023\nEngineers,12\n"
    )
    found = tables("a.csv", content)
    assert [excerpt.page.table[1] for excerpt in found] == [
        ("Sales", "5"),
        ("Engineers", "12"),
        ("North", "3"),
    ]
    assert [excerpt.title for excerpt in found[:2]] == ["Income (in millions)", "Staff"]
    assert [excerpt.units[1][1] for excerpt in found[:2]] == ["million", ""]


def test_places_are_the_files_own_lines():
    excerpt = only_table("a.csv", 'Title\n\n,Item,2023\n,"Two\nlines",5\n,Costs,"$(1,250)"\n')
    assert (excerpt.places[2][1], excerpt.shown[2][1]) == ("line 6, column 3", "$(1,250)")


def test_a_long_table_is_cut_into_parts_under_one_header():
    parts = tables("a.csv", "Item,2023\n" + "".join(f"Line {n},{n}\n" for n in range(450)))
    assert [len(part.page.table) for part in parts] == [201, 201, 51]
    assert {part.page.table[0] for part in parts} == {("Item", "2023")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "a.csv: the file is empty"),
        ("Item,2023,2022\n", "a.csv: holds no figures"),
        ("Item,2023,2022\nSales,1,250,980\n", 'a.csv: line 2: .* put it in quotes: "1,250"'),
        ('Item,2023\nSales,4\n"Costs,5\nTax,6\n', "a.csv: line 3: a quote is opened and never closed"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read("a.csv", content)
