"""One table as the model reads it: a single header row, labels first, plain values, and their units."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from finreason.documents.figures import POWERS
from finreason.documents.numerals import Numeral, is_amount, is_nothing, is_year, numeral
from finreason.documents.tags import Tag
from finreason.readers import limits
from finreason.readers.blocks import Cell, Row
from finreason.readers.tables import units
from finreason.readers.tables.columns import Column, arrange
from finreason.readers.tables.fields import JOINT, sort_out
from finreason.readers.tables.sections import Sections
from finreason.readers.tables.signs import settle
from finreason.readers.tables.split import Piece
from finreason.readers.wording import MONTH, period_without_year, plain_label

_LONGEST_CORNER = 40
_INDEX = re.compile(
    r"page( no\.| number)?|exhibit( no\.| number| description)|incorporated by reference", re.I
)
_FREQUENCY = re.compile(r"(annual|quarterly)(_|(?=[A-Z]))")  # before each line of some exports
_EXHIBIT = re.compile(r"[*+ ]*\d{1,3}[.-]\w")
_RUNS_ON = re.compile(r"[a-z]{2,}\b")
_UNCLOSED = re.compile(r"[A-Z(].{28,}[^:.]")
_GAP = "…"
_FORM = re.compile(r"(10-[KQ]|[68]-K|20-F|S-[1348])(/A)?")


class Entry(NamedTuple):
    value: str
    shown: str
    place: str = ""
    unit: str = ""
    tag: Tag | None = None


@dataclass(frozen=True)
class Table:
    rows: list[list[Entry]]
    sections: list[str]
    stated: units.Stated
    captions: list[str]  # from inside the grid: a long corner cell, a line of units
    notes: list[str]  # for the user
    corner: list[str]  # its lines


def _all_percent(column: Column, found: dict[int, Numeral], plain_rows: set[int]) -> bool:
    """Statements print % in the header, or on the first row only, or on the first and the last."""
    items = list(found.values())
    if not items or any(item.currency for item in items):
        return False
    if units.says_percent(" ".join(column.lines)) or (items[0].percent and min(found) in plain_rows):
        return True
    return (
        items[0].percent
        and items[-1].percent
        and len({item.decimals for item in items}) == 1
        and all(abs(item.value(".")) < 100 for item in items[:-1])
    )


def _figures(columns: list[Column], labels: dict[int, str]) -> list[dict[int, Numeral]]:
    """For each column, its figures by row."""
    figures = [
        {i: item for i, cell in sorted(c.cells.items()) if (item := numeral(cell.text))} for c in columns
    ]
    plain_rows = {index for found in figures for index, item in found.items() if not item.percent}
    percent_rows = {index for index, label in labels.items() if units.says_percent(label)}
    for column, found in zip(columns, figures, strict=True):
        for index in list(found) if _all_percent(column, found, plain_rows) else percent_rows & found.keys():
            item = found[index]
            # Under "Margin %", 0.125 may be a fraction, and is left as it is.
            fraction = abs(item.value(".")) < 1 and (column.cells[index].typed or item.decimals > 1)
            if not (item.currency or item.measure or fraction):
                found[index] = item._replace(percent=True)
    return figures


def _rows_in_cents(figures: list[dict[int, Numeral]]) -> set[int]:
    decimals = [item.decimals for found in figures for item in found.values() if not item.percent]
    if 2 * decimals.count(0) < len(decimals) or 2 not in decimals:
        return set()
    amounts = [(index, item) for found in figures for index, item in found.items() if not item.percent]
    others = {index for index, item in amounts if item.decimals != 2 or len(item.digits) > 6}
    return {index for index, _ in amounts} - others


class _Values:
    """Makes the entries of figures."""

    def __init__(self, mark: str, figures: list[dict[int, Numeral]]) -> None:
        scales = {item.scale for column in figures for item in column.values() if item.scale}
        self.mark, self.scale = mark, min(scales, key=POWERS.__getitem__, default="")
        self.units: dict[tuple[object, ...], str] = {}  # a long table has few ways to a unit

    def entry(self, cell: Cell, found: Numeral | None, around: units.Context, place: str) -> Entry:
        if found is None:
            return Entry("" if is_nothing(cell.text) else cell.text, cell.text, place, "", cell.tag)
        mark = "." if cell.typed else self.mark
        if found.scale:  # 1.2bn beside 900m becomes 1200
            value = f"{found.value(mark).scaleb(POWERS[found.scale] - POWERS[self.scale]):f}"
            found = found._replace(scale=self.scale)
        else:
            value = found.text(mark)
        key = id(around), len(found.digits), found.decimals, found.marks, cell.scale
        if (unit := self.units.get(key)) is None:
            unit = self.units[key] = units.unit(found, around, cell.scale)
        return Entry(value + "%" * found.percent, cell.text, place, unit, cell.tag)


def _header(column: Column, period: str) -> Entry:
    shown = " ".join(column.lines)
    lines = [line for line in column.lines if not units.only_declares_units(line)] or column.lines
    text = " ".join(filter(None, map(plain_label, lines))).replace("- ", "-")
    text = f"{period} {text}" if period and is_year(text) else text
    return Entry(re.sub(rf"({MONTH} \d\d?) (?=\d{{4}}\b)", r"\1, ", text, flags=re.I), shown)


def _names(labels: dict[int, str], entries: bool) -> dict[int, str]:
    if entries:
        return {at: JOINT.join(map(_field, label.split(JOINT))) for at, label in labels.items()}
    prefix = _FREQUENCY.match(next(iter(labels.values())))
    if prefix and len(labels) > 1 and all(label.startswith(prefix[0]) for label in labels.values()):
        labels = {at: label[prefix.end() :] for at, label in labels.items()}
    return {at: plain_label(label) for at, label in labels.items()}


def _field(text: str) -> str:
    """A payee's name and a date stay as they are printed."""
    return plain_label(text) if "_" in text or ":" in text else text


def _is_index(piece: Piece) -> bool:
    """A table of contents or of exhibits: its numbers are names, not amounts."""
    if (
        not piece.header
        and sum(bool(row and re.match(r"Item \d+[A-C]?\.", row[0].text)) for row in piece.body) > 3
    ):
        return True
    if piece.grid.drawn and any(
        len(row) > 3 and any(_FORM.fullmatch(cell.text) for cell in row) for row in piece.body
    ):
        return True  # a later page of the exhibits
    numbered = sum(
        len(row) > 1 and bool(_EXHIBIT.match(row[0].text)) and len(row[1].text) > 50 for row in piece.body
    )
    if not piece.grid.sheet and 2 * numbered > sum(len(row) > 1 for row in piece.body):
        return True
    rows = piece.grid.rows[:6] if piece.grid.spans else piece.header
    return any(_INDEX.fullmatch(cell.text) for row in rows for cell in row)


def _unwrapped(body: list[Row]) -> list[Row]:
    """A label that a filing breaks over two rows is made whole in the second. The first stays, as a gap."""
    rows = list(body)
    for at in range(1, len(rows)):
        above, row = rows[at - 1], rows[at]
        if len(above) == 1 and row and _RUNS_ON.match(row[0].text) and _UNCLOSED.fullmatch(above[0].text):
            rows[at - 1 : at + 1] = (
                [replace(above[0], text=_GAP)],
                [replace(above[0], text=f"{above[0].text} {row[0].text}"), *row[1:]],
            )
    return rows


def has_new_title(piece: Piece, above: Table) -> bool:
    """Whether the corner names another table, as where worksheets are printed one after the other."""
    corner = [row[0].text for row in piece.header if row[0].left < piece.label_edge]
    return bool(above.captions) and any(
        len(text) > _LONGEST_CORNER and text not in above.captions for text in corner
    )


def build_table(piece: Piece, mark: str, caption: units.Stated, above: Table | None) -> Table | None:
    """`caption` is what the text says of units. `above` is a table that this one directly follows."""
    piece = replace(piece, body=_unwrapped(piece.body)) if piece.grid.spans else piece
    groups = {
        index
        for index, row in enumerate(piece.body)
        if len(row) == 1 and not is_amount(row[0].text) and not is_nothing(row[0].text)
    }
    body = {index: row for index, row in enumerate(piece.body) if row and index not in groups}
    first_cells, columns, corner_lines = arrange(piece, body)
    fields = sort_out(first_cells, columns, piece.grid.sheet)
    if fields.wide:
        piece = Piece(piece.grid, fields.wide[:1], fields.wide[1:], 1, label_edge=0.5)
        table = build_table(piece, mark, caption, above)
        return table and replace(table, captions=table.captions + fields.captions)
    columns = fields.figures
    if not columns or _is_index(piece):
        return None
    limits.check(len(body) * len(columns), limits.SPREAD, "cells, counting empty ones")
    corner_lines = list(dict.fromkeys(corner_lines))
    corner = " ".join(corner_lines)
    table_units = units.stated(corner).otherwise(caption)
    shown = {index: fields.labels[index].text if index in fields.labels else "" for index in body}
    names = _names(shown, fields.entries)
    labels = {
        i: f"{names[i] if ' ' not in shown[i] else shown[i]} {fields.units.get(i, '')}".strip() for i in body
    }
    if fields.entries:  # a payee's name says nothing of the unit
        labels = {index: fields.units.get(index, "") for index in body}
    if fields.corner is not None:  # a row that had only fields which were set aside heads a group
        bare = (i for i in body if shown[i] and not any(i in column.cells for column in columns))
        groups |= {i for i in bare if piece.grid.sheet or any(is_amount(cell.text) for cell in body[i])}
    figures = _figures(columns, labels)
    notes = settle(figures, names, fields.entries, table_units.currency)
    in_cents = _rows_in_cents(figures)
    values = _Values(mark, figures)
    currencies = [
        next((item.currency for item in column.values() if item.currency), "") for column in figures
    ]
    headers = [_header(column, period_without_year(corner)) for column in columns]
    if above and not piece.header and len(above.rows[0]) == len(headers) + 1:
        headers = above.rows[0][1:]

    captions = [line for line in corner_lines if len(line) > _LONGEST_CORNER or units.stated(line).scale]
    captions += fields.captions
    corner = " ".join(line for line in corner_lines if len(line) <= _LONGEST_CORNER)
    named = plain_label(corner) if fields.corner is None else fields.corner
    rows = [[Entry(named, corner if fields.corner is None else named), *headers]]
    over = [units.wording(entry.shown if " " in entry.shown else entry.value) for entry in headers]
    contexts: dict[tuple[object, ...], list[units.Context]] = {}  # for each column, by what the row says
    sections, tracker, number = [""], Sections(), piece.first_row
    for index, row in enumerate(piece.body):
        number += bool(row)
        if not row:
            tracker.blank()
            continue
        indent = row[0].left + row[0].indent
        if index in groups:
            if units.only_declares_units(row[0].text):
                table_units = units.stated(row[0].text).otherwise(table_units)
                captions.append(row[0].text)
            elif not (fields.entries and index in body) and row[0].text != _GAP:
                tracker.group(
                    names.get(index) or plain_label(row[0].text),
                    indent if row[0].left < piece.label_edge else 0,
                )
            continue
        amount = figures[0][index].value(mark) if index in figures[0] else None
        label, section = tracker.row(names[index], indent, amount)
        if (group := fields.sections.get(index)) and group.text != shown[index]:
            section = plain_label(group.text)
        label = label if fields.labels else ""
        where = f"{piece.grid.place}, row {number}, column"
        first = fields.labels[index].place if index in fields.labels else ""
        entries = [Entry(label, shown[index], first or ("" if row[0].place else f"{where} 1"))]
        said = units.wording(labels[index]), units.section_wording(section)
        if (key := (said, table_units, index in in_cents)) not in contexts:
            contexts[key] = [
                units.Context(*said, header, units.wording(corner), table_units, currency, index in in_cents)
                for header, currency in zip(over, currencies, strict=True)
            ]
        entries += [
            values.entry(cell, found.get(index), around, cell.place or f"{where} {at}")
            if (cell := column.cells.get(index))
            else Entry("", "")
            for at, (column, found, around) in enumerate(zip(columns, figures, contexts[key], strict=True), 2)
        ]
        rows.append(entries)
        sections.append(section)
    if not any(re.search(r"\d", entry.value) for row in rows[1:] for entry in row[1:]):
        return None
    return Table(rows, sections, table_units, captions, notes, corner_lines)
