import hashlib
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from finreason.answering.answerer import Answerer
from finreason.cli import main
from finreason.ops import registry
from finreason.ops.log.prediction_log import PredictionLog
from finreason.readers import read_report_bytes
from finreason.serving.app import create_app
from finreason.serving.champion import Follower, tried_answerer
from finreason.serving.service import Service
from finreason.serving.settings import Settings

QUESTION = "What was the change in revenue from 2023 to 2024?"
TOKEN = "a-token-of-some-length"


@pytest.fixture
def connect(bundle):
    def connect(**settings):
        service = Service(Follower(tried_answerer, str(bundle)), PredictionLog(), Settings(**settings))
        return TestClient(create_app(service), base_url="http://127.0.0.1:8000")

    return connect


@pytest.fixture
def client(connect):
    with connect() as client:
        yield client


def upload(client, content, name="results.csv"):
    return client.post("/v1/reports", files={"file": (name, content)})


@pytest.fixture
def report_id(client, report):
    return upload(client, report).json()["id"]


def ask(client, report_id, question=QUESTION, **more):
    return client.post("/v1/ask", json={"report": report_id, "question": question, **more})


def test_an_answer_is_the_models_and_is_logged_before_it_is_sent(client, report_id, report, bundle):
    answer = ask(client, report_id).json()
    (direct,) = Answerer.load(bundle).ask(read_report_bytes("results.csv", report.encode()), [QUESTION])
    assert direct.program and (answer["program"], answer["answer"]) == (direct.program, direct.answer)
    logged = PredictionLog().get(answer["id"])
    assert (logged.answer, logged.model_version) == (direct, str(bundle))
    assert logged.report_sha256 == answer["report_sha256"] == hashlib.sha256(report.encode()).hexdigest()
    assert client.get(f"/v1/answers/{answer['id']}").json() == answer


def test_evidence_points_into_an_excerpt(client, report_id):
    item = ask(client, report_id).json()["evidence"][0]
    excerpt = client.get(f"/v1/reports/{report_id}/excerpts/{item['excerpt']}").json()
    assert excerpt["places"][item["row"]][item["column"] or 0] == item["place"]
    assert (excerpt["table"][1][1], excerpt["shown"][1][1]) == ("1250", "$1,250")
    assert client.get(f"/v1/reports/{report_id}/excerpts/-1").status_code == 404


def test_a_follow_up_is_the_next_turn_of_its_conversation(client, report_id):
    questions = ["What was revenue in 2024?", "And in 2023?", "What is the difference?"]
    whole = client.post("/v1/converse", json={"report": report_id, "questions": questions}).json()["answers"]
    last = ask(client, report_id, questions[2], after=whole[1]["id"]).json()
    assert (last["program"], last["confidence"]) == (whole[2]["program"], whole[2]["confidence"])
    assert PredictionLog().get(last["id"]).history == tuple(questions[:2])
    other = upload(client, "Item,2024\nRevenue,5\n").json()["id"]
    assert "another report" in ask(client, other, after=last["id"]).json()["error"]


def test_a_batch_is_answered_in_order_or_not_at_all(client, report_id):
    items = [{"report": report_id, "questions": [f"What was revenue in {year}?"]} for year in (2024, 2023)]
    assert client.post("/v1/batch", json={"items": [*items, {**items[0], "report": "0"}]}).status_code == 404
    assert PredictionLog().answers() == []
    results = client.post("/v1/batch", json={"items": items}).json()["items"]
    assert [item["answers"][0]["question"] for item in results] == [item["questions"][0] for item in items]


def test_a_report_outlives_the_process_that_read_it(report_id, report, connect):
    assert ask(connect(), report_id).status_code == 200
    assert upload(connect(), report).json()["id"] == report_id


def test_feedback_is_checked_and_stored(client, report_id):
    path = f"/v1/answers/{ask(client, report_id).json()['id']}/feedback"
    assert client.post(path, json={"right": False, "correction": "subtract(7777, 1100)"}).status_code == 422
    assert (
        client.post(path, json={"right": False, "correction": "=B3-C3"}).json()["program"]
        == "subtract(1250, 1100)"
    )
    assert [item.program for item in PredictionLog().feedback()] == ["subtract(1250, 1100)"]
    assert client.post("/v1/answers/0/feedback", json={"right": True}).status_code == 404


def test_bad_input_gets_a_message(client, report_id):
    for response, status, message in [
        (upload(client, b"", "C:\\Users\\empty.csv"), 422, "empty.csv: the file is empty"),
        (ask(client, report_id, "  "), 422, "question is empty"),
        (ask(client, report_id, "a" * 1001), 422, "question is longer than 1,000 characters"),
        (ask(client, report_id, model="3"), 422, "model is not a field"),
        (ask(client, "' OR 1=1 --"), 404, "no report has the id"),
        (
            client.post("/v1/ask", content="{", headers={"Content-Type": "application/json"}),
            422,
            "the request is not valid JSON",
        ),
        (client.get("/nowhere"), 404, "Not Found"),
    ]:
        assert (response.status_code, response.json()["error"][: len(message)]) == (status, message)


def test_too_much_gets_413_whether_or_not_its_length_is_declared(connect, report):
    client = connect(max_upload_bytes=1000)
    assert upload(client, report.ljust(1000)).status_code == 200
    assert upload(client, report.ljust(1001)).status_code == 413
    assert upload(client, report.ljust(50_000)).status_code == 413
    assert client.post("/v1/ask", content=iter([b" " * 600_000] * 2)).status_code == 413


def test_too_many_at_once_get_429_while_health_still_answers(connect, report, monkeypatch):
    entered, release = threading.Event(), threading.Event()
    with connect(max_requests=1) as client, ThreadPoolExecutor() as pool:
        report_id = upload(client, report).json()["id"]
        answerer = client.app.state.service.follower.served.model
        real = answerer.ask
        monkeypatch.setattr(
            answerer, "ask", lambda *args: entered.set() or (release.wait(60) and real(*args))
        )
        first = pool.submit(ask, client, report_id)
        assert entered.wait(60)
        refused, health = ask(client, report_id), client.get("/health")
        release.set()
        assert (refused.status_code, refused.headers["Retry-After"], health.status_code) == (429, "1", 200)
        assert first.result().status_code == ask(client, report_id).status_code == 200


def test_no_answer_is_given_that_the_log_did_not_take(client, report_id):
    with PredictionLog().engine.begin() as connection:
        connection.exec_driver_sql("ALTER TABLE answers RENAME TO away")
    assert ask(client, report_id).status_code == 503


def test_it_goes_on_serving_while_the_registry_is_down(client, report_id, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "no-such-store://registry")
    client.app.state.service.follower.refresh()
    assert (client.get("/health").json()["status"], ask(client, report_id).status_code) == ("stale", 200)
    assert "finreason_model_stale 1.0" in client.get("/metrics").text


def test_a_champion_that_failed_waits_for_its_retry_and_is_stale_whenever_it_is_wanted(tmp_path, monkeypatch):
    good, bad, loads = str(tmp_path), str(tmp_path.parent), []

    def tried(folder):
        loads.append(str(folder))
        if str(folder) == bad:
            raise ValueError("damaged")

    follower, stale = Follower(tried, good), []
    for champion in (bad, bad, good, bad):
        monkeypatch.setattr(registry, "champion_version", lambda family, champion=champion: champion)
        follower.refresh()
        stale.append(bool(follower.problem))
    assert (stale, loads, follower.served.version) == ([True, True, False, True], [good, bad, bad], good)


def test_the_token_guards_everything_but_the_page_and_health(connect, report):
    client = connect(token=TOKEN)
    assert [client.get(path).status_code for path in ("/", "/health", "/metrics", "/openapi.json")] == [
        200,
        200,
        401,
        401,
    ]
    for header, status in (
        ("", 401),
        (f"Bearer {TOKEN}x", 401),
        (f"Basic {TOKEN}", 401),
        (f"Bearer {TOKEN}", 200),
    ):
        client.headers["Authorization"] = header
        assert upload(client, report).status_code == status


def test_with_no_token_other_sites_cannot_use_the_browser_to_get_in(client):
    assert client.get("/health", headers={"Host": "reports.example"}).status_code == 403
    assert client.get("/health", headers={"Origin": "http://reports.example"}).status_code == 403
    assert (
        client.get("/health", headers={"Host": "[::1]:8000", "Origin": "http://[::1]:8000"}).status_code
        == 200
    )


def test_metrics_and_openapi(client, report_id, bundle):
    ask(client, report_id)
    lines = client.get("/metrics").text.splitlines()
    assert 'finreason_requests_total{route="/v1/ask",status="200"} 1.0' in lines
    assert f'finreason_answers_total{{outcome="answered",version="{bundle}"}} 1.0' in lines
    assert {"200", "413", "429"} <= set(
        client.get("/openapi.json").json()["paths"]["/v1/batch"]["post"]["responses"]
    )


@pytest.mark.parametrize(
    ("flags", "token", "message"),
    [
        (["--host", "0.0.0.0"], "", "set FINREASON_TOKEN"),
        ([], "short", "at least 16"),
        (["--max-requests", "0"], "", "--max-requests must be from 1"),
    ],
)
def test_unsafe_settings_are_refused_before_listening(flags, token, message, monkeypatch, capsys):
    monkeypatch.setenv("FINREASON_TOKEN", token)
    monkeypatch.delattr(socket, "create_server")
    assert main(["serve", *flags]) == 2
    assert message in capsys.readouterr().err


def test_a_port_in_use_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 2
    assert "cannot listen on 127.0.0.1, port" in capsys.readouterr().err
