"""A page seen as named series of figures, which is all that question templates need to know."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from finreason.features.items import Item, Kind
from finreason.features.page_view import PageView
from finreason.numeric import literal_value

_ASIDES = re.compile(r"\([^()]*\)|[*:$]|\b201[34]\b(?= [a-z])|2019s|\bless\b")


class Period(NamedTuple):
    year: int = 0
    months: int = 0  # 3, 6 or 9 in an interim report
    day: str = ""  # "June 30"
    name: str = ""  # of a column that is no date


class Figure(NamedTuple):
    literal: str
    fact: int
    scale: int = -1  # the power of ten of its unit, where that is known

    @property
    def value(self) -> float:
        return literal_value(self.literal) or 0.0


@dataclass(eq=False)
class Series:
    name: str
    figures: dict[Period, Figure]
    section: str = ""
    topic: str = ""  # what only the heading or the corner cell says: a segment, or the measure
    role: str = ""  # in an invented statement: "revenue", "net_income", ...
    whole: "Series | None" = field(default=None, repr=False)  # the total that it is part of


@dataclass
class Sheet:
    view: PageView
    series: list[Series]
    beside: list[Series] = field(default_factory=list)  # lines to compare with, and not to ask about


def line_name(label: str) -> str:
    return " ".join(
        _ASIDES.sub(" ", label.lower().replace("{", "").replace("}", "")).replace(" ,", ",").split()
    ).strip(" .,-")


def _usable(name: str) -> bool:
    return 0 < len(name.split()) <= 12 and name[0].isalpha() and not re.search(r"\d{4}", name)


def plain_cells(view: PageView) -> list[Item]:
    return [
        item
        for row in range(view.table.depth, view.table.height)
        for item in view.cells(row).items
        if item.kind == Kind.CELL and item.column and len(view.table.grid[row][item.column]) <= 2
        if abs(item.value) in view.fact_values[row]  # not a year
    ]


def _sheet(view: PageView, found: list[Series]) -> Sheet | None:
    """Without the ambiguous lines, and with each line's total."""
    names = [series.name for series in found]
    kept = [s for s in found if names.count(s.name) == 1 and all(f.literal for f in s.figures.values())]
    total = kept[0] if kept and "total" in kept[0].name.split() else None  # a first column may hold it
    for series in reversed(kept):
        if "total" in series.name.split():
            total = series
        else:
            series.whole = total
    return Sheet(view, kept) if kept else None


def table_sheet(view: PageView) -> Sheet | None:
    """Rows over years, columns over years down the side, or rows over named columns."""
    table, cells = view.page.table, plain_cells(view)
    down = (
        len({(c.row, c.year) for c in cells}) == len({c.row for c in cells})
        and len({c.year for c in cells}) > 2
    )
    found: dict[int, Series] = {}
    for cell in cells:
        label, header = (
            line_name(table[cell.row][0]),
            line_name("".join(table[0][cell.column : cell.column + 1])),
        )
        name = header if down else label
        period = Period(cell.year) if cell.year else Period(name=header if view.table.width > 2 else "")
        if not _usable(name) or (down and not cell.year) or (period.name and not _usable(period.name)):
            continue
        series = found.setdefault(cell.column if down else cell.row, Series(name, {}))
        # Two figures for one period would make a question ambiguous; the blank one is dropped below.
        series.figures[period] = Figure(
            "" if period in series.figures else cell.literal, cell.row, cell.scale
        )
    return _sheet(view, list(found.values()))


def grid_sheet(view: PageView, transposed: bool) -> Sheet | None:
    """Rows over columns or columns over rows, whatever they are: maturities, regions, highs and lows."""
    table, cells = view.page.table, plain_cells(view)
    found: dict[int, Series] = {}
    for cell in cells:
        names = [line_name(table[cell.row][0]), line_name("".join(table[0][cell.column : cell.column + 1]))]
        name, across = names[::-1] if transposed else names
        period = Period(name=across if transposed or view.table.width > 2 else "")
        if name and len(f"{name} {across}".split()) <= 16 and (period.name or view.table.width == 2):
            name = f"amount for {name}" if name[0].isdigit() else name
            series = found.setdefault(cell.column if transposed else cell.row, Series(name, {}))
            series.figures[period] = Figure(
                "" if period in series.figures else cell.literal, cell.row, cell.scale
            )
    return _sheet(view, list(found.values()))
