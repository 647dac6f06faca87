"""A page seen as named series of figures, which is all that question templates need to know."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from finreason.models.items import Kind
from finreason.models.page_view import PageView
from finreason.models.sentence_years import number_years
from finreason.models.words import Word

_VERBS = frozenset(("was were totaled totalled amounted of aggregated approximated is are").split())
_OPENERS = frozenset(("the our company s we had recorded recognized incurred paid has have an a its").split())
_ASIDES = re.compile(r"\([^()]*\)|[*:$]|\b201[34]\b(?= [a-z])|2019s|\bless\b")


class Period(NamedTuple):
    year: int = 0
    months: int = 0  # 3, 6 or 9 in an interim report
    day: str = ""  # "June 30"
    name: str = ""  # of a column that is no date


class Figure(NamedTuple):
    literal: str
    fact: int


@dataclass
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


def _clean(label: str) -> str:
    return " ".join(_ASIDES.sub(" ", label.lower()).replace(" ,", ",").split()).strip(" .,-")


def _usable(name: str) -> bool:
    return 0 < len(name.split()) <= 12 and name[0].isalpha() and not re.search(r"\d{4}", name)


def table_sheet(view: PageView) -> Sheet | None:
    """Rows over years, columns over years down the side, or rows over named columns."""
    table = view.page.table
    cells = [
        item
        for row in range(view.table.depth, view.table.height)
        for item in view.cells(row).items
        if item.kind == Kind.CELL and item.column and len(view.table.grid[row][item.column]) <= 2
    ]
    down = (
        len({(c.row, c.year) for c in cells}) == len({c.row for c in cells})
        and len({c.year for c in cells}) > 2
    )
    found: dict[int, Series] = {}
    for cell in cells:
        label, header = _clean(table[cell.row][0]), _clean("".join(table[0][cell.column : cell.column + 1]))
        name = header if down else label
        period = Period(cell.year) if cell.year else Period(name=header if view.table.width > 2 else "")
        if not _usable(name) or (down and not cell.year) or (period.name and not _usable(period.name)):
            continue
        series = found.setdefault(cell.column if down else cell.row, Series(name, {}))
        # Two figures for one period would make a question ambiguous; the blank one is dropped below.
        series.figures[period] = Figure("" if period in series.figures else cell.literal, cell.row)
    names = [series.name for series in found.values()]
    kept = [
        s for s in found.values() if names.count(s.name) == 1 and all(f.literal for f in s.figures.values())
    ]
    total = None
    for series in reversed(kept):
        if series.name.startswith("total"):
            total = series
        else:
            series.whole = total
    return Sheet(view, kept) if kept else None


def _subject(words: list[Word]) -> str:
    """The noun phrase in "... rental expense was $ <number>", given the words before the number."""
    forms = [word.form for word in words]
    while forms and forms[-1] in ("$", "approximately", "to", "about"):
        forms.pop()
    if not forms or forms.pop() not in _VERBS:
        return ""
    clauses = re.split(r"[,;:] ", " ".join(forms))
    for clause in (clauses[-1], clauses[0]):
        phrase = re.split(r" (?:for|in|at|as of|during) (?:the )?(?:years?|fiscal|<year>|\w+ <day>)", clause)[
            0
        ].split()
        while phrase and phrase[0] in _OPENERS:
            phrase.pop(0)
        if (
            1 < len(phrase) <= 10
            and all(form.isalpha() for form in phrase)
            and phrase[0] not in ("and", "in", "for")
        ):
            return " ".join(phrase)
    return ""


def text_sheet(view: PageView) -> Sheet | None:
    """From sentences such as "rental expense was $5 million and $4 million in 2019 and 2018"."""
    found = []
    for index, words in enumerate(view.sentences):
        numbers = [p for p, word in enumerate(words) if word.form in ("<num>", "<pct>")]
        years = number_years(words) if 0 < len(numbers) <= 4 else {}
        name = _subject(words[: numbers[0]]) if len(set(years.values())) == len(numbers) > 0 else ""
        if name:
            fact = view.table.height + index
            found.append(Series(name, {Period(years[p]): Figure(words[p].literal, fact) for p in numbers}))
    return Sheet(view, found) if found else None
