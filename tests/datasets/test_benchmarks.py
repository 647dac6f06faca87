import json
from dataclasses import replace

import pytest
from labelled import TABLE, TEXT, entry, write

from finreason.datasets.benchmarks import parse_entries, read_dataset
from finreason.datasets.records import Turn, save_records
from finreason.datasets.sample import sample_records
from finreason.errors import InputError

PAGE = {"pre_text": TEXT, "table": TABLE, "post_text": []}
NAME = "Single_ACME/2009/page_1.pdf-2"
QUESTIONS = ["what were net sales in 2009?", "and the change?"]
PROGRAMS, ANSWERS = ["680", "subtract(680, 774)"], [680.0, -94.0]
NOTES = {"dialogue_break": QUESTIONS, "turn_program": PROGRAMS, "exe_ans_list": ANSWERS}


def read(tmp_path, content, **options):
    return read_dataset(write(tmp_path / "data.json", content), **options)


def test_finqa_keeps_labels_and_ignores_fields_made_from_them(tmp_path):
    made = entry(answer="-94", gold_inds={"table_1": "…", "text_-1": "…"}, model_input=[["table_2", "leak"]])
    (record,) = read(tmp_path, [{**made, "table_retrieved": "leak"}])
    assert record.turns == (Turn(made["qa"]["question"], "subtract(680, 774)", -94.0, "-94", ("table_1",)),)
    assert "leak" not in repr(record)


def test_the_three_conversation_layouts_agree(tmp_path):
    (original,) = read(tmp_path, [{"id": NAME, **PAGE, "annotation": NOTES}])
    notes = [
        {"cur_dial": QUESTIONS[: i + 1], "cur_program": PROGRAMS[i], "exe_ans": ANSWERS[i]} for i in (0, 1)
    ]
    turns = [{"id": f"{NAME}_{i}", **PAGE, "annotation": notes[i]} for i in (0, 1)]
    assert read(tmp_path, turns) == read(tmp_path, turns[::-1]) == [original]

    doc = {"pre_text": " ".join(TEXT), "table": {"2009": {"net sales": 680.0}, "2008": {"net sales": 774.0}}}
    dialogue = {"conv_questions": QUESTIONS, "turn_program": PROGRAMS, "executed_answers": ANSWERS}
    file = {"train": [], "dev": [{"id": NAME, "doc": doc, "dialogue": dialogue}]}
    (cleaned,) = read(tmp_path, file, split="dev")
    assert (cleaned.turns, cleaned.page.sentences) == (original.turns, original.page.sentences)
    assert cleaned.page.table == (("", "2009", "2008"), ("net sales", "680", "774"))
    assert cleaned.page.id == original.page.id == "ACME/2009/page_1.pdf"
    assert original.turn_id(1) == f"{NAME}_1"


def test_unlabelled_entries_have_the_same_pages_and_questions(tmp_path):
    labelled = read(tmp_path, [entry(), {"id": NAME, **PAGE, "annotation": NOTES}])
    single = {**entry(), "qa": {"question": entry()["qa"]["question"]}}
    bare = read(tmp_path, [single, {"id": NAME, **PAGE, "annotation": {"dialogue_break": QUESTIONS}}])
    assert bare == [replace(r, turns=tuple(Turn(t.question) for t in r.turns)) for r in labelled]


@pytest.mark.parametrize(
    ("derivation", "answer", "scale", "program"),
    [
        (
            "($1,452.4 - 1,146.2) / 1,146.2 * 100",
            26.71,
            "percent",
            "subtract(1452.4, 1146.2), divide(#0, 1146.2)",
        ),
        ("(23) - 12", -35, "million", "subtract(-23, 12)"),
        ("(62 + 73) / 2", 67.5, "percent", "add(62%, 73%), divide(#0, const_2)"),
        ("about half", 1, "", None),
    ],
)
def test_tatqa_is_rewritten_in_finqa_conventions(tmp_path, derivation, answer, scale, program):
    rows = [
        ["", "Year ended", ""],
        ["", "2019", "2018"],
        ["Sales:", "", ""],
        ["Fixed", "$ 1,452.4", "1,146.2"],
    ]
    rows += [["Other", "(23)", "12"], ["Share", "62 %", "73%"], ["Misc", "—", "4"]]
    asked = {"uid": "q", "question": "What?", "derivation": derivation, "answer": answer, "scale": scale}
    questions = [{**asked, "answer_type": "arithmetic"}, {**asked, "answer_type": "span"}]
    report = {"table": {"uid": "t", "table": rows}, "paragraphs": [{"text": "Sales rose. Costs fell."}]}
    (record,) = read(tmp_path, [{**report, "questions": questions}])
    assert record.turns[0].program == program
    assert record.page.table[:2] == (("", "Year ended 2019", "2018"), ("Fixed", "1452.4", "1146.2"))
    assert (record.page.table[-1], record.page.sections[1]) == (("Misc", "", "4"), "Sales")
    assert record.page.sentences == ("Sales rose.", "Costs fell.")


def test_json_lines_one_object_a_byte_order_mark_and_saved_records(tmp_path):
    expected = read(tmp_path, [entry()])
    assert read(tmp_path, entry()) == expected
    (tmp_path / "a.jsonl").write_text(json.dumps(entry()) + "\r\n\r\n", encoding="utf-8-sig")
    assert read_dataset(tmp_path / "a.jsonl") == expected
    save_records(tmp_path / "b.jsonl", sample := sample_records(pages=2))
    assert read_dataset(tmp_path / "b.jsonl") == sample


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (7, "expected an object"),
        ({"id": "x"}, "no question"),
        ({**entry(), "table": "none"}, "list of rows"),
        ({**entry(), "id": None}, "`id` is missing"),
        (entry(question=" "), "not blank"),
        (entry(exe_ans="14%"), "plain number"),
        (entry(exe_ans=float("nan")), "plain number"),
        ({"id": "x", **PAGE, "annotation": {**NOTES, "turn_program": ["680"]}}, "1 items for 2 questions"),
    ],
)
def test_a_malformed_entry_is_named_and_spares_the_others(tmp_path, bad, cause):
    path = write(tmp_path / "data.json", [entry(), bad])
    with pytest.raises(InputError, match=rf"data.json: record 2.*{cause}"):
        read_dataset(path)
    records, unreadable = parse_entries(path.read_bytes(), path)
    assert (len(records), len(unreadable)) == (1, 1)


def test_real_files_have_their_published_sizes(real_data):
    singles, conversations = (read_dataset(real_data / name / "dev.json") for name in ("finqa", "convfinqa"))
    pages = {record.page.id for record in conversations}
    assert (len(singles), len(conversations), len(pages)) == (883, 421, 218)
    assert sum(len(record.turns) for record in conversations) == 1490
    assert pages <= {record.page.id for record in singles}
