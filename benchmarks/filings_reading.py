"""Seconds to read each filing, beside the time its format's library takes just to get the text out.

python benchmarks/filings_reading.py [FOLDER]    (default: $FINREASON_DATA/reports)
"""

import io
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import lxml.html
import openpyxl
import pypdfium2

from finreason.data.readers import figures, read_report_bytes, units

BASELINES: dict[str, Callable[[bytes], object]] = {
    ".html": lambda content: lxml.html.fromstring(content).text_content(),
    ".xlsx": lambda content: openpyxl.load_workbook(io.BytesIO(content)),
    ".pdf": lambda content: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)],
}


def seconds(work: Callable[[], object]) -> float:
    """Processor time, the best of three, each with the reader's caches empty."""
    times = []
    for _ in range(3):
        figures._parse.cache_clear()
        units.stated.cache_clear()
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def lengthened(content: bytes, times: int) -> bytes:
    start, end = content.index(b">", content.index(b"<body")) + 1, content.rindex(b"</body>")
    return content[:start] + content[start:end] * times + content[end:]


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(os.environ["FINREASON_DATA"]) / "reports"
    files = {path.name: path.read_bytes() for path in sorted(folder.iterdir()) if path.suffix in BASELINES}
    if html := next((name for name in files if name.endswith(".html")), None):
        files[f"ten times {html}"] = lengthened(files[html], 10)
    print(f"{'file':<34}{'MB':>6}{'tables':>8}{'passages':>10}{'reading':>9}{'text only':>11}")
    for name, content in files.items():
        excerpts = read_report_bytes(name, content).excerpts
        tables = sum(bool(excerpt.page.table) for excerpt in excerpts)
        ours = seconds(partial(read_report_bytes, name, content))
        baseline = seconds(partial(BASELINES[Path(name).suffix], content))
        counts = f"{len(content) / 1e6:>6.1f}{tables:>8}{len(excerpts) - tables:>10}"
        print(f"{name:<34}{counts}{ours:>9.2f}{baseline:>11.2f}")


if __name__ == "__main__":
    main()
