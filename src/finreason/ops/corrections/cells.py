"""The one name of each cell, such as `Income!B7` or `table39!B5`, for rulers, evidence and formulas.

It is read from the cell's place, so "table 39, row 5, column 2" and B5 always mean the same cell.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from openpyxl.utils import get_column_letter

from finreason.documents.report import Excerpt, Report

Position = tuple[int, int]  # a row and a column of an excerpt's table

_IN_WORKBOOK = re.compile(r"(.*)!([A-Z]+\d+)")
_IN_TEXT = re.compile(r"(?:(.*), )?(?:line|row) (\d+), column (\d+)")


@dataclass(frozen=True)
class Sheet:
    """The addresses of one excerpt's cells. Excerpts share a name only if they share no address."""

    name: str  # a worksheet's; "table39" or "page41" in a document; empty in a CSV
    addresses: dict[Position, str]

    @property
    def key(self) -> str:
        return sheet_key(self.name)

    @property
    def prefix(self) -> str:
        """What a formula writes before an address."""
        if re.fullmatch(r"[^\W\d]\w*", self.name):
            return f"{self.name}!"
        return "'{}'!".format(self.name.replace("'", "''")) if self.name else ""

    def rulers(self, height: int, width: int) -> tuple[list[str], list[str]]:
        """What the addresses in each row, and in each column, have in common: 7 and B, as a rule."""
        rows, columns = defaultdict(list), defaultdict(list)
        for (row, column), address in self.addresses.items():
            rows[row].append(address)
            columns[column].append(address)
        return [_common(rows[r]) for r in range(height)], [_common(columns[c], True) for c in range(width)]


def _common(addresses: list[str], letters_first: bool = False) -> str:
    numbers = {re.sub(r"\D", "", address) for address in addresses}
    letters = {re.sub(r"\d", "", address) for address in addresses}
    options = (letters, numbers) if letters_first else (numbers, letters)  # a table may have been turned
    return next((min(found) for found in options if len(found) == 1), "")


def sheet_key(name: str) -> str:
    return "".join(name.casefold().split())


def _named(place: str) -> tuple[str, str] | None:
    if found := _IN_WORKBOOK.fullmatch(place):
        quoted = re.fullmatch("'(.*)'", found[1])
        return quoted[1].replace("''", "'") if quoted else found[1], found[2]
    if found := _IN_TEXT.fullmatch(place):
        return (found[1] or "").replace(" ", ""), get_column_letter(int(found[3])) + found[2]
    return None


def _sheet(excerpt: Excerpt, number: int) -> Sheet:
    table = excerpt.page.table
    filled = [(r, c) for r in range(1, len(table)) for c in range(1, len(table[r])) if table[r][c]]
    named = {(r, c): found for r, c in filled if excerpt.places and (found := _named(excerpt.places[r][c]))}
    if named and len({address for _, address in named.values()}) == len(named):
        return Sheet(next(iter(named.values()))[0], {at: address for at, (_, address) in named.items()})
    return Sheet(f"table{number + 1}", {(r, c): f"{get_column_letter(c + 1)}{r + 1}" for r, c in filled})


@lru_cache(maxsize=8)
def sheets_of(report: Report) -> tuple[Sheet, ...]:
    """One for each excerpt. A second table with the addresses of the first is `page41_2`."""
    sheets = []
    taken: defaultdict[str, set[str]] = defaultdict(set)
    for number, excerpt in enumerate(report.excerpts):
        first = sheet = _sheet(excerpt, number)
        copy = 1
        while not taken[sheet.key].isdisjoint(sheet.addresses.values()):
            copy += 1
            sheet = Sheet(f"{first.name or 'table'}_{copy}", first.addresses)
        taken[sheet.key].update(sheet.addresses.values())
        sheets.append(sheet)
    return tuple(sheets)
