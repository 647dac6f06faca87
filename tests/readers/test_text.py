import json

import pytest
from report_files import grid, only_table, read

from finreason.errors import InputError

TABLE = [["", "2023", "2022"], ["Net sales", "1250", "980"], ["Costs", "-300", "-20"]]
PIPES = "| | 2023 | 2022 |\n|---|--:|--:|\n| Net sales | $1,250 | $980 |\n| Costs | (300) | (20) |\n"
LINED_UP = """\
                     2023      2022
                  -------   -------
Net sales ......  $ 1,250   $   980
Costs                (300)      (20)
"""


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.md", PIPES),
        ("a.md", PIPES.replace("Net sales", "**Net [sales](#x)**").replace("250", "250<sup>1</sup>")),
        ("a.md", f"```\n{LINED_UP}```\n"),
        ("a.txt", PIPES),
        ("a.txt", LINED_UP),
        ("a.txt", "\t2023\t2022\nNet sales\t1,250\t980\nCosts\t-300\t-20\n"),
        ("a.txt", "   2023  2022\nNet sales  1,250  980\nCosts  (300)  (20)\n"),
        ("a.html", f"<pre>{LINED_UP}</pre>"),
    ],
)
def test_a_table_between_paragraphs(name, table):
    excerpt = only_table(
        name, f"Results were as follows\n(in millions):\n\n{table}\nSales rose 28% in all.\n"
    )
    assert [list(row) for row in excerpt.page.table] == TABLE
    assert excerpt.page.sentences == ("Results were as follows (in millions):", "Sales rose 28% in all.")
    assert excerpt.units[1][1].endswith("million")


def test_places_are_lines():
    excerpt = only_table("a.md", f"# Results\n\nA good year.\n\n{PIPES}")
    assert (excerpt.title, excerpt.places[2][1]) == ("Results", "line 8, column 2")
    assert excerpt.sentence_places == ("line 1", "line 3")
    assert only_table("a.txt", f"\n\n{LINED_UP}").places[2][1] == "line 6"


def test_rules_show_what_a_header_spans():
    content = """\
              Europe           Asia
           ------------    ------------
           2023    2022    2023    2022
Sales        50      40      30      20
"""
    assert grid("a.txt", content)[0][1:] == ["Europe 2023", "Europe 2022", "Asia 2023", "Asia 2022"]


def test_prose_with_commas_is_not_a_table():
    text = "Revenue was $1,250,000 in 2023, up from $980,000.\nIn 2022, 2021, and 2020, it fell.\n"
    (excerpt,) = read("a.txt", text).excerpts
    assert (excerpt.page.table, excerpt.page.sentences) == ((), tuple(text.splitlines()))


def test_lines_of_names_and_values_stay_apart():
    lines = ("Revenue: $1,250 million", "Costs: $900 million")
    assert read("a.txt", "\n".join(lines)).excerpts[0].page.sentences == lines


RECORD = {
    "id": "a-1",
    "pre_text": ["in millions ."],
    "post_text": [],
    "table": [["", "2009"], ["loss", "-23 ( 23 )"]],
}


@pytest.mark.parametrize("content", [RECORD, [{**RECORD, "qa": {"question": "what?"}}]])
def test_a_benchmark_record_is_read_as_it_is(content):
    assert grid("a.json", json.dumps(content)) == RECORD["table"]


def test_a_data_set_is_not_a_report():
    records = [{**RECORD, "pre_text": [str(n)], "id": str(n), "qa": {"question": "what?"}} for n in range(2)]
    with pytest.raises(InputError, match=r"a.json: holds 2 pages.*finreason predict"):
        read("a.json", json.dumps(records))


def test_a_long_paragraph_whose_lines_all_end_in_hyphens():
    report = read("a.txt", "term debt of 5 million is long-\n" * 4000)
    text = " ".join(sentence for excerpt in report.excerpts for sentence in excerpt.page.sentences)
    assert text.count("long-term") == 3999
