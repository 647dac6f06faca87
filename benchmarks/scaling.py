"""Ten times the data beside the data itself: validation, curriculum, `predict`, and a long report.

    FINREASON_DATA=… python benchmarks/scaling.py [--share 0.1]

The larger set is ten copies of the smaller, each with other page names and a sentence of its own, so
that nothing is shared between them. Times are CPU seconds, without the imports.
"""

import argparse
import contextlib
import io
import os
import tempfile
import time
from pathlib import Path

from filings_reading import lengthened

from finreason.answering import load
from finreason.datasets.benchmarks import read_dataset
from finreason.datasets.fetch import FILES, data_folder
from finreason.files import read_json, write_json
from finreason.models.bundle import PACKAGED
from finreason.pipeline.data import curriculum, fetch, validate
from finreason.readers import read_report_bytes


def copies(entries, times):
    return [
        {**entry, "id": f"{n}{entry['id']}", "filename": f"{n}{entry.get('filename', entry['id'])}"}
        | {"post_text": [*entry["post_text"], f"copy {'x' * (n + 1)} ."]}
        for n in range(times)
        for entry in entries
    ]


def timed(work, *arguments):
    started = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        work(*arguments)
    return time.process_time() - started


def measure(source, share, times):
    answerer, seconds = load(PACKAGED), {}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for file in FILES:
            entries = read_json(source / file)
            write_json(Path("source", file), copies(entries[: max(int(len(entries) * share), 40)], times))
        os.environ["FINREASON_DATA"] = str(Path("source").absolute())
        timed(fetch.run, {})
        seconds["validation"] = timed(validate.run, {})
        seconds["curriculum"] = timed(curriculum.run, {})
        seconds["predict, FinQA dev"] = timed(
            lambda: answerer.predict(read_dataset(Path("source", FILES[1])))
        )
    return seconds


def ask_long_report(source, times):
    text = min((source / "reports").glob("*.htm*"), key=lambda path: path.stat().st_size).read_bytes()
    content, answerer = lengthened(text, times), load(PACKAGED)
    return timed(lambda: answerer.ask(read_report_bytes("long.html", content), "How much did revenue grow?"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1.0, help="of each benchmark file, in the smaller set")
    args, source = parser.parse_args(), data_folder()
    if not source:
        parser.error("set FINREASON_DATA")
    source = source.absolute()
    measure(source, 0, 1)  # for the imports
    small, large = (measure(source, args.share, times) for times in (1, 10))
    small["a filing, read and asked"], large["a filing, read and asked"] = (
        ask_long_report(source, n) for n in (1, 10)
    )
    for name in small:
        print(f"{name:<26}{small[name]:7.1f} s {large[name]:7.1f} s {large[name] / small[name]:5.1f} times")


if __name__ == "__main__":
    main()
