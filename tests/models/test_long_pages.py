import json

import numpy as np
import pytest

import finreason
from finreason.documents.page import Page
from finreason.features.page_view import PageView
from finreason.features.query import Query
from finreason.models.batch import batches_of
from finreason.models.bundle import PACKAGED
from finreason.models.design import load_design
from finreason.models.numpy.loading import load_scorers
from finreason.models.retrieval import score_facts
from finreason.models.torch.storage import load_retriever
from finreason.readers import read_report_bytes

TABLE = (
    ("", "2024", "2023"),
    *((f"Depot {n}", str(5000 + n), str(7000 + n)) for n in range(700)),
    ("Goodwill", "410", "395"),
)
QUESTION = "What was the change in goodwill from 2023 to 2024?"


def test_a_long_page_is_read_in_windows_alike_in_training_and_answering():
    long, short = (Query(PageView(Page("page", table)), QUESTION) for table in (TABLE, TABLE[:4]))
    assert [len(window.items) for window in long.view.windows] == [300, 300, 102]
    folder = PACKAGED / "retriever"
    stored = score_facts(load_scorers(folder), [long, short])
    trained = score_facts([load_retriever(folder, load_design(folder), 0)], [long, short])
    assert ([len(scores) for scores in stored], stored[0].argmax()) == ([702, 4], 701)
    assert np.concatenate(stored) == pytest.approx(np.concatenate(trained), abs=1e-3)


def test_the_last_row_of_a_long_record_is_found():
    report = read_report_bytes("long.json", json.dumps({"table": TABLE}).encode())
    assert finreason.load_model("packaged").ask(report, [QUESTION])[0].program == "subtract(410, 395)"


def test_large_examples_go_in_small_batches():
    batches = list(batches_of([2400, *[10] * 70, 900, 900, 900]))
    assert [len(batch) for batch in batches] == [64, 6, 2, 1, 1]
    assert batches[-1] == [0] and list(batches_of([])) == []
