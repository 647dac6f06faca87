"""How much a report may hold. Each limit is checked before the work that it bounds."""

from collections.abc import Iterable
from itertools import groupby

from finreason.errors import InputError

FILE_BYTES = 50_000_000
UNPACKED_BYTES = 100_000_000
ARCHIVE_PARTS = 10_000
CELLS = 250_000
SPREAD = 1_000_000  # cells with the empty ones between them
TEXT_CHARACTERS = 10_000_000
ELEMENTS = 1_000_000
NESTED_TABLES = 20  # that each have figures of their own
STYLE_CHARACTERS = 2_000_000
LINES = 250_000
PDF_PAGES = 1_000
PDF_MEMORY_BYTES = 1_000_000_000
PDF_SECONDS, PDF_SECONDS_PER_MB, PDF_SECONDS_AT_MOST = 5, 20, 120  # of processor time
COLUMNS = 500
MARKDOWN_CHARACTERS = 2_000_000
MARKDOWN_DEPTH = 40  # a list takes two levels


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"more than {limit:,} {what}; ask about a smaller part of the report")


def check_shape(widths: Iterable[int], where: str) -> None:
    """From the number of cells in each row that hold something. A blank row ends a table."""
    cells = spread = 0
    for _, rows in groupby(widths, bool):
        run = list(rows)
        check(max(run), COLUMNS, f"columns in {where}")
        cells, spread = cells + sum(run), spread + len(run) * max(run)
    check(cells, CELLS, "cells")
    check(spread, SPREAD, "cells, counting empty ones")


def check_text(text: str) -> None:
    check(len(text), TEXT_CHARACTERS, "characters")
    check(max(text.count("\n"), text.count("\r")), LINES, "lines")


def check_markup(html: str) -> None:
    check(html.count("<") - html.count("</"), ELEMENTS, "HTML elements")
