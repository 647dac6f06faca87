import gzip
import re
from pathlib import Path

import pandas as pd
import pytest

from finreason.datasets.filings import pins, store
from finreason.datasets.filings.facts import company_facts
from finreason.datasets.filings.line_labels import read_line_labels
from finreason.datasets.filings.sample import sample_filing
from finreason.errors import InputError
from finreason.readers import read_report_bytes


def test_every_pinned_company_has_one_split_that_no_gate_share_changes():
    filings = [pin for pin in pins.pins() if pin.file.startswith("filings/")]
    assert (len(filings), len(pins.pinned_splits())) == (106, 57)
    for pin in filings:
        assert {pins.split_of(pins.cik_in(pin.file), share) for share in (0, 0.99)} == {pin.split}
    assert all(re.fullmatch("[0-9a-f]{40}", pin.blob_id) for pin in pins.pins())


def test_other_companies_are_split_by_hash_and_stay_in_dev_as_its_share_grows():
    few, more = ({n for n in range(500) if pins.split_of(f"80{n:05}", s) == "dev"} for s in (0.1, 0.3))
    assert few < more and 120 < len(more) < 180


def test_a_stored_filing_comes_back_whole_and_a_damaged_one_is_named(tmp_path):
    report = read_report_bytes("a.htm", sample_filing("9000001", "10-Q").encode())
    store.save_filing(tmp_path / "a.json.gz", report)
    assert list(store.load_filings(tmp_path)) == [report]
    assert list(store.load_filings(tmp_path / "none")) == []
    for content in ((tmp_path / "a.json.gz").read_bytes()[:200], gzip.compress(b"[]")):
        (tmp_path / "b.json.gz").write_bytes(content)
        with pytest.raises(InputError, match=r"b\.json\.gz: not a"):
            list(store.load_filings(tmp_path))
    (tmp_path / "b.json.gz").write_bytes(gzip.compress(b'{"format_version": 2}'))
    with pytest.raises(InputError, match="needs a newer finreason"):
        store.load_filing(tmp_path / "b.json.gz")


@pytest.mark.parametrize("order", [1, -1])
def test_a_figure_that_another_table_rounds_keeps_its_exact_value(order):
    text = sample_filing("9000001")
    cell = re.search(r'(<ix:nonFraction name="us-gaap:Assets"[^>]*>)([\d,]+)', text)
    rounded = f"{cell[1]}{cell[2][:-3]}000</ix:nonFraction>"
    extra = f"<table><tr><th></th><th>2023</th></tr><tr><td>Assets</td><td>{rounded}</td></tr></table>"
    head, heading, rest = text.removesuffix("</body></html>\n").partition("<h2>")
    reports = [
        read_report_bytes("a.htm", html.encode())
        for html in (text, head + "".join([extra, heading + rest][::order]))
    ]
    assert len({sum(len(one.tags) for one in report.excerpts) for report in reports}) == 2
    assert company_facts(reports[1]) == company_facts(reports[0])


def test_line_labels_take_one_10k_for_each_company_in_printed_order(tmp_path):
    filings = [("old", 1, "10-K", 1), ("new", 1, "10-K", 2), ("q", 1, "10-Q", 3), ("held", 2, "10-K", 1)]
    lines = [(adsh, 1, 1, "IS", 0, "Revenues", "us-gaap/2009", adsh) for adsh in ("old", "q", "held")]
    lines += [
        ("new", 1, 10, "BS", 0, "Widgets", "new", "Widgets  held"),
        ("new", 1, 2, "BS", 0, "Cash", "us-gaap/2009", "Cash"),
        ("new", 1, 1, "BS", 0, "AssetsAbstract", "us-gaap/2009", "Assets:"),
        ("new", 1, 11, "BS", 0, "Assets", "us-gaap/2009", None),
        ("new", 2, 1, "BS", 1, "SharesIssued", "us-gaap/2009", "In brackets"),
        ("new", 3, 1, "EQ", 0, "Equity", "us-gaap/2009", "Balance"),
    ]
    pd.DataFrame(filings, columns=["adsh", "cik", "form", "filed"]).to_parquet(tmp_path / "q1-sub.parquet")
    columns = ["adsh", "report", "line", "stmt", "inpth", "tag", "version", "plabel"]
    pd.DataFrame(lines, columns=columns).to_parquet(tmp_path / "q1-pre.parquet")
    found = read_line_labels(tmp_path, {"2"})
    assert found == [
        ("1", "BS", [("Assets:", ""), ("Cash", "us-gaap:Cash"), ("Widgets held", "custom:Widgets")])
    ]
    store.save_line_labels(tmp_path / "labels.jsonl", found)
    assert store.load_line_labels(tmp_path / "labels.jsonl") == found

    Path(tmp_path / "q1-sub.parquet").write_text("version https://git-lfs")
    with pytest.raises(InputError, match=r"q1-sub\.parquet: not the SEC's `sub` table"):
        read_line_labels(tmp_path, ())
