"""What data tools add to a table when they save it: filler headers, NaN and a column that counts the rows."""

import re
from dataclasses import replace
from datetime import timedelta

from finreason.documents.numerals import CURRENCY, is_amount, is_nothing, is_year, numeral
from finreason.readers.blocks import Row
from finreason.readers.wording import plain_label, serial_day

_MISSING = frozenset({"NaN", "nan", "NAN", "NaT", "<NA>", "null", "NULL"})
_FILLER = re.compile(r"Unnamed: ?\d+(_level_\d+|\.\d+)?|Column ?\d+|\.\.\.\d+|__EMPTY(_\d+)?|level_\d", re.I)
_COUNTER = re.compile(r"index|idx|#|row|(s[lr]?\.? ?)?no\.?", re.I)
_UNIT = re.compile(rf"[\[(]?(%|{CURRENCY}) ?\w{{0,9}}[\])]?")
_TOP = 8  # rows in which a header is looked for


def _without_missing(row: Row) -> Row:
    """A label with nothing beside it heads a group, unless it is a field's name, which never does."""
    kept = [cell for cell in row if cell.text not in _MISSING]
    field = len(kept) == 1 < len(row) and " " not in kept[0].text and " " in plain_label(kept[0].text)
    return row if field else kept


def _header(row: Row) -> Row:
    """pandas writes a second "2024" as "2024.1"."""
    texts = {cell.text for cell in row}
    cells = []
    for cell in row:
        base, _, count = cell.text.rpartition(".")
        again = base in texts and len(count) == 1 and count in "123456789" and not is_amount(base)
        if not _FILLER.fullmatch(cell.text):
            cells.append(replace(cell, text=base) if again else cell)
    figures = any(is_amount(cell.text) for cell in cells)
    return row if figures else cells


def _with_dates(row: Row) -> Row:
    """A header whose dates have lost their format: 45291 and 44926 are both ends of months."""
    serials = [cell for cell in row[1:] if re.fullmatch(r"[34]\d{4}", cell.text)]
    days = {cell.text: serial_day(cell.text) for cell in serials}
    edges = {(day + timedelta(1)).day for day in days.values()}  # 1 for a month's last day, 2 for its first
    if len(days) < max(2, len(row) - 2) or edges not in ({1}, {2}):
        return row
    return [replace(cell, text=str(days.get(cell.text, cell.text))) for cell in row]


def _without_dashes(row: Row) -> Row:
    """A line of units has dashes under the columns that have none."""
    kept = [cell for cell in row if not is_nothing(cell.text)]
    return kept if row and is_nothing(row[0].text) and all(_UNIT.fullmatch(c.text) for c in kept) else row


def _numbers_columns(row: Row, below: list[Row]) -> bool:
    """The "0, 1, 2" over a frame that was given no header."""
    counts = len(row) > 1 and [cell.text for cell in row] == [str(at) for at in range(len(row))]
    return counts and any(not numeral(c.text) and row[0].right > c.left for r in below for c in r)


def _without_counter(rows: list[Row]) -> list[Row]:
    filled = [row for row in rows if row]
    last = next((row for row in reversed(filled) if len(row) > 2 and row[0].text.isdigit()), None)
    if last is None:
        return rows
    edge = last[1].left
    start = next(at for at, row in enumerate(filled) if row[0].left < edge and row[0].text.isdigit())
    counted = [row for row in filled[start:] if row[0].left < edge and row[0].text.isdigit()]
    texts = [row[0].text for row in counted]
    name = next((row[0] for row in reversed(filled[:start]) if len(row) > 1), None)
    unnamed = name is not None and (name.left >= edge or _COUNTER.fullmatch(name.text))
    from_zero = texts == [str(at) for at in range(len(texts))] and len(texts) > 1
    labelled = 2 * sum(len(row) > 1 and not is_amount(row[1].text) for row in counted) > len(counted)
    if not (
        (unnamed or (from_zero and (name is None or start == 0)))
        and labelled
        and len(set(texts)) == len(texts) >= 0.8 * (len(filled) - start)
        and (from_zero or not any(map(is_year, texts)))
    ):
        return rows
    dropped = {id(row) for row in counted}
    return [
        row[1:] if id(row) in dropped or (row and row[0] is name and name.left < edge) else row
        for row in rows
    ]


def without_filler(rows: list[Row]) -> list[Row]:
    rows = [row if _MISSING.isdisjoint([c.text for c in row]) else _without_missing(row) for row in rows]
    rows[:_TOP] = map(_header, rows[:_TOP])
    if (top := next((at for at, row in enumerate(rows[:_TOP]) if len(row) > 1), None)) is not None:
        rows[top] = _with_dates(rows[top])
        rows[top + 1 : top + 2] = map(_without_dashes, rows[top + 1 : top + 2])
    if rows and _numbers_columns(rows[0], rows[1:_TOP]):
        rows[0] = []
    return _without_counter(rows)
