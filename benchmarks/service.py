"""The latency of `finreason serve` on a one-page report, beside the same questions asked in process.

    python benchmarks/service.py [--model FOLDER]

The service runs on a free loopback port, with a log of its own in a temporary folder.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from finreason.answering.answerer import Answerer
from finreason.ops.registry import resolve_model
from finreason.readers import read_report

REPORT = Path(__file__).parent.parent / "docs" / "example.csv"
LINES = ["total revenue", "cost of sales", "research and development", "operating income", "net income"]
FORMS = [
    "What was {} in 2023?",
    "What was the change in {} from 2023 to 2024?",
    "By what percentage did {} grow in 2024?",
]
QUESTIONS = [form.format(line) for line in LINES for form in FORMS] * 20


def measure(name: str, ask: Callable[[str], object], clients: int) -> None:
    def timed(question: str) -> float:
        started = time.perf_counter()
        ask(question)
        return 1000 * (time.perf_counter() - started)

    ask(QUESTIONS[0])
    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        cuts = statistics.quantiles(pool.map(timed, QUESTIONS), n=20)
    rate = len(QUESTIONS) / (time.perf_counter() - started)
    print(f"{name:<24}p50 {cuts[9]:6.1f} ms   p95 {cuts[18]:6.1f} ms   {rate:5.1f} a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    folder = resolve_model(parser.parse_args().model).folder
    answerer, report = Answerer.load(folder), read_report(REPORT)
    measure("in process", lambda question: answerer.ask(report, [question]), 1)

    command = [sys.executable, "-m", "finreason", "serve", "--port", "0", "--model", str(folder)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("FINREASON_")}
    with tempfile.TemporaryDirectory() as home:
        server = subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env={**environment, "FINREASON_HOME": home}
        )
        try:
            address = next(
                found[1] for line in server.stderr or () if (found := re.search(r"at (http\S+)", line))
            )
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                report_id = client.post(
                    "/v1/reports", files={"file": (REPORT.name, REPORT.read_bytes())}
                ).json()["id"]

                def ask(question: str) -> None:
                    client.post(
                        "/v1/ask", json={"report": report_id, "question": question}
                    ).raise_for_status()

                measure("service, 1 client", ask, 1)
                measure("service, 16 clients", ask, 16)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
