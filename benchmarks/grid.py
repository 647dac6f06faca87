"""How long a grid of 10 measures and 2 years takes over several 10-Ks, and whether its workbook is right.

    python benchmarks/grid.py FILING FILING… [--model FOLDER]

The grid is filled by the command and by the service, each from a cold start. The baseline is one
`finreason ask` for each cell, timed on one cell of each filing. LibreOffice then recalculates the workbook.
"""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import openpyxl

MEASURES = [
    "revenue",
    "operating income",
    "net income",
    "diluted EPS",
    "total assets",
    "capex",
    "operating margin",
    "free cash flow",
    "current ratio",
    "return on equity",
]
FINREASON = [sys.executable, "-m", "finreason"]


@contextmanager
def timed(name, times=1):
    """Processor time is that of the processes that end inside the block."""
    wall, before = time.perf_counter(), os.times()
    yield
    wall, after = time.perf_counter() - wall, os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{name:<48}{wall * times:7.1f} s {processor * times:7.1f} processor s")


def run(*words):
    done = subprocess.run([*FINREASON, *map(str, words), "--json"], check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def through_the_service(filings, model):
    command = [*FINREASON, "serve", "--port", "0", "--model", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[1] for line in server.stderr if (found := re.search(r"at (http\S+)", line)))
            with httpx.Client(base_url=f"{address}/v1", timeout=300, trust_env=False) as client:
                uploads = [client.post("reports", files={"file": (f.name, f.read_bytes())}) for f in filings]
                body = {"reports": [upload.json()["id"] for upload in uploads], "rows": MEASURES}
                grid = client.post("grids", json=body).json()
                while grid["done"] < grid["total"]:  # as the page does
                    grid = client.post(f"grids/{grid['id']}/fill?seconds=1").json()
                return grid
        finally:
            server.terminate()


def recalculated(workbook):
    openpyxl.load_workbook(workbook).save(workbook)  # which drops the stored results
    folder = workbook.parent
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    subprocess.run(
        [*command, "--convert-to", "xlsx", "--outdir", folder / "out", workbook],
        check=True,
        capture_output=True,
    )
    sheet = openpyxl.load_workbook(folder / "out" / workbook.name, data_only=True)["Grid"]
    return [value for row in sheet.iter_rows(min_row=2, values_only=True) for value in row[2:-1]]


def values(grid):
    return [cell["value"] for row in grid["rows"] for cell in row["cells"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filings", nargs="+", type=Path)
    parser.add_argument("--model", default="packaged")
    args = parser.parse_args()
    for name in ("FINREASON_TOKEN", "FINREASON_DATABASE_URL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as home:
        os.environ["FINREASON_HOME"] = home
        workbook, options = Path(home, "grid.xlsx"), ["--model", args.model, "--no-log"]
        with timed("finreason grid, with reading and the export"):
            grid = run(
                "grid", *args.filings, *(f"--row={name}" for name in MEASURES), "--out", workbook, *options
            )
        with timed("the service, with its start and the uploads"):
            served = through_the_service(args.filings, args.model)
        cells = values(grid)
        with timed("one `ask` for each cell, scaled up", len(cells) / len(args.filings)):
            for filing, column in zip(args.filings, grid["columns"][::2], strict=True):
                run("ask", filing, f"What was revenue in {column['period']}?", *options)
        pairs = [(a, b) for a, b in zip(cells, recalculated(workbook), strict=True) if a is not None]
    same = sum(a == b or (isinstance(b, int | float) and math.isclose(a, b, abs_tol=5e-6)) for a, b in pairs)
    print(f"{len(pairs)} of {len(cells)} cells answered; LibreOffice gives the same value for {same}.")
    print(f"The service gives the same grid: {values(served) == cells}.")


if __name__ == "__main__":
    main()
