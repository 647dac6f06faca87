"""Seconds to read each filing, beside the time its format's library takes just to get the text out.

python benchmarks/filings_reading.py [FOLDER]    (default: $FINREASON_DATA/reports)
python benchmarks/filings_reading.py --printed FILE PDF    how many of a file's figures its print gives alike
python benchmarks/filings_reading.py --growth    seconds for a report, and one ten times as long, by format
python benchmarks/filings_reading.py --tags FILE...    how many tagged figures are read on their tags' scale
"""

import io
import json
import math
import os
import re
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

import lxml.html
import openpyxl
import pypdfium2

from finreason.documents import numerals
from finreason.numeric import literal_value
from finreason.readers import html, read_report, read_report_bytes, wording
from finreason.readers.tables import units

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from report_files import html_table, pdf, pdf_rows, workbook

BASELINES: dict[str, Callable[[bytes], object]] = {
    ".html": lambda content: lxml.html.fromstring(content).text_content(),
    ".xlsx": lambda content: openpyxl.load_workbook(io.BytesIO(content)),
    ".pdf": lambda content: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)],
}


def processor_time() -> float:
    """With that of the processes that read PDFs."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(work: Callable[[], object]) -> float:
    """Processor time, with the reader's caches empty."""
    numerals._parse.cache_clear()
    for cached in (units.stated, units.wording, units.section_wording, wording.plain_label, html._style):
        cached.cache_clear()
    started = processor_time()
    work()
    return processor_time() - started


def seconds(work: Callable[[], object]) -> float:
    return min(timed(work) for _ in range(3))


def lengthened(content: bytes, times: int) -> bytes:
    lower = content.lower()
    start, end = lower.index(b">", lower.index(b"<body")) + 1, lower.rindex(b"</body")
    return content[:start] + content[start:end] * times + content[end:]


def plain(value: str) -> str:
    """A worksheet stores 0.5 and prints 0.50."""
    return re.sub(r"\.0*(?=%?$)|(\.\d*?)0+(?=%?$)", r"\1", value)


def table_figures(path: str) -> list[tuple[str, ...]]:
    """Each figure in a table, with its label, header, unit and section."""
    return [
        (
            plain(value),
            row[0],
            excerpt.page.table[0][column],
            excerpt.units[at][column],
            excerpt.page.sections[at],
        )
        for excerpt in read_report(path).excerpts
        for at, row in enumerate(excerpt.page.table)
        for column, value in enumerate(row)
        if at and column and numerals.numeral(value)
    ]


def printed(original: str, copy: str) -> None:
    expected, found = table_figures(original), table_figures(copy)
    print(f"{len(expected):,} figures in the file's tables, {len(found):,} in the PDF's")
    for count, name in (1, "value"), (3, "label and header"), (4, "unit"), (5, "section"):
        alike = Counter(item[:count] for item in expected) & Counter(item[:count] for item in found)
        print(f"{alike.total():>7,} with the same {name}{' too' * (count > 1)}")


def against_tags(paths: list[str]) -> None:
    """The readers never look at a tag to read a cell, so a filing's tags check them."""
    main = re.compile(r"(condensed |consolidated )*(balance sheet|statements? of|income statement)", re.I)
    counts: Counter[tuple[str, bool]] = Counter()
    for excerpt in (excerpt for path in paths for excerpt in read_report(path).excerpts):
        for row, column, tag in excerpt.tags:
            figure = excerpt.figure(0, row, column)
            if tag.value and (value := literal_value(figure.text)):
                alike = math.isclose(abs(value) * 10**figure.unit.power, abs(tag.value), rel_tol=1e-6)
                counts["statements" if main.match(excerpt.title) else "other tables", alike] += 1
    for kind in ("statements", "other tables"):
        print(f"{kind}: {counts[kind, True]:,} of {counts[kind, True] + counts[kind, False]:,}")


def statements(count: int) -> dict[str, bytes]:
    """So many different tables, each with a title and a sentence, in each format."""
    parts = [
        [[f"Segment {at} of the group"], ["(in millions)", "2024", "2023"]]
        + [[f"Line {chr(65 + n)}", f"{at * 37 + n:,}", f"({at + n * 11:,})"] for n in range(20)]
        + [[], [f"Sales of the segment rose by {at}% from a year earlier, on higher prices."], []]
        for at in range(count)
    ]
    rows = [row for part in parts for row in part]
    ruled = [[part[0], [], part[1], ["---"] * 3, *part[2:]] for part in parts]
    texts = {
        "csv": "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows),
        "txt": "".join("".join(cell.ljust(20) for cell in row) + "\n" for row in rows),
        "md": "".join("|".join(row) + "\n" for part in ruled for row in part),
        "html": "".join(f"<h2>{p[0][0]}</h2>{html_table(*p[1:-3])}<p>{p[-2][0]}</p>" for p in parts),
        "json": json.dumps(
            {"pre_text": [], "post_text": [], "table": [row for row in rows if len(row) == 3]}
        ),
    }
    files = {suffix: text.encode() for suffix, text in texts.items()}
    return {**files, "xlsx": workbook(rows), "pdf": pdf(*map(pdf_rows, parts))}


def growth() -> None:
    """The short report is read ten times for each reading of the long one, in turns, and the mean is taken.

    The best of a few runs would favour it: only a short run can fall between two disturbances.
    """
    short, long = statements(30), statements(300)
    print(f"{'format':<8}{'30 tables':>11}{'300':>8}{'ratio':>8}")
    for suffix in short:
        read_short, read_long = (partial(read_report_bytes, f"a.{suffix}", f[suffix]) for f in (short, long))
        read_short()  # for the imports
        once, tenfold = [], []
        while len(tenfold) < 3 or sum(tenfold) < 2:
            once += [timed(read_short) for _ in range(10)]
            tenfold.append(timed(read_long))
        print(f"{suffix:<8}{fmean(once):>11.4f}{fmean(tenfold):>8.4f}{fmean(tenfold) / fmean(once):>8.1f}")


def filings(folder: Path) -> None:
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
    match sys.argv[1:]:
        case ["--printed", original, copy]:
            printed(original, copy)
        case ["--tags", *paths]:
            against_tags(paths)
        case ["--growth"]:
            growth()
        case [folder]:
            filings(Path(folder))
        case _:
            filings(Path(os.environ["FINREASON_DATA"]) / "reports")
