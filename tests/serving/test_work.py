"""Work that lasts, through the API: lists, conversations, grids and deletion."""

import sqlite3
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from finreason.ops.log.audit import replay
from finreason.ops.log.library import GRID_CELLS, GRIDS, UPLOADS, Library
from finreason.ops.log.prediction_log import ANSWERS, REPORTS, PredictionLog
from finreason.serving.app import create_app
from finreason.serving.champion import Follower, tried_answerer
from finreason.serving.service import Service
from finreason.serving.settings import Settings


@pytest.fixture(scope="module")
def connect():
    follower = Follower(tried_answerer, "packaged")

    def connect():
        app = create_app(Service(follower, PredictionLog(), Settings()))
        return TestClient(app, base_url="http://127.0.0.1:8000/v1")

    return connect


@pytest.fixture
def client(connect):
    return connect()


@pytest.fixture
def report_id(client, report):
    return client.post("reports", files={"file": ("results.csv", report)}).json()["id"]


def ask(client, report_id, question, **more):
    return client.post("ask", json={"report": report_id, "question": question, **more}).json()


def test_a_follow_up_uses_the_corrected_figure_and_passes_its_audit(client, report_id):
    first = ask(client, report_id, "What was revenue in 2024?")
    client.post(f"answers/{first['id']}/feedback", json={"right": False, "correction": "=B3-B5"})
    second = ask(client, report_id, "What is that divided by 2?", after=first["id"])
    assert second["answer"] == (1250 - 210) / 2
    log = PredictionLog()
    assert [check.passed for check in replay(log, log.get(second["id"]))] == [True, True, True]
    listed = client.get(f"reports/{report_id}/answers").json()["answers"]
    assert (listed[0]["feedback"]["corrected"]["display"], listed[1]) == ("$1,040 million", second)
    rows = client.get(f"reports/{report_id}/export.csv").text.splitlines()
    assert rows[1].startswith('"What was revenue in 2024?","$ million","1040"')


def test_one_conversation_can_go_on_all_day(client, report_id, monkeypatch):
    monkeypatch.setattr("finreason.serving.service.MAX_TURNS", 5)
    last = ask(client, report_id, "What was net income in 2024?")
    for turn in range(6):
        last = ask(client, report_id, f"And in {2023 + turn % 2}?", after=last["id"], remember=2)
    assert last["answer"] == 210
    for question in ("What was revenue in 2024?", "What was revenue in 2023?", "What is the difference?"):
        last = ask(client, report_id, question, after=last["id"], remember=2)
    assert (abs(last["answer"]), len(PredictionLog().get(last["id"]).history)) == (150, 2)


def test_a_grid_is_filled_in_steps_by_any_replica(client, connect, report_id):
    grid = client.post("grids", json={"reports": [report_id], "rows": ["revenue", "net income"]}).json()
    path = f"grids/{grid['id']}"
    assert (grid["done"], grid["total"], client.get(f"{path}/export.csv").status_code) == (0, 4, 409)
    assert client.post(f"{path}/fill?seconds=0").json()["done"] == 1
    grid = connect().post(f"{path}/fill").json()
    assert [[cell["value"] for cell in row["cells"]] for row in grid["rows"]] == [[1100, 1250], [140, 210]]
    assert (len(PredictionLog().answers()), client.get(f"reports/{report_id}/answers").json()) == (
        4,
        {"answers": []},
    )
    client.delete(f"answers/{grid['rows'][0]['cells'][0]['answer']}")
    assert (client.get(path).json()["done"], client.post(f"{path}/fill").json()["done"]) == (3, 4)
    assert client.put(path, json={"reports": [report_id], "rows": []}).status_code == 422
    assert client.put("grids/0", json={"reports": [report_id], "rows": ["revenue"]}).status_code == 404


def test_a_deleted_report_is_gone_from_every_replica(client, connect, report_id):
    other, answer = connect(), ask(client, report_id, "What was revenue in 2024?")["id"]
    other.post(f"answers/{answer}/feedback", json={"right": True})
    grid = other.post("grids", json={"reports": [report_id], "rows": ["revenue"]}).json()["id"]
    assert client.delete(f"reports/{report_id}").status_code == 204
    paths = (f"reports/{report_id}", f"reports/{report_id}/excerpts/0", f"answers/{answer}")
    assert [other.get(path).status_code for path in paths] == [404] * 3
    assert (other.get("reports").json(), other.get(f"grids/{grid}").json()["total"]) == ({"reports": []}, 0)
    assert PredictionLog().feedback() == []


def test_pruning_leaves_no_trace_in_the_lists(client, report_id):
    grid = client.post("grids", json={"reports": [report_id], "rows": ["revenue"]}).json()["id"]
    client.post(f"grids/{grid}/fill")
    log, then = PredictionLog(), datetime.now(UTC).replace(tzinfo=None) - timedelta(days=100)
    assert (Library(log).prune(90), client.get(f"grids/{grid}").json()["done"]) == (0, 2)
    with log.engine.begin() as connection:
        for column in (ANSWERS.c.created_at, REPORTS.c.stored_at, GRIDS.c.saved_at):
            connection.execute(column.table.update().values({column: then}))
    assert Library(log).prune(90) == 2
    assert [log.rows(table.select()) for table in (UPLOADS, GRIDS, GRID_CELLS)] == [[], [], []]


def test_the_work_in_a_log_of_format_version_1_is_listed(home, connect):
    database = sqlite3.connect(home / "finreason.db")
    database.executescript((Path(__file__).parents[1] / "released/prediction_log_v1.sql").read_text("utf-8"))
    database.close()
    client = connect()
    (listed,) = client.get("reports").json()["reports"]
    (answer,) = client.get(f"reports/{listed['id']}/answers").json()["answers"]
    assert (listed["name"], listed["answers"], answer["display"]) == ("results.csv", 1, "$1,250 million")
    corrected = answer["feedback"]["corrected"]
    assert (corrected["display"], corrected["evidence"][0]["address"]) == ("-980 million", "C3")
