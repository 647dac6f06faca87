"""The periods that a filing reports, and what people call them."""

from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from finreason.datasets.filings.facts import Facts, report_date
from finreason.documents.tags import Cover

_ORDINALS = {"Q1": "first", "Q2": "second", "Q3": "third"}
_TO_DATE = {"Q2": ("the first half", "the first six months"), "Q3": ("the first nine months",)}


class Period(NamedTuple):
    start: str  # empty for an instant
    end: str
    names: tuple[str, ...]  # each can follow "in" or "for", and an instant's "at"
    annual: bool = False

    @property
    def opening(self) -> str:
        return str(date.fromisoformat(self.start) - timedelta(1))


def spans(facts: Facts, cover: Cover) -> list[list[Period]]:
    """The fiscal years, or the quarter and then the year to date. Each comes with its earlier years'."""
    day, year, part = report_date(facts), int(cover.fiscal_year), cover.fiscal_period
    if part not in _ORDINALS:
        return [
            _series(facts, day, year, 4, ("fiscal {year}", "FY{year}", "FY{short}", "fiscal year {year}"))
        ]
    quarter = (
        f"{part} {{year}}",
        f"the {_ORDINALS[part]} quarter of fiscal {{year}}",
        "the quarter ended {end}",
    )
    found = [_series(facts, day, year, 1, quarter)]
    if part in _TO_DATE:
        names = tuple(f"{name} of fiscal {{year}}" for name in _TO_DATE[part])
        found.append(_series(facts, day, year, int(part[1]), names))
    return found


def instants(facts: Facts, cover: Cover) -> list[Period]:
    """The balance sheet's date, and the end of the year before."""
    day, year = report_date(facts), int(cover.fiscal_year)
    annual, longest = cover.fiscal_period not in _ORDINALS, spans(facts, cover)[-1][:1]
    found = [Period("", day, (_written(day), *[f"the end of fiscal {year}"] * annual))] if day else []
    before = [Period("", p.opening, (_written(p.opening), f"the end of fiscal {year - 1}")) for p in longest]
    return found + before


def _series(facts: Facts, day: str, year: int, quarters: int, names: tuple[str, ...]) -> list[Period]:
    """Years of 52 or 53 weeks, and quarters of 12 to 14, end a few days from their anniversaries."""
    counts, found = Counter((start, end) for _, start, end in facts if start), []
    for back in range(3):
        fitting = [
            (start, end)
            for (start, end), _ in counts.most_common()
            if abs(_days(end, day) - 365 * back) <= 10 and abs(_days(start, end) - 91 * quarters) <= 24
        ]
        if not fitting:
            break
        (start, end), then = fitting[0], year - back
        called = tuple(name.format(year=then, short=str(then)[2:], end=_written(end)) for name in names)
        found.append(Period(start, end, called, annual=quarters == 4))
    return found


def _days(start: str, end: str) -> int:
    return (date.fromisoformat(end) - date.fromisoformat(start)).days


def _written(iso: str) -> str:
    day = date.fromisoformat(iso)
    return f"{day:%B} {day.day}, {day.year}"
