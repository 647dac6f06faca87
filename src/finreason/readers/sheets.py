"""What CSV files and worksheets have in common: tables side by side, and labels that are not on the left."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

from finreason.documents.numerals import is_amount, is_nothing, numeral
from finreason.readers.blocks import Cell, Grid, Row
from finreason.readers.wording import names_period

_SIDE_BY_SIDE = 12
_KEY = re.compile(r"(\w+ )?(date|year|quarter|month|week|day|period|account|code|id|no\.?|store)", re.I)


def sheet_grids(rows: list[Row], place: str) -> list[Grid]:
    amounts: Counter[float] = Counter()
    words: Counter[float] = Counter()
    for row in rows:
        if any(is_amount(cell.text) for cell in row):
            for cell in row:
                if is_amount(cell.text):
                    amounts[cell.left] += 1
                elif _could_label(cell.text):
                    words[cell.left] += 1
    if amounts and not words and (named := _name_keys(rows)):
        return [Grid(named, place)]
    used = {cell.left for row in rows for cell in row}
    labels = sorted(left for left in words if words[left] > amounts[left])
    if (
        labels
        and amounts
        and min(used) in amounts
        and min(used) < labels[0]
        and _all_amounts(rows, min(used))
    ):
        # The labels move to the front. Each cell keeps the name of its true place.
        front = min(used) - 1
        rows = [
            [replace(c, left=front, right=front + 1) if c.left == labels[0] else c for c in row]
            for row in rows
        ]
        rows = [_title_first(sorted(row, key=lambda cell: cell.left), front) for row in rows]
        return [Grid(rows, place)]
    # A column of labels with an empty column before it and figures on both sides starts another table.
    starts = [
        left for left in labels if left - 1 not in used and amounts and min(amounts) < left < max(amounts)
    ]
    starts = starts[:_SIDE_BY_SIDE]
    bounds = zip([0.0, *starts], [*starts, float("inf")], strict=True)
    return [
        Grid([[c for c in row if start <= c.left < stop] for row in rows], place) for start, stop in bounds
    ]


def _could_label(text: str) -> bool:
    return (
        not is_amount(text) and not is_nothing(text) and (names_period(text) or any(map(str.isalpha, text)))
    )


def _name_keys(rows: list[Row]) -> list[Row] | None:
    """Where rows are keyed by number alone, "7" under "Month" becomes "Month 7", and a serial date a date."""
    first = next(index for index, row in enumerate(rows) if any(is_amount(cell.text) for cell in row))
    header = next((row for row in reversed(rows[:first]) if row), [])
    if len(header) < 2 or not _KEY.fullmatch(header[0].text):
        return None

    def named(cell: Cell) -> Cell:
        if cell.left != header[0].left or not re.fullmatch("[0-9]{1,8}", cell.text):
            return cell
        if "date" in header[0].text.lower() and 20_000 < int(cell.text) < 70_000:
            return replace(cell, text=str(date(1899, 12, 30) + timedelta(int(cell.text))))
        return replace(cell, text=f"{header[0].text} {cell.text}")

    return rows[:first] + [list(map(named, row)) for row in rows[first:]]


def _all_amounts(rows: list[Row], left: float) -> bool:
    cells = [row[0] for row in rows if len(row) > 1 and row[0].left == left]
    return 2 * sum(is_amount(cell.text) for cell in cells) >= len(cells)


def _title_first(row: Row, front: float) -> Row:
    alone = len(row) == 1 and row[0].left == front + 1 and not numeral(row[0].text)
    return [replace(row[0], left=front)] if alone else row
