"""Columns that hold no figures, exports from data tools and lists of transactions."""

import csv
import io

import pytest
from report_files import grid, html_table, only_table, workbook

BODY = [["Fee income", "6410", "5980"], ["Net profit", "733", "-41"]]
YEARS = ["2021", "2020"]

STATEMENTS = {
    "currency": "Line,Ccy,2021,2020\nFee income,GBP,6410,5980\nNet profit,GBP,733,-41",
    "ticker first": "ticker,line,2021,2020\nWREN,Fee income,6410,5980\nWREN,Net profit,733,-41",
    "concept first": "concept,label,2021,2020\n"
    "us-gaap:Fees,Fee income,6410,5980\nus-gaap:Profit,Net profit,733,-41",
    "account numbers": "Account no.,Name,2021,2020\n4000,Fee income,6410,5980\n2010,Net profit,733,-41",
    "remarks": "Line,2021,2020,Notes\nFee income,6410,5980,up on 12 new clients\nNet profit,733,-41,",
    "remarks first": "Line,Comment,2021,2020\nFee income,see page 4,6410,5980\nNet profit,,733,-41",
    "currency by another name": "Line,Devise,2021,2020\nFee income,EUR,6410,5980\nNet profit,EUR,733,-41",
    "source": "Line,2021,2020,Source\nFee income,6410,5980,10-K\nNet profit,733,-41,press release",
    "index": "Unnamed: 0,line,2021,2020\n0,Fee income,6410,5980\n1,Net profit,733,-41",
    "filtered index": ",line,2021,2020\n7,Fee income,6410,5980\n3,Net profit,733,-41",
    "serial numbers": "Sr. No.,Particulars,2021,2020\n1,Fee income,6410,5980\n2,Net profit,733,-41",
    "no header": ",0,1,2\n0,NaN,2021,2020\n1,Fee income,6410,5980\n2,Net profit,733,-41",
    "filler": "Wren,Unnamed: 1,Unnamed: 2\nNaN,2021.0,2020.0\nFee income,6410,5980\nNet profit,733,-41",
    "R": '"","line","X2021","X2020"\n"1","Fee.income",6410,5980\n"2","Net.profit",733,-41',
    "snake case": "line,2021,2020\nFee_income,6410,5980\nNet_profit,733,-41",
    "XBRL": ",concept,label,2021,2020,level,abstract,balance,weight\n"
    "0,us-gaap_IncomeAbstract,Results,,,1,True,,\n"
    "1,us-gaap_Fees,Fee income,6410,5980,2,False,credit,1.0\n"
    "2,us-gaap_Profit,Net profit,733,-41,2,False,credit,-1.0",
}


def saved_as(suffix, text):
    rows = list(csv.reader(io.StringIO(text)))
    if suffix == "md":
        rows.insert(1, ["---"] * len(rows[0]))
        return "".join(f"|{'|'.join(row)}|\n" for row in rows)
    return {"csv": text, "html": html_table(*rows)}.get(suffix) or workbook(rows)


@pytest.mark.parametrize("suffix", ["csv", "md", "html", "xlsx"])
@pytest.mark.parametrize("text", STATEMENTS.values(), ids=STATEMENTS)
def test_a_statement_reads_as_the_clean_one_does(text, suffix):
    header, *body = grid(f"a.{suffix}", saved_as(suffix, text))
    assert (header[1:], body) == (YEARS, BODY)


def test_a_currency_column_gives_each_row_its_currency():
    text = "Line,Currency,2021,2020\nFees,GBP,6410,5980\nRent,EUR,733,41"
    assert only_table("a.csv", text).units[1:] == (("", "£", "£"), ("", "€", "€"))


@pytest.mark.parametrize(
    ("label", "plain"),
    [
        ("feeIncome", "fee income"),
        ("dilutedEPS", "diluted EPS"),
        ("ImpairmentCharges", "Impairment Charges"),
        ("us-gaap:NetIncomeLoss", "Net Income Loss"),
        ("annualRecurringRevenue", "annual recurring revenue"),
        *((name, name) for name in ("iPhone", "YouTube", "Booking.com", "EBITDA", "macOS")),
    ],
)
def test_a_fields_name_is_spelled_out_and_a_brand_is_not(label, plain):
    assert grid("a.csv", f",2021\n{label},5\nOther,4")[1][0] == plain


def test_a_prefix_on_every_line_is_dropped():
    rows = grid("a.csv", ",2021-03-31 00:00:00\nquarterlyNetIncome,5\nquarterlyTotalDebt,4")
    assert rows == [["", "2021-03-31"], ["Net Income", "5"], ["Total Debt", "4"]]


def test_a_repeated_header_loses_the_count_that_pandas_adds():
    assert grid("a.csv", ",Shop,,Web,\n,2021,2020,2021.1,2020.1\nFees,5,4,3,2")[0][3] == "Web 2021"


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("symbol,asOfDate,periodType,Fees\nW,2020-06-30,12M,5\nw,2021-06-30,12M,7", "2020-06-30,2021-06-30"),
        ("asOfDate,periodType,Fees\n2020-06-30,12M,5\n2021-03-31,TTM,7", "2020-06-30,2021-03-31 TTM"),
        ("Year,Ticker,Fees,Note\n2020,W,5,restated\n2021,w.,7,draft", "2020,2021"),
        ("Year,Quarter,Fees\n2020,4,5\n2021,1,7", "Q4 2020,Q1 2021"),
        ("Year,Month,Fees\n2020,Nov,5\n,Dec,7", "Nov 2020,Dec 2020"),
        (
            "cik,filingDate,date,Fees\n42,2021-02-09,2020-12-31,5\n42,2022-02-08,2021-12-31,7",
            "2020-12-31,2021-12-31",
        ),
        ("SYMBOL,ASOFDATE,PERIODTYPE,Fees\nW,44012,12M,5\nW,44377,12M,7", "2020-06-30,2021-06-30"),
        (",year,Fees\n0,2020,5\n1,2021,7", "2020,2021"),
    ],
)
def test_periods_down_the_rows_are_the_whole_label(text, labels):
    header, *body = grid("a.csv", text)
    assert (header[1:], body) == (["Fees"], [list(row) for row in zip(labels.split(","), "57", strict=True)])


def test_what_every_row_says_alike_is_kept_as_a_caption():
    assert only_table("a.csv", "Year,Ticker,Fees\n2020,WREN,5\n2021,WREN,7").page.pre_text == (
        "Ticker: WREN",
    )


@pytest.mark.parametrize("suffix", ["csv", "md", "html", "xlsx"])
@pytest.mark.parametrize(
    "text",
    [
        "Date,Payee,Type,Amount\n03/07/2021,QuickPrint,Office,2019\n03/09/2021,Per Se,Meals,2000",
        "Payee,Date,Amount,Type\nQuickPrint,03/07/2021,2019,Office\nPer Se,03/09/2021,2000,Meals",
        "Check No,Date,Payee,Type,Currency,Amount\n"
        "1041,03/07/2021,QuickPrint,Office,USD,2019\n1042,03/09/2021,Per Se,Meals,USD,2000",
    ],
)
def test_a_transaction_is_labelled_with_its_date_and_then_its_texts(text, suffix):
    assert grid(f"a.{suffix}", saved_as(suffix, text)) == [
        ["Date | Payee | Type", "Amount"],
        ["03/07/2021 | QuickPrint | Office", "2019"],
        ["03/09/2021 | Per Se | Meals", "2000"],
    ]


def test_transactions_with_no_dates():
    assert grid("a.csv", "Payee,Type,Amount\nInk Co,Office,5\nDeli,Meals,7")[1] == ["Ink Co | Office", "5"]


def test_labels_after_the_figures_win_over_remarks_before_them():
    assert grid("a.csv", "Comment,2021,Line\nnew clients,6410,Fees\ndraft,733,Profit")[1] == ["Fees", "6410"]


def test_a_header_of_dates_that_lost_their_format():
    assert grid("a.csv", "Line,44377,44012\nFees,44378,44011")[0] == ["Line", "2021-06-30", "2020-06-30"]


@pytest.mark.parametrize("amount", ["", "n/a", "pending"])
def test_an_entry_with_no_amount_is_not_a_header(amount):
    text = f"Date,Memo,Payee,Amount\n2021-03-01,Opened,Bank,{amount}\n2021-03-07,Toner,Ink Co,5"
    assert grid("a.csv", text)[0] == ["Date | Memo | Payee", "Amount"]


@pytest.mark.parametrize(
    "text",
    [
        ",Jan,Feb\nRent,2000,2000\nPay,5,4",
        "Item,Jan,Feb\nRent,2000,2000",
        ",Budget,Actual\nIT,2000,1995\nPay,2010,7",
        "Month,Sales\nJan,2019\nFeb,2021\nMar,700",
        "Item,2021,2020\nSales,2021,2019\nPay,5,4",
        "Item,Jan,Feb\nSales,5,4\n\nRent,2000,2000\nPay,5,4",
    ],
)
def test_amounts_that_look_like_years_are_figures(text):
    assert grid("a.csv", text) == [line.split(",") for line in text.split()]


def test_a_statement_saved_one_value_to_a_row_is_set_out_again():
    lines = [f"us-gaap:{line},{end},{value},{unit},10-K" for line, end, value, unit in FACTS]
    excerpt = only_table("a.csv", "\n".join(["concept,end,val,unit,form", *lines]))
    assert excerpt.page.table == (
        ("concept", "2020-12-31", "2021-12-31"),
        ("Net Income Loss", "-41", "733"),
        ("Earnings Per Share Basic", "", "1.5"),
    )
    assert (excerpt.places[1][2], excerpt.units[2][2]) == ("line 3, column 3", "$ per share")


FACTS = [
    ("NetIncomeLoss", "2020-12-31", -41, "USD"),
    ("NetIncomeLoss", "2021-12-31", 733, "USD"),
    ("EarningsPerShareBasic", "2021-12-31", 1.5, "USD/shares"),
]


def test_a_column_of_groups_gives_sections():
    page = only_table("a.csv", "Kind,Code,Line,2021\nCosts,C1,Rent,5\nCosts,C2,Pay,7\nIncome,F1,Fees,20").page
    assert [row[0] for row in page.table[1:]] == ["Rent", "Pay", "Fees"]
    assert page.sections[1:] == ("Costs", "Costs", "Income")


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("03/07/2021,-5.10,*,,INK CO\n03/09/2021,-7.00,*,,DELI", "03/07/2021 | INK CO"),
        ("Date,Memo,Amount\n2021-03-07,Rent,5\n2021-04-07,Rent,7", "2021-03-07 | Rent"),
        ("Date,Item,Qty,Total\n2021-03-07,Tea,1,5\n2021-04-07,Jam,2,7", "2021-03-07 | Tea"),
        (
            "Invoice no,Date,Client,Amount\nA-1,2021-03-07,Wren,5\nA-2,2021-04-07,Lark,7",
            "2021-03-07 | Wren | A-1",
        ),
        ("Date,Sales,Notes\n2021-03-31,5,slow\n2021-04-30,7,fair", "2021-03-31"),
        ("Region,Manager,Sales,Profit\nNorth,Ann,5,1\nSouth,Bo,7,2", "North"),
    ],
)
def test_which_tables_are_lists(text, label):
    assert grid("a.csv", text)[1][0] == label
