import pytest
from report_files import grid, html_table, only_table, read


@pytest.mark.parametrize(
    ("caption", "unit"),
    [
        ("(₹ in lakhs)", "₹ lakh"),
        ("Rs. in Lacs", "₹ lakh"),
        ("(Rupees in crore)", "₹ crore"),
        ("INR Cr", "₹ crore"),
        ("All amounts in Rs crores unless otherwise stated", "₹ crore"),
        ("(Billions of yen)", "¥ billion"),
    ],
)
@pytest.mark.parametrize("between", ["", "(Unaudited)\n", "For the year to March\nStandalone\n"])
def test_a_unit_line_holds_over_the_lines_under_it(caption, unit, between):
    excerpt = only_table("a.csv", f'Wren Mills\n{caption}\n{between},2021\nSales,"3,41,200"\n')
    assert (excerpt.page.table[1][1], excerpt.units[1][1]) == ("341200", unit)


def test_lakhs_beside_crores_are_put_on_one_scale():
    excerpt = only_table("a.csv", ",2021,2020\nSales,₹1.2 Cr,Rs. 85 lakh\n")
    assert (excerpt.page.table[1][1:], excerpt.units[1][1:]) == (("120", "85"), ("₹ lakh", "₹ lakh"))


def test_each_line_is_positive_on_its_own_side():
    report = read("a.csv", ",2021,2020,2019\nFees,₹90 Cr,80 CR,70 Cr.\nBank,5 Dr,3 Cr,Dr 4\n")
    assert report.excerpts[0].page.table[1:] == (("Fees", "90", "80", "70"), ("Bank", "5", "-3", "4"))
    assert report.excerpts[0].units[1][1] == "₹"
    assert "rarer side were read as negative" in report.notes[0]


def test_a_refund_in_a_list_is_negative():
    text = "Date,Payee,Amount\n2021-03-01,Ink,9 Dr\n2021-03-02,Ink,2 Cr\n2021-03-05,Deli,4 Dr\n"
    assert [row[1] for row in grid("a.csv", text)[1:]] == ["9", "-2", "4"]


def test_a_triangle_is_a_minus_sign_unless_others_point_down():
    assert grid("a.csv", ',2021,2020\nProfit,"△ 1,200",▲35\n')[1][1:] == ["-1200", "-35"]
    assert grid("a.csv", ",2021,2020\nGrowth,▲4%,▼3%\n")[1][1:] == ["4%", "-3%"]
    assert grid("a.html", html_table(["", ('colspan="2"', "2021")], ["Profit", "△", "35"]))[1][1] == "-35"


def test_square_metres_are_not_millions():
    excerpt = only_table("a.csv", "$ in thousands,2021\nFloor space,410 m²\n")
    assert (excerpt.page.table[1][1], excerpt.units[1][1]) == ("410", "")


def test_dr_and_cr_in_cells_of_their_own():
    assert grid("a.csv", "Account,2021,,2020,\nBank,64,Dr,58,Cr\n")[1] == ["Bank", "64", "-58"]
