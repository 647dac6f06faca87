"""What CSV files and worksheets have in common: tables side by side, and labels that are not on the left."""

from collections import Counter
from dataclasses import replace

from finreason.documents.numerals import is_amount, is_nothing, numeral
from finreason.readers.blocks import Grid, Row
from finreason.readers.tables.frames import without_filler
from finreason.readers.wording import names_period

_SIDE_BY_SIDE = 12
_SAMPLE = 2000  # rows that show which columns hold labels


def sheet_grids(rows: list[Row], place: str) -> list[Grid]:
    rows = without_filler(rows)
    amounts: Counter[float] = Counter()
    words: Counter[float] = Counter()
    for row in rows[:_SAMPLE]:
        if any(is_amount(cell.text) for cell in row):
            for cell in row:
                if is_amount(cell.text):
                    amounts[cell.left] += 1
                elif _could_label(cell.text):
                    words[cell.left] += 1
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
    if not starts:
        return [Grid(rows, place)]
    starts = starts[:_SIDE_BY_SIDE]
    bounds = zip([0.0, *starts], [*starts, float("inf")], strict=True)
    return [
        Grid([[c for c in row if start <= c.left < stop] for row in rows], place) for start, stop in bounds
    ]


def _could_label(text: str) -> bool:
    return (
        not is_amount(text) and not is_nothing(text) and (names_period(text) or any(map(str.isalpha, text)))
    )


def _all_amounts(rows: list[Row], left: float) -> bool:
    cells = [row[0] for row in rows if len(row) > 1 and row[0].left == left]
    return 2 * sum(is_amount(cell.text) for cell in cells) >= len(cells)


def _title_first(row: Row, front: float) -> Row:
    alone = len(row) == 1 and row[0].left == front + 1 and not numeral(row[0].text)
    return [replace(row[0], left=front)] if alone else row
