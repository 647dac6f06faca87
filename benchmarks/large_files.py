"""Processor seconds for a sheet of 19,000 rows, and for refusing a file just past each limit.

python benchmarks/large_files.py [SRC]    SRC is the `src` folder of another version, to time beside this one
python benchmarks/large_files.py --refusals
"""

import gzip
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

from finreason.readers import limits

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from report_files import html_table, pdf, workbook  # noqa: E402

READ = "import sys, finreason; finreason.read_report(sys.argv[1])"
ASK = "import sys; from finreason.cli import main; sys.exit(main(['ask', *sys.argv[1:]]))"
QUESTION = "What were Account 18500 fees in 2020?"


def run(source: Path, code: str, *arguments: object) -> tuple[float, str]:
    """The seconds, from the start of the process, and what it printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": str(source)},
        capture_output=True,
        text=True,
    )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, (done.stdout + done.stderr).strip()


def sheet(count: int) -> list[list[str]]:
    chance = random.Random(0)
    body = ([f"Account {n} fees", *(str(chance.randrange(900_000)) for _ in range(12))] for n in range(count))
    return [["Account", *map(str, range(2013, 2025))], *body]


def lines(rows: list[list[str]], separator: str) -> bytes:
    return "".join(separator.join(row) + "\n" for row in rows).encode()


def book(rows: list[list[str]]) -> bytes:
    return workbook([[int(cell) if cell.isdigit() else cell for cell in row] for row in rows])


def long_sheet(folder: Path, sources: list[Path]) -> None:
    rows = sheet(19_000)
    print(f"The right answer is {int(rows[18_501][8]):,}.\n{'':<6}{'reading':>9}{'ask':>7}")
    for suffix, content in ("csv", lines(rows, ",")), ("xlsx", book(rows)):
        (path := folder / f"sheet.{suffix}").write_bytes(content)
        for source in sources:
            reading, (asking, answer) = run(source, READ, path)[0], run(source, ASK, path, QUESTION)
            print(
                f"{suffix:<6}{reading:>9.1f}{asking:>7.1f}  {source}: {answer.splitlines()[1].strip()[:40]}",
                flush=True,
            )


def padded_book() -> bytes:
    stream = BytesIO(workbook([["Sales", 5]]))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * limits.UNPACKED_BYTES)
    return stream.getvalue()


def refusals(folder: Path) -> None:
    rows = sheet(limits.CELLS // 13 + 1)
    prose = "Sales rose by 5% in the year. " * 10 + "\n"
    wide = ["Sales", *["5"] * 400]
    sparse = [*(row[:4] for row in sheet(60_000)), wide]
    files: dict[str, Callable[[], bytes | str]] = {
        "bytes.csv": lambda: b"5" * (limits.FILE_BYTES + 1),
        "unpacked.csv.gz": lambda: gzip.compress(b"5" * (limits.FILE_BYTES + 1)),
        "unpacked.xlsx": padded_book,
        "cells.csv": lambda: lines(rows, ","),
        "cells.txt": lambda: lines(rows, "   "),
        "cells.md": lambda: lines([rows[0], ["-"] * 13, *rows[1:]], "|"),
        "cells.html": lambda: html_table(*rows),
        "cells.xlsx": lambda: book(rows),
        "cells.json": lambda: json.dumps({"table": rows}),
        "empty-cells.csv": lambda: lines(sparse, ","),
        "empty-cells.html": lambda: html_table(*sparse),
        "empty-cells.xlsx": lambda: book(sparse),
        "columns.csv": lambda: lines([*rows[:19_000], wide * 2], ","),
        "columns.txt": lambda: lines([*rows[:19_000], wide * 2], "   "),
        "columns.html": lambda: html_table(*rows[:19_000], wide * 2),
        "columns.xlsx": lambda: book([*rows[:19_000], wide * 2]),
        "lines.txt": lambda: "5\n" * (limits.LINES + 1),
        "characters.txt": lambda: prose * 34_000,
        "characters.html": lambda: f"<p>{prose}</p>" * 34_000,
        "characters.xlsx": lambda: workbook([[f"{n} {prose}"] for n in range(34_000)]),
        "elements.html": lambda: "<p>5" * (limits.ELEMENTS + 1),
        "pages.pdf": lambda: pdf(*[[]] * (limits.PDF_PAGES + 1)),
    }
    for name, make in files.items():
        content = make()
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        seconds, message = run(ROOT / "src", ASK, folder / name, QUESTION)
        print(
            f"{name:<18}{seconds:>5.1f}  {message.rpartition(f'{name}: ')[2].partition(';')[0][:70]}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:] == ["--refusals"]:
            refusals(Path(scratch))
        else:
            long_sheet(Path(scratch), [ROOT / "src", *map(Path, sys.argv[1:])])
