import json
from pathlib import Path
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup
from labelled import entry, write

from finreason.cli import main
from finreason.datasets.fixes import write_fixes
from finreason.datasets.records import load_records
from finreason.datasets.sample import sample_entries
from finreason.errors import CheckFailed, InputError
from finreason.files import read_json, sha256
from finreason.ops.validation.suites import suite_path
from finreason.pipeline.data import curriculum, fetch, validate

GOOD = [entry(f"good {n}", question=f"what was the change in net sales{'!' * n}") for n in range(30)]
PARAMS = {"fetch": {"source": "sample", "sample_pages": 30}, "curriculum": {"holdout_share": 0.2}}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(capsys, *options, **files):
    status = main(
        ["validate", *(str(write(Path(f"{n}.json"), c)) for n, c in files.items()), *options, "--json"]
    )
    return status, json.loads(capsys.readouterr().out)


def test_each_kind_of_bad_label_is_quarantined_with_its_reason(capsys):
    bad = {
        "it gives -94.0, not 94.0": entry("a", exe_ans=94),
        "nor in the question: 681": entry("b", "subtract(681, 774)", -93),
        "division by zero": entry("c", "divide(680, 0)"),
        "there is no program": entry("d", None),
        "bare number": entry("e", "680", 680),
        "same id": GOOD[0],
        "over 2,000": entry("f", question="why " * 600),
        "list of rows": {**entry("g"), "table": "<img src=x> $5"},
        "<img src=x>": entry("h", "table_sum(<img src=x> $5, none)"),
    }
    status, found = check(capsys, "--docs", "docs", labels=GOOD + list(bad.values()))
    assert (status, found["ok"], found["records"], found["quarantined"]) == (1, False, 39, 9)
    for reason in bad:
        assert sum(reason in item["reasons"][0] for item in found["quarantine"]) == 1, reason
    pages = "".join(path.read_text() for path in Path("docs").rglob("*.html"))
    assert "division by zero" in pages
    assert "<img src=x>" not in pages


def test_agreeing_suspect_and_untidy_labels_pass(capsys):
    ratio = ("subtract(680, 774), divide(#0, 774)", -0.12145)
    untidy = {
        **entry("untidy", "table_sum(tax, none)", None),
        "table": [["", "a", "b"], ["tax", "(23)", "$1,200"]],
    }
    labels = [
        entry("agrees", *ratio, answer="12.1%", question="by what share?"),
        entry("suspect", *ratio, answer="19%", question="by how much?"),
        untidy,
    ]
    status, found = check(capsys, labels=[*GOOD, *labels, entry("bad", exe_ans=1)])
    assert (status, found["quarantined"], [item["id"] for item in found["suspects"]]) == (0, 1, ["suspect"])


def test_duplicate_and_contradictory_labels_are_kept_and_flagged_across_files(capsys):
    def conversation(name, last):
        notes = {"dialogue_break": ["sales in 2009?", last], "turn_program": ["680", "774"]}
        return {**entry(name), "annotation": notes}

    first = [entry("a"), entry("elsewhere", "add(680, 774)", 1454, page="other")]
    first += [conversation("talk", "and in 2008?"), conversation("begins alike", "and before?")]
    second = [
        entry("again", question="What was the change in net  sales"),
        {**entry("reversed", "subtract(774, 680)", 94), "filename": "renamed"},
        conversation("retold", "And in 2008?"),
    ]
    status, found = check(capsys, first=first, second=second)
    assert (status, found["quarantined"]) == (0, 0)
    assert {item["id"]: item["reasons"][0].rpartition(": ")[2] for item in found["suspects"]} == {
        "again": "a in first.json",
        "reversed": "a in first.json gives -94.0, and this gives 94.0",
        "retold": "talk_1 in first.json",
    }


def test_data_docs_name_the_file_and_the_record_and_need_no_network(capsys):
    labels = [*GOOD, entry("acme-3", "divide(680, 0)"), {"id": "acme-<b>4"}, GOOD[0]]
    check(capsys, "--docs", "docs", **{"Q1 étiquettes <i>": labels})
    index = BeautifulSoup(Path("docs/index.html").read_text(), "lxml")
    link = index.find("a", string="Q1 étiquettes ＜i>.json")
    page = BeautifulSoup(Path("docs", unquote(link["href"])).read_text(), "lxml")
    assert "Data asset: Q1 étiquettes ＜i>.json" in " ".join(page.text.split())
    named = [row.find_all("td")[-1].text.strip() for row in page.select("td tbody tr")]
    assert sorted(named) == ["acme-3", "good 0 (2)", "good 0 (2)", "record 32 (acme-＜b>4)"]
    for path in Path("docs").rglob("*.html"):
        soup = BeautifulSoup(path.read_text(), "lxml")
        assert not soup.select("script, link, img") and "url(" not in str(soup)
        assert all((path.parent / unquote(a["href"])).is_file() for a in soup("a")), path


@pytest.mark.parametrize("content", ["", "[]", json.dumps([entry(exe_ans=1)])])
def test_a_file_with_nothing_usable_fails_at_any_limit(content):
    params = {"format_version": 1, "profile": "p", "profiles": {"p": {"validate": {"max_quarantined": 1}}}}
    write(Path("params.yaml"), params)
    Path("labels.json").write_text(content)
    assert main(["validate", "labels.json"]) == 1


def test_a_page_may_not_cross_splits_under_any_name(capsys):
    retyped = [[cell.upper().replace("$ ", "") for cell in row] for row in entry()["table"]]
    assert check(capsys, train=GOOD, latest=GOOD, dev=[entry(page="other")])[0] == 0
    status, found = check(capsys, train=GOOD, test=[{**entry(), "filename": "renamed", "table": retyped}])
    assert status == 1
    assert "renamed (test, test.json)" in found["failures"][0]


def test_a_projects_own_expectations_quarantine_records(capsys):
    suite = read_json(suite_path("questions"))
    short = {"type": "expect_column_values_to_be_between", "kwargs": {"column": "operations", "max_value": 1}}
    write(Path("expectations/questions.json"), {**suite, "expectations": [*suite["expectations"], short]})
    _, found = check(capsys, labels=[*GOOD, entry("long", "add(680, 774), add(#0, 12)", 1466)])
    assert [item["id"] for item in found["quarantine"]] == ["long"]
    short["kwargs"]["column"] = "typo"
    write(Path("expectations/questions.json"), {**suite, "expectations": [short]})
    assert check(capsys, labels=GOOD)[0] == 2


def test_the_documented_example_passes(capsys):
    manual = (Path(__file__).parents[3] / "docs/data.md").read_text(encoding="utf-8")
    status, found = check(capsys, labels=json.loads(manual.split("```json")[1].partition("```")[0]))
    assert (status, found["records"], found["suspects"]) == (0, 2, [])


def spoil(path, index=0):
    entries = read_json(Path(path))
    entries[index]["qa"]["exe_ans"] = 0.123
    write(Path(path), entries)
    return entries[index]


def test_from_raw_files_to_prepared_records():
    fetch.run(PARAMS)
    dropped, mended = spoil("data/raw/finqa/train.json"), spoil("data/raw/finqa/train.json", 1)
    scored = spoil("data/raw/finqa/dev.json")
    fix = {"id": mended["id"], "program": mended["qa"]["program"]}
    write(Path("data/incoming/fixes/a.json"), {"format_version": 1, "fixes": [fix]})
    write(Path("data/incoming/acme/q1.json"), sample_entries("acme", 20)[0])
    write(
        Path("data/incoming/corrections/all.json"),
        [*sample_entries("own", 1)[0], *sample_entries("dev", 1)[0]],
    )
    Path("data/incoming/.gitignore").touch()
    validate.run(PARAMS)
    curriculum.run(PARAMS)

    splits = {n: load_records(Path(f"data/prepared/{n}.jsonl")) for n in ("train", "holdout", "dev", "test")}
    side = {
        record.id: name for name, records in splits.items() for record in records if record.source == "finqa"
    }
    assert (dropped["id"] in side, mended["id"] in side, side[scored["id"]]) == (False, True, "dev")
    pages = [{record.page.id for record in records} for records in splits.values()]
    assert sum(map(len, pages)) == len(set().union(*pages))
    assert {name for name in ("train", "dev", "test") if "acme" in {r.source for r in splits[name]}} == {
        "train",
        "dev",
    }
    assert all(r.stage and all(t.evidence for t in r.turns) for records in splits.values() for r in records)
    assert read_json(Path("reports/validation.json"))["quarantined"] == 2 + 4
    assert Path("reports/validation/index.html").exists()
    assert len(list(Path("data/curriculum").glob("*_*.jsonl"))) == 9
    assert "generated sample" in Path("reports/curriculum/profile.html").read_text()

    before = sha256(Path("data/validated"))
    write(Path("data/incoming/leak.json"), sample_entries("test", 1)[0])
    with pytest.raises(CheckFailed, match=r"more than one split.*leak\.json"):
        validate.run(PARAMS)
    assert sha256(Path("data/validated")) == before


def test_fetched_fixes_mend_a_benchmark_and_the_users_own_count_more():
    fetch.run(PARAMS)
    first, second = read_json(Path("data/raw/finqa/train.json"))[:2]
    fetched = {first["id"]: "add(const_1, const_2)", second["id"]: "add(const_1, const_2)"}
    write_fixes(Path("data/raw/finqa_written/fixes.json"), fetched)
    write_fixes(Path("data/incoming/fixes/a.json"), {second["id"]: "add(const_2, const_3)"})
    validate.run(PARAMS)
    answers = {r.id: r.turns[0].answer for r in load_records(Path("data/validated/train.jsonl"))}
    assert (answers[first["id"]], answers[second["id"]]) == (3, 5)


def test_a_source_may_be_called_tatqa_unless_that_benchmark_is_fetched():
    fetch.run(PARAMS)
    write(Path("data/incoming/tatqa.json"), sample_entries("acme", 5)[0])
    validate.run(PARAMS)
    owned = {record.source: record.own for record in load_records(Path("data/validated/train.jsonl"))}
    assert owned["tatqa"] and not owned["finqa"]
    manifest = read_json(Path("data/raw/manifest.json"))
    write(Path("data/raw/manifest.json"), manifest | {"files": {"tatqa/train.json": ""}})
    with pytest.raises(InputError, match="tatqa is a benchmark's"):
        validate.run(PARAMS)


def test_too_much_quarantine_stops_the_run():
    fetch.run(PARAMS)
    write(Path("data/incoming/acme.json"), [entry(), entry("bad", exe_ans=1)])
    with pytest.raises(CheckFailed, match=r"acme\.json: the share .*max_quarantined \(0\.05\): it is 0\.5\."):
        validate.run(PARAMS)
    assert not Path("data/validated").exists()
    assert json.loads(Path("reports/validation/quarantine.jsonl").read_text())["id"] == "bad"
    Path("data/incoming/labels.csv").touch()
    with pytest.raises(InputError, match="feedback import"):
        validate.run(PARAMS)
