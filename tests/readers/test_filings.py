"""The five real filings: a figure from each, with everything that places it."""

import pytest

from finreason.readers import read_report

FIGURES = [
    ("apple-10k-2024.html", "Net sales", "Services", "Years ended September 30, 2023", "85200", "$ million"),
    (
        "netflix-10k-2024.html",
        "Earnings per share",
        "Diluted",
        "Year ended December 31, 2022",
        "9.95",
        "$ per share",
    ),
    (
        "union-pacific-10q-2025q2.html",
        "Operating expenses",
        "Other",
        "Six months ended June 30, 2024",
        "691",
        "$ million",
    ),
    (
        "apple-10q-2025q2.xlsx",
        "Europe",
        "Operating income",
        "6 Months Ended Mar. 30, 2024",
        "22702",
        "$ million",
    ),
    ("analog-devices-10k-2009.pdf", "Costs and Expenses", "Cost of sales", "2007", "956445", "$ thousand"),
]


@pytest.mark.parametrize("expected", FIGURES, ids=lambda expected: expected[0])
def test_a_figure_keeps_its_section_period_and_unit(real_data, expected):
    cells = {
        (
            excerpt.page.sections[at],
            row[0],
            excerpt.page.table[0][column],
            row[column],
            excerpt.units[at][column],
        )
        for excerpt in read_report(real_data / "reports" / expected[0]).excerpts
        for at, row in enumerate(excerpt.page.table)
        for column in range(len(row))
    }
    assert expected[1:] in cells
