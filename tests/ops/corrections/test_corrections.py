import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest

from finreason.answering.answer import Answer, Evidence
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


def ask(log, *questions, program="add(41, 37)", report=None, excerpt=0, evidence=()):
    value = 78.0 if program else None
    answers = [
        Answer(question, value, "-78", program, 0.4, evidence, excerpt=excerpt, follows=turn > 0)
        for turn, question in enumerate(questions)
    ]
    return [logged.id for logged in log.record(report or read_report("acme.csv"), answers, "1")]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return read_report_bytes("acme.xlsx", content.getvalue())


STATEMENTS = workbook(
    Income=[
        ["Item", "Year ended June 30, 2024", "Year ended June 30, 2023"],
        ["Sales", 900, 800],
        ["Tax", -70, -60],
    ],
    Balance=[["Item", "June 30, 2024", "June 30, 2023"], ["Inventories", 55, 44], ["Assets", 3000, 2500]],
)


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


def test_a_formula_means_the_table_that_is_open_and_is_never_guessed(log):
    (answer,) = ask(log, "How did inventories change?", report=STATEMENTS)
    assert give_feedback(log, answer, False, "=B2-C2").program == "subtract(900, 800)"  # the answer's table
    assert give_feedback(log, answer, False, "=Balance!B3-C3").program == "subtract(3000, 2500)"
    stored = give_feedback(log, answer, False, "=B2-C2", tables=[1])
    assert (stored.program, stored.excerpt) == ("subtract(55, 44)", 1)
    assert [item.place for item in stored.corrected.evidence] == ["Balance!B2", "Balance!C2"]
    for correction, tables, cause in [
        ("=B2-C2", [0, 1], "B2 is in several tables; say which, as in Income!B2 or Balance!B2"),
        ("=Cash!B2", [0], "no sheet or table called cash"),
        ("=B2", [2], "excerpts 0 to 1"),
    ]:
        with pytest.raises(InputError, match=cause):
            give_feedback(log, answer, False, correction, tables=tables)
    assert log.feedback() == [stored]


def test_a_documents_cell_has_the_row_that_its_place_names(log):
    rows = [["", "2024", "2023"], ["Sales:"], ["Goods", "610", "520"], ["Services", "330", "310"]]
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    table = f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"
    report = read_report_bytes("acme.html", f"<html><body>{table}</body></html>".encode())
    assert (report.excerpts[0].page.table[1][0], report.excerpts[0].places[1][1]) == (
        "Goods",
        "table 1, row 3, column 2",
    )
    (answer,) = ask(log, "How did goods change?", report=report)
    for formula in ("=B3-C3", "=table1!B3-'Table 1'!C3"):
        assert give_feedback(log, answer, False, formula).program == "subtract(610, 520)"


@pytest.mark.parametrize(
    ("correction", "program"),
    [
        ("=-Income!B3/Balance!B3", "divide(70, 3000)"),
        ("70/3000", "divide(70, 3000)"),
        (None, "divide(70, 3000)"),
    ],
)
def test_a_label_on_several_tables_gets_a_page_of_the_cited_rows(log, correction, program):
    cited = (Evidence("70", "cell", "", "", 0, 2, 1), Evidence("3000", "cell", "", "", 1, 2, 1))
    (answer,) = ask(log, "Tax over assets in 2024?", report=STATEMENTS, program=program, evidence=cited)
    give_feedback(log, answer, correction is None, correction)
    (record,) = labelled_records(log)
    assert (record.turns[0].program, record.turns[0].answer) == (program, 0.02333)
    assert record.page.table[1:] == (("Tax", "-70", "-60"), ("Assets", "3000", "2500"))


def test_a_printed_figure_that_is_offered_can_be_chosen(log):
    (answer,) = ask(log, "How much?")
    held = give_feedback(log, answer, False, "41")
    assert held.program is None and (0, "41") in held.candidates
    for _ in range(2):
        assert give_feedback(log, answer, False, "41").program == "41"
    assert (held_for_review(log), labelled_records(log)[0].turns[0].answer) == ([], 41)


def test_a_figure_is_found_wherever_the_report_prints_it(log):
    sheets = {f"Costs{n}": [["Item", 2024, 2023], ["Rent", 10 + n, 20 + n]] for n in range(6)}
    report = workbook(**sheets, Other=[["Item", 2024, 2023], ["Fees", 7286, 6331]])
    stored = give_feedback(log, ask(log, "What was rent?", report=report)[0], False, "7,286")
    assert (6, "7286") in [(stored.excerpt, stored.program), *stored.candidates]


@pytest.mark.parametrize(("question", "turns"), [("What were fees in 2022?", 1), ("And the year before?", 2)])
def test_a_corrected_question_keeps_its_conversation_unless_it_names_its_line(log, question, turns):
    answers = [
        Answer(text, 41.0, "41", "41", 0.9, excerpt=0) for text in ("What were fees in 2023?", question)
    ]
    give_feedback(log, log.record(read_report("acme.csv"), answers, "1")[1].id, False, "=C4")
    assert [len(record.turns) for record in labelled_records(log)] == [turns]


def test_a_plain_wrong_erases_no_correction(log):
    (answer,), (again,), (confirmed,) = ask(log, "Growth?"), ask(log, "Growth?"), ask(log, "Sum?")
    corrected = give_feedback(log, answer, False, GROWTH, "checked").corrected
    for nothing in (None, "  "):
        kept = give_feedback(log, answer, False, nothing)
        assert (kept.program, kept.corrected, kept.note) == (GROWTH, corrected, "checked")
    give_feedback(log, again, False)
    give_feedback(log, confirmed, True)
    give_feedback(log, ask(log, "Sum?")[0], False)  # this rejects the very program that was confirmed
    assert [record.turns[0].program for record in labelled_records(log)] == [GROWTH]
    assert give_feedback(log, answer, True).program is None


def test_the_export_says_what_gave_no_label_and_why(log, capsys):
    Path("params.yaml").write_text("{format_version: 1, profile: p, profiles: {p: {}}}")
    give_feedback(log, ask(log, "Declined?", program=None)[0], True)
    give_feedback(log, ask(log, "Elsewhere?", program="add(41, 7777)")[0], True)
    give_feedback(log, ask(log, "Held?")[0], False, "123456.789")
    give_feedback(log, ask(log, "Only wrong?")[0], False)
    _, found = command(capsys, "export")
    assert {item["question"]: item["reason"][:27] for item in found["left_out"]} == {
        "Declined?": "the question was declined, ",
        "Elsewhere?": "7777: not in the question, ",
        "Held?": "no program gives 123456.789",
    }
    main(["feedback", "export"])
    assert "(acme.csv: Declined?): the question was declined" in capsys.readouterr().out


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
