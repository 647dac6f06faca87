import gzip
import io
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from finreason.datasets import fetch
from finreason.datasets.filings.pins import Pin
from finreason.errors import InputError
from finreason.files import read_json, sha256, write_json
from finreason.pipeline.data import fetch as stage

CONTENT = b"hello\n"
ITEM = fetch.Download("a.json", "ce013625030ba8dba906f756967f9e9ca394464a", {"finqa/dev.json": None})


@pytest.fixture
def replies(monkeypatch, tmp_path):
    """The mirror's next replies, each a status, a body and the length that it claims."""
    queue = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = queue.pop(0)
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("FINREASON_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("FINREASON_HOME", str(tmp_path / "downloads here"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("FINREASON_DATA", raising=False)
        yield queue
        server.shutdown()


def test_failures_are_retried_and_the_result_is_cached(replies):
    replies += [(503, b"", 0), (200, b"hel", 6), (200, CONTENT, 6)]
    stored = fetch.download(ITEM, attempts=3, pause=0)
    assert stored.read_bytes() == CONTENT
    assert fetch.download(ITEM, attempts=1) == stored  # the mirror has no reply left
    stored.write_bytes(b"damaged")
    replies.append((200, CONTENT, 6))
    assert fetch.download(ITEM, attempts=1).read_bytes() == CONTENT


def test_wrong_content_is_refused_and_not_kept(replies, tmp_path):
    replies.append((200, b"other\n", 6))
    with pytest.raises(InputError, match=rf"a.json: cannot be downloaded.*not {ITEM.blob_id}"):
        fetch.fetch_benchmarks(tmp_path / "raw", 1, [ITEM])
    assert not (tmp_path / "raw").exists()


def test_a_missing_file_is_not_retried(replies):
    replies += [(404, b"", 0), (200, CONTENT, 6)]
    with pytest.raises(InputError, match="404"):
        fetch.download(ITEM, attempts=3, pause=0)


def test_only_the_named_members_leave_an_archive(replies, tmp_path):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("data/dev.json", CONTENT)
        archive.writestr("data/dev_turn.json", "[]")
    body = packed.getvalue()
    replies.append((200, body, len(body)))
    item = fetch.Download("data.zip", fetch.blob_id(body), {"convfinqa/dev.json": "data/dev.json"})
    assert fetch.fetch_benchmarks(tmp_path / "raw", 1, [item]) == "download"
    assert [path.read_bytes() for path in (tmp_path / "raw").rglob("*.json")] == [CONTENT]


def test_availability(replies):
    replies += [(200, b"", 0), (403, b"", 0)]
    assert [fetch.real_data_available(), fetch.real_data_available()] == [True, False]


def test_the_stage_marks_the_sample_and_copies_a_folder(replies, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stage.run({"fetch": {"source": "sample", "sample_pages": 5}})
    sample = read_json(Path("data/raw/manifest.json"))
    assert sample["sample"]
    assert sample["files"]["finqa/dev.json"] == sha256(Path("data/raw/finqa/dev.json"))

    monkeypatch.setenv("FINREASON_DATA", str(Path("data/raw").rename("mine")))
    stage.run({})
    assert read_json(Path("data/raw/manifest.json")) == {**sample, "sample": False, "origin": "folder"}
    before = fetch.data_choice()
    Path("mine/finqa/dev.json").write_text("[]")
    assert fetch.data_choice() != before
    Path("mine/finqa/dev.json").unlink()
    with pytest.raises(InputError, match=r"lacks finqa/dev\.json"):
        stage.run({})
    assert Path("data/raw/finqa/dev.json").exists()


PINS = [Pin(file, "train", ITEM.blob_id, "a") for file in ("filings/1_10-K.htm.gz", "line-labels/a.parquet")]


def test_a_filing_is_checked_as_published_and_kept_zipped(replies, tmp_path):
    replies.append((200, CONTENT, 6))
    fetch.fetch_filings(tmp_path / "raw", 1, PINS)
    filing, labels = ((tmp_path / "raw" / pin.file).read_bytes() for pin in PINS)
    assert gzip.decompress(filing) == labels == CONTENT


def test_a_mirror_may_lack_all_the_filings_but_not_some(replies, tmp_path):
    replies.append((404, b"", 0))
    fetch.fetch_filings(tmp_path / "raw", 1, PINS)
    assert fetch.filing_files(tmp_path / "raw") == []
    for answers in ([(503, b"", 0)], [(200, CONTENT, 6), (404, b"", 0)]):
        replies += answers
        with pytest.raises(InputError, match=str(answers[-1][0])):
            fetch.fetch_filings(tmp_path / "raw", 1, [PINS[0], PINS[1]._replace(blob_id="0" * 40)])


def test_a_folder_with_the_benchmarks_alone_still_serves(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    stage.run({"profile": "test", "fetch": {"source": "sample", "sample_pages": 5}})
    monkeypatch.setenv("FINREASON_DATA", str(Path("data/raw").rename("mine")))
    stage.run({"profile": "test"})
    assert fetch.filing_files(Path("data/raw")) == fetch.filing_files(Path("mine")) != []
    before = fetch.data_choice()
    for folder in ("filings", "line-labels"):
        shutil.rmtree(Path("mine", folder))
    assert fetch.data_choice() != before
    stage.run({"profile": "test"})
    assert "FINREASON_DATA has no filings" in capsys.readouterr().out
    assert fetch.filing_files(Path("data/raw")) == []


def test_tatqa_is_fetched_only_when_asked_for_and_may_be_missing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    stage.run({"fetch": {"source": "sample", "sample_pages": 5}})
    monkeypatch.setenv("FINREASON_DATA", str(Path("data/raw").rename("mine")))
    asking, without = {"fetch": {"also": ["tatqa", "finqa_written"]}}, fetch.data_choice()

    def fetched(params):
        stage.run(params)
        return set(read_json(Path("data/raw/manifest.json"))["files"]) - set(fetch.FILES)

    assert fetched(asking) == set()  # and no written question is about the sample's pages
    assert "FINREASON_DATA has no TAT-QA" in capsys.readouterr().out
    for file in fetch.TATQA:
        write_json(Path("mine", file), [])
    assert fetch.data_choice() != without
    assert fetched(asking) == {"tatqa/train.json", "tatqa/dev.json"}
    assert fetched({}) == set()


def test_a_mirror_may_lack_tatqa_but_a_failing_one_is_an_error(replies, tmp_path):
    replies += [(404, b"", 0), (503, b"", 0)]
    assert fetch.fetch_tatqa(tmp_path / "raw", 1) == []
    with pytest.raises(InputError, match="503"):
        fetch.fetch_tatqa(tmp_path / "raw", 1)
