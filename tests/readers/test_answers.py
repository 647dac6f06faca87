"""However a statement is laid out, the packaged model gives the same answers."""

import pytest
from report_files import read

from finreason.answering.answerer import Answerer
from finreason.models.bundle import PACKAGED

ROWS = 'Revenue,"$1,250","$1,100"\nCost of sales,900,850\nEarnings per share,$1.25,$1.10\n'
LAYOUTS = {
    "two header rows": f",Year ended December 31,\n,2023,2022\n{ROWS}",
    "fiscal years": f",FY23,FY22\n{ROWS}",
    "years ascending": ',2022,2023\nRevenue,"$1,100","$1,250"\nCost of sales,850,900\n'
    "Earnings per share,$1.10,$1.25\n",
    "years down the side": "Year,Revenue,Cost of sales,Earnings per share\n"
    '2022,"$1,100",850,$1.10\n2023,"$1,250",900,$1.25\n',
}


@pytest.fixture(scope="module", params=LAYOUTS)
def ask(request):
    answerer = Answerer.load(PACKAGED)
    report = read("a.csv", f'"(in thousands, except per share data)"\n{LAYOUTS[request.param]}')
    return lambda question: answerer.ask(report, [question])[0]


@pytest.mark.parametrize(
    ("question", "display"),
    [
        ("What was the change in revenue from 2022 to 2023?", "$150 thousand"),
        ("What was revenue in FY23?", "$1,250 thousand"),
        ("What were earnings per share in 2023?", "$1.25 per share"),
    ],
)
def test_the_answer_and_its_unit(ask, question, display):
    assert ask(question).display == display


@pytest.mark.parametrize("question", ["What was revenue in 2021?", "What was inventory in 2023?"])
def test_a_year_or_line_that_is_not_there_is_declined(ask, question):
    assert ask(question).answer is None
