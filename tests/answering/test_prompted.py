"""A prompted language model as challenger. FINREASON_TEST_LLM names a real one to serve on loopback."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from project_copy import ROOT, eventually, free_port

import finreason
from finreason.cli import main
from finreason.datasets.records import STAGES, save_records
from finreason.datasets.sample import sample_records
from finreason.evaluation import evaluate
from finreason.files import read_json, write_json
from finreason.models.llm import Caller, Endpoint, Prompt
from finreason.ops import project, registry
from finreason.ops.promotion import moves
from finreason.ops.registry.registration import Evidence, register

pytestmark = pytest.mark.slow

SPLITS = {
    name: [replace(record, stage=STAGES[i % 3]) for i, record in enumerate(sample_records(name, 4))]
    for name in ("train", "holdout", "dev")
}
SMALL = ["--facts", "3", "--demonstrations", "1", "--attempts", "2", "--holdout", "3", "--questions", "12"]
QUESTION = "What was the change in net income from 2023 to 2024?"


@pytest.fixture
def command(tiny_bundle, tmp_path, monkeypatch, capsys):
    """Runs in a project with prepared data, whose champion is the tiny model."""
    monkeypatch.setenv("FINREASON_PROJECT", str(tmp_path))
    monkeypatch.setenv("DSPY_CACHEDIR", str(tmp_path / "dspy"))
    write_json(tmp_path / project.RAW_MANIFEST, {"sample": True})
    for name, records in SPLITS.items():
        save_records(tmp_path / project.PREPARED / f"{name}.jsonl", records)
    results = evaluate(finreason.load_model(tiny_bundle), SPLITS["dev"])
    moves.move(
        "force", register(tiny_bundle, Evidence(SPLITS["train"], SPLITS["dev"], results)).number, None, ""
    )

    def run(*words):
        status = main([*words, "--json"])
        return status, json.loads(capsys.readouterr().out)

    return run


@contextmanager
def scripted_model(calls, finish_reason="stop"):
    """It knows the training programs, and follows the form of reply only once it has a demonstration."""
    known = {turn.question: turn.program for record in SPLITS["train"] for turn in record.turns}
    known[QUESTION] = "subtract(990, 724)"

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            messages = request["messages"]
            calls.append((self.headers["Authorization"], request))
            asked = re.search(r"(.*)\n\nRespond", messages[-1]["content"])[1]
            text = f"[[ ## program ## ]]\n{known.get(asked, 'add(1, 1)')}" if len(messages) > 2 else "Hello."
            choice = {
                "index": 0,
                "finish_reason": finish_reason,
                "message": {"role": "assistant", "content": text},
            }
            body = json.dumps({"id": "1", "model": "scripted", "choices": [choice]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def test_it_is_optimised_by_stage_registered_gated_and_asked_like_any_other(command, monkeypatch, home):
    monkeypatch.setenv("FINREASON_LLM_KEY", "a-secret-key")
    calls = []
    with scripted_model(calls) as url:
        assert command("challenge", url, "scripted", *SMALL)[1]["version"] == "2"
        assert sorted({len(request["messages"]) for _, request in calls}) == [2, 4, 6, 8]
        assert {key for key, _ in calls} == {"Bearer a-secret-key"}
        manifest = registry.resolve_model("2").folder / "manifest.json"
        assert len(read_json(manifest)["prompt"]["demonstrations"]) == 3
        assert not any(b"a-secret-key" in path.read_bytes() for path in home.rglob("*") if path.is_file())

        status, outcome = command("models", "promote", "2")
        assert (status, outcome["champion"]) == (1, "1")
        assert "No gain was shown" in outcome["verdict"]["summary"]
        ask = ("ask", str(ROOT / "docs/example.csv"), QUESTION, "--model", "2")
        (answer,) = command(*ask)[1]["answers"]
        assert (answer["answer"], answer["steps"]) == (266, ["990 − 724 = 266"])
    status, outcome = command(*ask)
    assert status == 2 and outcome["error"].startswith(f"{url}: the language model cannot be asked")


def written(name, finish_reason="stop", **settings):
    """What the caller makes of one reply, and the request that it sent."""
    calls, inputs = [], {"facts": "", "question": QUESTION}
    with scripted_model(calls, finish_reason) as url:
        prompt = Prompt(demonstrations=({**inputs, "program": "1"},))
        return Caller(Endpoint(url, name, **settings)).write(prompt, inputs), calls[0][1]


@pytest.mark.parametrize(("name", "asked", "sent"), [("gpt-5-mini", 200, 16_000), ("o3", 20_000, 20_000)])
def test_a_reasoning_model_gets_room_to_think_and_no_temperature(name, asked, sent):
    program, request = written(name, max_tokens=asked)
    assert (program, request["max_completion_tokens"]) == ("subtract(990, 724)", sent)
    assert not {"temperature", "max_tokens"} & request.keys()


def test_a_reply_that_was_cut_off_is_not_run_though_it_parses():
    assert (written("scripted")[0], written("scripted", "length")[0]) == ("subtract(990, 724)", "")
    assert written("scripted")[1]["temperature"] == 0


@pytest.mark.skipif(not os.environ.get("FINREASON_TEST_LLM"), reason="FINREASON_TEST_LLM is unset")
def test_a_real_small_model_goes_through_the_gate(command):
    name, port = os.environ["FINREASON_TEST_LLM"], free_port()
    serve = [Path(sys.executable).with_name("transformers"), "serve", name, "--dtype", "float32"]

    def is_up():
        assert server.poll() is None
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen([*serve, "--host", "127.0.0.1", "--port", str(port)]) as server:
        try:
            eventually(is_up, "the language model")
            assert (
                command("challenge", f"http://127.0.0.1:{port}/v1", name, *SMALL, "--max-tokens", "40")[0]
                == 0
            )
            verdict = command("models", "compare", "2")[1]
        finally:
            server.kill()
    assert verdict["comparisons"][0]["questions"] >= 12
    print(verdict["summary"], verdict["comparisons"][0])
