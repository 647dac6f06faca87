"""Marks whose meaning depends on the other figures of the table: Dr and Cr, and triangles."""

import re
from collections import Counter, defaultdict

from finreason.documents.numerals import Numeral

_CREDIT_LINE = re.compile(
    r"sales|revenue|income|profit|capital|equity|reserve|retained|payable|creditor|loan|liabilit", re.I
)
Figures = list[dict[int, Numeral]]  # for each column, by row


def _change(figures: Figures, side: str, **changes: object) -> None:
    for column in figures:
        for row, item in column.items():
            if item.side == side:
                column[row] = item._replace(**changes)  # type: ignore[arg-type]


def _oppose(figures: Figures, labels: dict[int, str], entries: bool) -> bool:
    """Where a line, or a list's column, has both sides, the rarer one is negative."""
    lines: dict[int, list[tuple[dict[int, Numeral], int]]] = defaultdict(list)
    for at, column in enumerate(figures):
        for row, item in column.items():
            if item.side in ("dr", "cr"):
                lines[at if entries else row].append((column, row))
    mixed = False
    for key, cells in lines.items():
        counts = Counter(column[row].side for column, row in cells)
        if len(counts) == 2:
            natural = "cr" if not entries and _CREDIT_LINE.search(labels[key]) else "dr"
            usual, mixed = max(counts, key=lambda side: (counts[side], side == natural)), True
            for column, row in cells:
                column[row] = column[row]._replace(negative=column[row].side != usual)
    return mixed


def settle(figures: Figures, labels: dict[int, str], entries: bool, currency: str) -> list[str]:
    """Changes the figures, and gives notes on what it assumed."""
    marked = [item for column in figures for item in column.values() if item.side]
    sides, notes = {item.side for item in marked}, []
    if "▲" in sides and "▼" in sides:
        _change(figures, "▲", negative=False)
    elif "▲" in sides:
        notes.append("△ and ▲ before a figure were read as minus signs.")
    rupees = currency == "₹" or any(item.currency == "₹" for item in marked)
    if "cr" in sides and "dr" not in sides and rupees and not entries:
        _change(figures, "cr", scale="crore")
        notes.append("Cr after an amount in rupees was read as crore, not as credit.")
    elif _oppose(figures, labels, entries):
        notes.append(
            "Where one line has both Dr and Cr amounts, those on its rarer side were read as negative."
        )
    elif sides & {"dr", "cr"}:
        notes.append("Amounts marked Dr or Cr were read as positive, each on its own line's side.")
    return notes
