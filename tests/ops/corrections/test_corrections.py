import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest

from finreason.answering.answer import Answer
from finreason.cli import main
from finreason.errors import InputError
from finreason.ops.corrections import give_feedback
from finreason.ops.corrections.export import held_for_review, labelled_records
from finreason.ops.log.prediction_log import PredictionLog
from finreason.readers import read_report, read_report_bytes

REPORT = (
    ',2023,2022,2021\nRevenue,"1,680","1,774","1,500"\nRent,41,37,\nFees,41,30,12\nOther income,(23),5,8\n'
    "\nHeadcount by region\n,2023,2022\nEurope,310,290\nAsia,95,70\n"
)
GROWTH = "subtract(1680, 1774), divide(#0, 1774)"


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FINREASON_HOME", str(tmp_path / "home"))
    Path("acme.csv").write_text(REPORT)
    return PredictionLog()


def ask(log, *questions, program="add(41, 37)", report=None):
    answers = [Answer(question, 78.0, "-78", program, 0.4, excerpt=0) for question in questions]
    return [logged.id for logged in log.record(report or read_report("acme.csv"), answers, "1")]


def command(capsys, *words):
    return main(["feedback", *words, "--json"]), json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("question", "correction", "program"),
    [
        ("?", GROWTH, GROWTH),
        ("?", "=(B2-C2)/C2", GROWTH),
        ("?", "(1,680 - 1,774) / 1,774", GROWTH),
        ("?", "=$b$2/c2-1", "divide(1680, 1774), subtract(#0, const_1)"),
        ("?", "=SUM(B3:B5)*100", "add(41, 41), add(#0, -23), multiply(#1, const_100)"),
        ("?", "=AVERAGE(B3:D3)", "add(41, 37), divide(#0, const_2)"),
        ("What was the percentage change in revenue from 2022 to 2023?", "−5.3\u00a0%", GROWTH),
        ("What was the growth of revenue in 2023?", "-0.053", GROWTH),
        ("Asia?", "=B10-C10", "subtract(95, 70)"),
        ("What was revenue in 2022?", "$1.774 billion", "1774"),
        ("What was other income in 2023?", "(23)", "-23"),
        ("What was the change in headcount in Asia in 2023?", "25", "subtract(95, 70)"),  # in another table
    ],
)
def test_a_correction_in_any_form_becomes_a_program(log, question, correction, program):
    (answer,) = ask(log, question)
    feedback = give_feedback(log, answer, False, correction)
    assert feedback.program == program
    (record,) = labelled_records(log)
    assert (record.turns[0].program, record.conversational) == (feedback.program, "(" not in feedback.program)
    assert feedback.excerpt == ("Asia" in question)


@pytest.mark.parametrize(
    ("correction", "cause"),
    [
        ("subtract(1680, 999)", "999: not in the question"),
        ("divide(41, 0)", "division by zero"),
        ("=B2/Z9", "has no number in Z9"),
        ("=MEDIAN(B2:D2)", "MEDIAN is not supported"),
        ("=SUM(B2:B9999999)", "more than 100 cells"),
        ("about twelve", "ABOUT is not a number"),
    ],
)
def test_a_bad_correction_is_refused_and_not_stored(log, correction, cause):
    with pytest.raises(InputError, match=cause):
        give_feedback(log, ask(log, "?")[0], False, correction)
    assert log.feedback() == []


def test_a_workbooks_formula_uses_its_own_addresses(log):
    book = openpyxl.Workbook()
    book.active.title = "Q 1"
    for row in ([], [], [None, "Item", 2023, 2022], [None, "Revenue", 1680, 1774], [None, "Rent", 41, 37]):
        book.active.append(row)
    book.save(content := io.BytesIO())
    (answer,) = ask(log, "?", report=read_report_bytes("acme.xlsx", content.getvalue()))
    assert give_feedback(log, answer, False, "=('Q 1'!C4-D4)/D4").program == GROWTH


def test_an_ambiguous_number_is_held_until_someone_chooses(log, capsys):
    (answer,) = ask(log, '=HYPERLINK("x") by how much did it change?')
    _, stored = command(capsys, "add", answer, "-4")
    assert stored["program"] is None
    assert {"subtract(37, 41)", "subtract(8, 12)"} <= set(stored["candidates"])
    assert labelled_records(log) == []

    command(capsys, "review", "--csv", "held.csv")
    header, row = csv.reader(Path("held.csv").read_text(encoding="utf-8-sig").splitlines())
    assert not any(cell.startswith(("=", "-", "+", "@")) for cell in row)
    row[header.index("correction")] = "subtract(37, 41)"
    with Path("held.csv").open("w", encoding="utf-16", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows([["To do"], [], header, row])
    assert command(capsys, "import", "held.csv") == (0, {"accepted": 1, "held": 0, "rejected": []})
    assert (held_for_review(log), labelled_records(log)[0].turns[0].answer) == ([], -4)


def test_a_clients_question_cannot_drive_the_reviewers_terminal(log, capsys):
    (answer,) = ask(log, "By how much\x1b[2J did it change?")
    give_feedback(log, answer, False, "-4")
    assert main(["feedback", "review"]) == 0
    assert "acme.csv: By how much [2J did it change?\n" in capsys.readouterr().out


def test_bulk_labels_from_a_workbook(log, capsys):
    book = openpyxl.Workbook()
    growth = "What was the percentage change in revenue in 2023?"
    book.active.append(["Report", "Question", "Correction"])
    for row in (
        [growth, -0.053],
        ["And rent?", "=B3-C3"],
        ["Hm?", 123456.789],
        ["Bad?", "add(7777, 1)"],
        ["Later?"],
    ):
        book.active.append(["acme.csv", *row])
    book.active["C2"].number_format = "0.0%"
    book.save("labels.xlsx")
    for _ in range(2):  # a second import adds no second copy
        status, found = command(capsys, "import", "labels.xlsx")
        assert (status, found["accepted"], found["held"]) == (1, 2, 1)
        assert "labels.xlsx: row 5" in found["rejected"][0]
    assert {record.turns[0].program for record in labelled_records(log)} == {GROWTH, "subtract(41, 37)"}
    assert len(held_for_review(log)) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("report,question\nacme.csv,Revenue?", "no labels"),
        ("report,question,correction\nacme.csv,Revenue?,1,680", "row 2: more cells than headers"),
        ("report;question;correction\nacme.csv;Revenue?;1.680", "row 2: 1.680 could be"),
    ],
)
def test_an_unclear_sheet_stores_nothing(log, capsys, text, cause):
    Path("labels.csv").write_text(text)
    status, found = command(capsys, "import", "labels.csv")
    assert (status, cause in found["error"], log.feedback()) == (2, True, [])


def test_exported_labels_pass_validation(log, capsys):
    first, _, third = ask(log, "Rent in both years?", "And fees?", "What is the difference?")
    give_feedback(log, first, True)
    give_feedback(log, third, False, "41 - 37")
    give_feedback(log, third, False, "41 - 30")  # the last verdict counts
    give_feedback(log, ask(log, "Declined?", program=None)[0], True)
    give_feedback(log, ask(log, "Wrong?")[0], False)
    (record,) = labelled_records(log)
    assert [turn.program for turn in record.turns] == ["add(41, 37)", None, "subtract(41, 30)"]

    assert command(capsys, "export")[0] == 2  # this is no project
    Path("params.yaml").write_text("{format_version: 1, profile: p, profiles: {p: {}}}")
    _, found = command(capsys, "export")
    assert (found["labels"], main(["validate", found["file"]])) == (2, 0)
