"""Sections, units and the text around a table, which are the same for every format."""

import pytest
from report_files import grid, html_table, only_table, read, tables


def units(content):
    excerpt = only_table("a.csv", content)
    return {row[0]: unit[1] for row, unit in zip(excerpt.page.table[1:], excerpt.units[1:], strict=True)}


def sections(content):
    page = only_table("a.csv", ",2023\n" + content).page
    return [(section, row[0]) for section, row in zip(page.sections[1:], page.table[1:], strict=True)]


def test_earnings_per_share_are_not_in_thousands():
    content = '"(in thousands, except per share data)"\n,2023\n'
    content += 'Revenue,"$1,250"\nCosts,900\nEarnings per share,$1.25\n'
    assert units(content) == {
        "Revenue": "$ thousand",
        "Costs": "$ thousand",
        "Earnings per share": "$ per share",
    }


def test_shares_have_their_own_scale_and_no_currency():
    content = (
        '"(In millions, except shares, which are reflected in thousands, and per-share amounts)"\n,2023\n'
        "Net income,$97\nEarnings per share:\nBasic,6.16\nShares used in computing earnings per "
        "share:\nDiluted,15812\n"
    )
    assert units(content) == {"Net income": "$ million", "Basic": "$ per share", "Diluted": "thousand"}


@pytest.mark.parametrize(
    ("corner", "unit"),
    [
        ("$m", "$ million"),
        ("£'000", "£ thousand"),
        ("EUR bn", "€ billion"),
        ("Millions", "million"),
        ("Item", ""),
    ],
)
def test_the_corner_may_state_the_unit(corner, unit):
    assert units(f"{corner},2023\nSales,1250\n") == {"Sales": unit}


def test_a_year_with_its_unit_is_a_header():
    excerpt = only_table("a.csv", ",2023 €m,2022 €m\nUSD,166,178\nPension schemes1,5,4\n")
    assert excerpt.page.table == (
        ("", "2023 €m", "2022 €m"),
        ("USD", "166", "178"),
        ("Pension schemes", "5", "4"),
    )
    assert excerpt.units[2][1] == "€ million"


def test_a_header_that_was_merged_covers_the_columns_beside_it():
    assert grid("a.csv", ",2023,,2022,\nCloud,60,51%,45,55%\n")[0] == ["", "2023", "2023", "2022", "2022"]
    assert (
        grid("a.csv", ",,Years ended,,Change\n,2023,2022,2021,Amount\nCloud,60,51,45,9\n")[0][1]
        == "Years ended 2023"
    )


def test_a_label_overrides_the_caption():
    content = "$ in millions,2023\nSales,1250\nUnits (thousands),40\nEmployees,900\nMargin (%),12.5\n"
    assert list(units(content).values()) == ["$ million", "thousand", "", "%"]
    assert grid("a.csv", content)[4][1] == "12.5%"


def test_abbreviated_figures_are_put_on_one_scale():
    excerpt = only_table("a.csv", "Item,2023,2022\nSales,$1.2bn,$900m\n")
    assert excerpt.page.table[1][1:] == ("1200", "900")
    assert excerpt.units[1][1:] == ("$ million", "$ million")


def test_a_percent_sign_on_the_first_row_holds_for_its_column_only():
    assert grid("a.csv", ",2023,Change\nSales,50,4%\nCosts,30,(15)\n")[2] == ["Costs", "30", "-15%"]
    assert grid("a.csv", ",2023,2022\nTax rate,21%,20%\nTax,30,15\n")[2] == ["Tax", "30", "15"]


def test_a_group_ends_at_its_total():
    assert sections("Net sales:\nGoods,5\nServices,3\nTotal net sales,8\nGross margin,2\n") == [
        ("Net sales", "Goods"),
        ("Net sales", "Services"),
        ("Net sales", "Total net sales"),
        ("", "Gross margin"),
    ]


def test_a_group_ends_with_its_indent():
    assert sections("Other:\n  Interest,5\nNet income,2\n") == [("Other", "Interest"), ("", "Net income")]


def test_groups_nest():
    assert sections("Assets\nCurrent:\nCash,5\nTotal current,5\nLand,4\nTotal assets,9\nDebt,1\n") == [
        ("Assets: Current", "Cash"),
        ("Assets: Current", "Total current"),
        ("Assets", "Land"),
        ("Assets", "Total assets"),
        ("", "Debt"),
    ]


def test_an_unlabelled_total_is_named_after_what_it_sums():
    assert sections("Expenses:\nRent,5\nPay,3\n,8\n")[-1] == ("Expenses", "Total Expenses")
    assert sections("North:\nShops,5\nSouth:\nShops,3\n,8\n")[-1] == ("", "Total")


def test_a_period_in_the_corner_completes_the_years():
    header = grid("a.csv", '"Millions, for the three months ended June 30,",2025,2024\nSales,5,4\n')[0]
    assert header[1:] == ["Three months ended June 30, 2025", "Three months ended June 30, 2024"]


def test_a_table_keeps_its_heading_and_caption_last_and_distant_prose_becomes_passages():
    prose = "".join(f"<p>Remark {n} concerns 5 stores.</p>" for n in range(30))
    table = html_table(["", "2023"], ["Europe", "5"])
    report = read(
        "a.html",
        f"{prose}<h2>Regions</h2><p>Demand held.</p><p>Sales were (in millions):</p>{table}<p>It "
        f"rose 4%.</p>",
    )
    *passages, excerpt = report.excerpts
    assert [len(passage.page.sentences) for passage in passages] == [20, 10]
    assert excerpt.page.pre_text == ("Demand held.", "Regions", "Sales were (in millions):")
    assert excerpt.page.post_text == ("It rose 4%.",)
    assert excerpt.sentence_places == ("paragraph 32", "paragraph 31", "paragraph 33", "paragraph 34")
    assert (excerpt.title, excerpt.units[1][1]) == ("Regions", "million")


def test_a_table_that_runs_on_keeps_the_header_and_unit_above_it():
    first, second = html_table(["$m", "2023"], ["Sales", "5"]), html_table(["Costs", "3"])
    excerpt = tables("a.html", first + second)[1]
    assert (excerpt.page.table[0][1], excerpt.units[1][1]) == ("2023", "$ million")


def test_a_statement_about_every_table_holds_for_later_ones():
    table = html_table(["", "2023"], ["Sales", "$5"])
    content = f"<p>(all tabular amounts in thousands)</p><h2>One</h2>{table}<h2>Two</h2><p>Later:</p>{table}"
    assert [excerpt.units[1][1] for excerpt in tables("a.html", content)] == ["$ thousand"] * 2


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        (
            ["Item 8", "Balance Sheets", "Wren Inc.", "June 30, 2023", "(Unaudited)", "ASSETS"],
            "Balance Sheets",
        ),
        (["Wren Mills, Inc. Statements of Income (Unaudited)"], "Statements of Income"),
        (["Income Statement", "Europe"], "Income Statement — Europe"),
    ],
)
def test_a_statements_title_is_its_name(lines, title):
    content = "".join(f"<p>{line}</p>" for line in lines) + html_table(["", "2023"], ["Sales", "5"])
    assert only_table("a.html", content).title == title


def test_a_name_in_the_corner_wins_over_the_heading_above():
    table = html_table(["STATEMENT OF CASH FLOWS", "2023"], ["Sales", "5"])
    assert only_table("a.html", f"<h2>Balance Sheet</h2>{table}").title == "STATEMENT OF CASH FLOWS"


def test_money_paid_for_shares_is_not_on_the_scale_of_shares():
    content = (
        '"(dollars in millions; shares in thousands)"\n,2023\nNet income,$97\nPurchases of shares,(12)\n'
    )
    content += '"Treasury stock, 4,200 shares",(8)\nShares issued for 401(k),3\nAverage diluted shares,150\n'
    assert list(units(content).values()) == ["$ million"] * 4 + ["thousand"]


def test_basic_and_diluted_take_their_kind_from_the_group_around_them():
    content = "$ in millions,2023\nNet income,$97\nEarnings per share of the common stock:\n"
    content += "  Diluted:\n    Continuing,$1.25\n  Average number of shares:\n    Diluted,77.6\n"
    assert list(units(content).values()) == ["$ million", "$ per share", "million"]


def test_a_count_in_full_is_not_in_millions():
    assert units('$ in millions,2023\nAverage shares,"912,400,310"\n') == {"Average shares": ""}


@pytest.mark.parametrize(
    "before",
    [
        "<p>Amounts within tables are stated in millions.</p><h2>Stock</h2>",
        "<p>(In millions)</p><p>Sales rose.</p><hr>" * 2 + "<h2>Stock</h2>",
        f"<p>The following tables are in millions:</p>{html_table(['Debt', '4'])}<p>It is net of fees.</p>",
    ],
)
def test_a_scale_that_is_stated_earlier_for_many_tables(before):
    assert tables("a.html", before + html_table(["", "2023"], ["Goods", "$5"]))[-1].units[1][1] == "$ million"


def test_a_part_of_the_cash_flow_statement_lasts_to_its_total():
    content = (
        "Financing activities:\n    Loans,5\nBuybacks,-3\nNet cash from financing activities,2\nCash,9\n"
    )
    assert [section for section, _ in sections(content)] == ["Financing activities"] * 3 + [""]


def test_a_balance_sheets_groups():
    content = 'Assets\nCash,5\nTotal current assets,5\n"Shares: 4,200,000"\nLand,4\n,9\n'
    assert sections(content)[2:] == [("Assets", "Land"), ("Assets", "Total Assets")]


def test_a_label_broken_over_two_rows_is_whole():
    rows = ["", "2023"], ["Profit from continuing operations attributable"], ["to shareholders", "5"]
    excerpt = only_table("a.html", html_table(*rows))
    assert excerpt.page.table[1][0] == "Profit from continuing operations attributable to shareholders"
    assert (excerpt.page.sections[1], excerpt.places[1][1]) == ("", "table 1, row 3, column 2")


def test_a_day_in_the_corner_completes_the_years():
    assert grid("a.csv", "December 31 (in millions),2025\nCash,5\n")[0][1] == "December 31, 2025"
