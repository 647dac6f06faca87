import csv
import io
import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

import finreason
from finreason.answering.explanation import declined
from finreason.cli import main
from finreason.documents.outline import latest_periods
from finreason.errors import InputError
from finreason.grid import fill
from finreason.grid.plan import plan, question_for
from finreason.ops.corrections import interpret
from finreason.ops.log.prediction_log import PredictionLog
from finreason.readers import read_report_bytes

MILLIONS = """(in millions, except per share)
Item,2024,2023
Revenue,"$1,250","$1,100"
Cost of sales,900,850
Provision for (benefit from) income taxes,(12),30
Operating loss,(40),(35)
Diluted earnings per share,$4.71,$3.42
Gross margin,28.0%,22.7%
"""
THOUSANDS = """(in thousands, except per share)
Item,2024,2023
Revenue,"$640,500","$512,000"
Cost of sales,"(410,000)","(333,000)"
Income tax (expense) benefit,"(9,000)","2,000"
Operating loss,"(7,000)","(6,000)"
Diluted earnings per share,$0.88,$0.61
Gross margin,36.0%,35.0%
"""
REPORTS = [read_report_bytes("=a.csv", MILLIONS.encode()), read_report_bytes("b.csv", THOUSANDS.encode())]
FORMULAS = {
    "revenue": "=B3",
    "cost of sales": "=B4",
    "income tax expense": "=B5",
    "operating income": "=B6",
    "EPS": "=B7",
    "gross margin": "=B8",
    "growth": "=(B3-C3)/C3",
    "growth in percent": "=(B3/C3-1)*100",
    "change in margin": "=B8-C8",
    "compound": "=(B3/C3)^(1/2)-1",
    "nested": "=B3-(C3-B3)",
    "size of the loss": "=-B6",
    "average": "table_average(Revenue, none)",
    "larger": "=B3>C3",
}
HOSTILE = ["=1+1", "@SUM(A1)", "<r><t>x</t></r>", "a;=1+1", "http://127.0.0.1/"]


def worked(report, question):
    """Answers with known programs, so that what is tested is the grid and not a model."""
    row = question.removeprefix("What was ").removesuffix(" in 2024?")
    if row == "best year":
        return replace(worked(report, "revenue"), answer="2024", display="2024")
    if row not in FORMULAS:
        return declined(question, "no such line")
    return interpret(FORMULAS[row], report, [question], [0])["corrected"]


@pytest.fixture(scope="module")
def grid():
    return fill(worked, REPORTS, [*FORMULAS, "best year", *HOSTILE], ["2024"], "million")


@pytest.mark.parametrize(
    ("label", "unit", "texts"),
    [
        ("revenue", "$ million", ["1,250", "640"]),
        ("cost of sales", "$ million", ["900", "410"]),
        ("income tax expense", "$ million", ["-12", "9"]),  # a benefit stays negative
        ("operating income", "$ million", ["-40", "-7"]),
        ("EPS", "$ per share", ["4.71", "0.88"]),
        ("gross margin", "%", ["28.0%", "36.0%"]),
        ("growth", "%", ["13.6%", "25.1%"]),
        ("growth in percent", "%", ["13.6%", "25.1%"]),
        ("change in margin", "percentage points", ["5.3 pp", "1.0 pp"]),
        ("larger", "", ["yes", "yes"]),
    ],
)
def test_a_row_has_one_scale_and_sign(grid, label, unit, texts):
    (row,) = (row for row in grid.rows if row.label == label)
    assert (row.unit, [cell.text for cell in row.cells]) == (unit, texts)


def test_a_cell_says_so_if_its_measure_is_defined_otherwise():
    definitions = iter(["on closing assets", "on average assets", "on average assets"])

    def ask(report, question):
        return replace(worked(report, "growth"), definition=next(definitions))

    (row,) = fill(ask, REPORTS[:1], ["return"], ["2022", "2023", "2024"]).rows
    assert [cell.note for cell in row.cells] == [
        "Defined otherwise than elsewhere in its row: on closing assets.",
        "",
        "",
    ]


def test_currencies_are_never_passed_off_as_one():
    euros = read_report_bytes("c.csv", MILLIONS.replace("$", "€").encode())
    (row,) = fill(worked, [REPORTS[0], euros], ["revenue"], ["2024"]).rows
    assert (row.unit, [cell.text for cell in row.cells]) == ("mixed", ["1,250 $ million", "1,250 € million"])


@pytest.mark.parametrize(
    ("headers", "periods"),
    [
        ("2022,2024,2023", ["2023", "2024"]),
        ("Q1 2024,Q2 2024,Q3 2024", ["Q2 2024", "Q3 2024"]),
        ("Q2 2025,Q1 2025,Q2 2024", ["Q1 2025", "Q2 2025"]),
        ("Jan,Feb,Total", ["Jan", "Feb"]),
        ("Europe,Marine,Decorative", []),
    ],
)
def test_a_report_gives_its_latest_two_periods(headers, periods):
    assert (
        latest_periods(read_report_bytes("a.csv", f"Item,{headers}\nSales,15,16,31\nFees,3,4,7\n".encode()))
        == periods
    )


def test_a_row_becomes_a_question():
    assert question_for("capex", "Q2 2025") == "What was capex in Q2 2025?"
    assert question_for("How fast did sales grow?", "2024") == "How fast did sales grow in 2024?"
    assert question_for("growth from 2020 to {period}", "2024") == "What was growth from 2020 to 2024?"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((REPORTS, [" "]), "at least one row"),
        (([], ["revenue"]), "from 1 to 30 reports"),
        ((REPORTS, ["revenue in FY2023"]), "names FY2023, but each column has a period"),
        ((REPORTS, ["revenue"], [], "lakh"), "the scale must be one of"),
        ((REPORTS, list(map(str, range(100))), list(map(str, range(20)))), "at most 3,000 cells"),
    ],
)
def test_a_grid_that_cannot_be_asked_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        plan(*arguments)


def test_in_an_export_users_text_stays_text(grid):
    header, *rows = csv.reader(io.StringIO(grid.export("csv").decode("utf-8-sig")))
    assert (header[2], rows[0][2:4], rows[6][2]) == ("'=a.csv, 2024", ["1250", "640.5"], "13.636%")
    assert [row[0] for row in rows[-5:-3]] == ["'=1+1", "'@SUM(A1)"]
    assert rows[-1][2:] == [
        "",
        "",
        "'=a.csv, 2024: I can't tell: no such line | b.csv, 2024: I can't tell: no such line",
    ]
    book = openpyxl.load_workbook(io.BytesIO(grid.export("xlsx")))
    formulas = [
        cell for sheet in book for row in sheet for cell in row if cell.data_type == "f" or cell.hyperlink
    ]
    assert len(formulas) == 2 * len(FORMULAS) and all("Sources!D" in cell.value for cell in formulas)
    assert [cell.value.strip() for cell in book["Grid"]["A"][-5:]] == HOSTILE
    assert [cell.value for cell in book["Sources"][2]] == [
        *("Revenue", "2024", "$1,250", 1250, "$ million", "=a.csv"),
        *(REPORTS[0].excerpts[0].title, "line 3, column 2"),
    ]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_recalculates_the_workbook_to_the_same_values(grid, tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(grid.export("xlsx")))
    book.save(tmp_path / "same.xlsx")  # openpyxl drops the stored results, so they must be worked out
    book["Sources"]["D2"] = 2200
    book.save(tmp_path / "changed.xlsx")
    command = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "xlsx", "--outdir", "out", "same.xlsx", "changed.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)

    def values(source):
        sheet = openpyxl.load_workbook(source, data_only=True)["Grid"]
        return {row[0].strip(): list(row[2:4]) for row in sheet.iter_rows(min_row=2, values_only=True)}

    same, changed = values(tmp_path / "out/same.xlsx"), values(tmp_path / "out/changed.xlsx")
    for found in (same, values(io.BytesIO(grid.export("xlsx")))):
        for row in grid.rows:
            assert found[row.label] == pytest.approx([cell.value for cell in row.cells], abs=5e-6), row.label
    assert (changed["revenue"], changed["growth"][0]) == ([2200, 640.5], 1)


def test_the_command_and_python_give_the_same_grid(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(MILLIONS)
    Path("b.csv").write_text(THOUSANDS)
    Path("rows.txt").write_text("cost of sales\r\n\r\ngoodwill\r\n", encoding="utf-16")
    words = ["grid", "a.csv", "b.csv", "--row", "revenue", "--rows", "rows.txt", "--scale", "million"]
    assert main([*words, "--out", "grid.xlsx", "--log", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    values = [[cell["value"] for cell in row["cells"]] for row in rows]
    assert values == [[1100, 1250, 512, 640.5], [850, 900, 333, 410], [None] * 4]
    assert PredictionLog().get(rows[0]["cells"][3]["answer"]["id"]).answer.answer == 640500
    assert openpyxl.load_workbook("grid.xlsx").sheetnames == ["Grid", "Sources"]

    steps, reports = [], [finreason.read_report(name) for name in ("a.csv", "b.csv")]
    labels = [row["label"] for row in rows]
    made = finreason.ask_grid(
        finreason.load_model(), reports, labels, (), "million", lambda *step: steps.append(step)
    )
    assert [[cell.value for cell in row.cells] for row in made.rows] == values
    assert steps == [(done, 12) for done in range(1, 13)]

    assert main(words) == 0
    assert "] I can't tell: " in capsys.readouterr().out
    for out, cause in (("grid.pdf", "saved as .csv or .xlsx"), ("a.csv", "is one of the reports")):
        assert main([*words, "--out", out]) == 2
        assert cause in capsys.readouterr().err
