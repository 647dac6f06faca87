"""finreason bench"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from finreason.answering.parallel import predict_on_all_cores
from finreason.cli.output import Outcome
from finreason.config import cores
from finreason.datasets.benchmarks import read_dataset
from finreason.datasets.fetch import data_folder
from finreason.errors import InputError
from finreason.evaluation import results_of
from finreason.evaluation.baseline import baseline_seconds
from finreason.ops import project, registry

_REPEATS = 5
_REPORT = "Item,2024,2023\nRevenue,1250,1100\nCosts,900,850\n"
# A child's peak memory starts at its parent's, so a small process stands between.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss; "
    "print(peak / (1e6 if sys.platform == 'darwin' else 1e3))"
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, nargs="?", metavar="DATASET", help="default: FinQA dev")
    parser.add_argument("--model", help="a bundle's folder, a version or an alias")
    parser.add_argument(
        "--baseline-questions",
        type=int,
        default=20,
        metavar="N",
        help="each takes seconds; 0 for none (default: 20)",
    )


def _median_seconds(*command: str) -> float:
    times = []
    for _ in range(_REPEATS):
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def _commands(bundle: Path) -> dict[str, float]:
    finreason = (sys.executable, "-m", "finreason")
    with tempfile.TemporaryDirectory() as scratch:
        (report := Path(scratch, "report.csv")).write_text(_REPORT)
        ask = (
            *finreason,
            "ask",
            str(report),
            "How much did revenue grow?",
            "--no-log",
            "--model",
            str(bundle),
        )
        peak = subprocess.run([sys.executable, "-c", _PEAK, *ask], check=True, capture_output=True)
        return {
            "python_seconds": _median_seconds(sys.executable, "-c", ""),
            "help_seconds": _median_seconds(*finreason, "--help"),
            "ask_seconds": _median_seconds(*ask),
            "ask_peak_mb": float(peak.stdout),
        }


def run(args: argparse.Namespace) -> Outcome:
    dataset = (
        args.dataset or (data_folder() or project.root() / project.RAW_MANIFEST.parent) / "finqa/dev.json"
    )
    if args.baseline_questions < 0:
        raise InputError("--baseline-questions cannot be negative")
    if not args.dataset and not dataset.exists():
        raise InputError("name a data set, or set FINREASON_DATA, or run ./run first")
    records, model = read_dataset(dataset), registry.resolve_model(args.model)
    started = time.perf_counter()
    answers = predict_on_all_cores(model.folder, records)
    count = sum(map(len, answers))
    rate, results = count / (time.perf_counter() - started), results_of(records, answers)
    accuracy = sum(result.right for result in results) / len(results) if results else None
    times = _commands(model.folder)
    data = {
        "model": model.version,
        "questions": count,
        "cores": cores(),
        "per_second": rate,
        "accuracy": accuracy,
    }
    lines = [
        f"{count:,} questions of {dataset} on {cores()} cores",
        f"model {model.version}: {rate:.0f} a second, loading included"
        + ("" if accuracy is None else f"; {accuracy:.1%} right"),
    ]
    if size := min(args.baseline_questions, len(records)):
        drawn = [records[len(records) * (2 * n + 1) // (2 * size)] for n in range(size)]
        slow = data["baseline_per_second"] = size / baseline_seconds(drawn)
        lines.append(f"RoBERTa-large on every fact, timed on {size} of them: {slow:.3f} a second")
        lines.append(f"finreason is {rate / slow:,.0f} times as fast")
    lines.append(
        f"--help: {times['help_seconds']:.2f} s, of which Python's start is {times['python_seconds']:.2f} s"
    )
    lines.append(f"ask on a small CSV: {times['ask_seconds']:.2f} s and {times['ask_peak_mb']:.0f} MB")
    return Outcome(data | times, "\n".join(lines))
