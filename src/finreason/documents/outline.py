"""A report as a person looks through it: its main statements, and the periods that it is about."""

import re
from calendar import month_abbr, month_name

from finreason.documents.report import Excerpt, Report

_STATEMENTS = {
    "Income statement": r"statements? of (\w+ )?(?<!comprehensive )(income|operations|earnings|profit|loss)"
    r"|(?<!comprehensive )income statements?|profit (and|or|&) loss|^income$",
    "Balance sheet": r"balance sheet|^financial position$|statements? of financial (position|condition)",
    "Cash flow statement": r"statements? of (\w+ )?cash flows?|cash flows? statements?|^cash flows?$",
    "Comprehensive income": r"statements? of (\w+ )?comprehensive",
    "Changes in equity": r"statements? of .{0,50}(equity|deficit)",
}
_LINES = {  # a table that has all of these is that statement, whatever its title was read as
    "Income statement": (
        "revenue|sales",
        "income tax",
        r"net (income|earnings|loss|\()",
        "diluted|per share",
    ),
    "Balance sheet": ("cash", "total assets", "total liabilities", "retained|reinvested|accumulated deficit"),
    "Cash flow statement": (
        "operating activities",
        "investing activities",
        "financing activities",
        "depreciation",
    ),
}
_SUPPORTING = re.compile(r"parenthetical|details|supplementa|parent company|off.balance|\bnotes?\b|^\d+\.")
_FEWEST_ROWS = 5
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_PART_OF_YEAR = re.compile(
    rf"\b(q[1-4]|h[12]|fy ?\d\d|sept|{'|'.join([*month_name[1:], *month_abbr[1:]])})\b", re.I
)


def _fit(excerpt: Excerpt, name: str) -> tuple[int, ...] | None:
    page, title = excerpt.page, excerpt.title.lower()
    if len(page.table) < _FEWEST_ROWS or _SUPPORTING.search(title):
        return None
    labels = " ".join([*page.sections, *(row[0] for row in page.table)]).lower()
    titled = bool(re.search(_STATEMENTS[name], title))
    lined = name in _LINES and all(re.search(line, labels) for line in _LINES[name])
    return (
        (bool(excerpt.tags), lined, titled, "consolidated" in title, len(page.table))
        if titled or lined
        else None
    )


def main_statements(report: Report) -> dict[int, str]:
    """Excerpts' numbers and what they are, in the usual order. Of two that fit, the fuller counts."""
    found: dict[int, str] = {}
    for name in _STATEMENTS:
        fits = {
            n: fit for n, one in enumerate(report.excerpts) if n not in found and (fit := _fit(one, name))
        }
        if fits:
            found[max(fits, key=fits.__getitem__)] = name
    return found


def leading_tables(report: Report) -> list[int]:
    """The main statements, or else the longest table."""
    heights = [len(excerpt.page.table) for excerpt in report.excerpts]
    return list(main_statements(report)) or [heights.index(max(heights))] * any(heights)


def latest_periods(report: Report) -> list[str]:
    """Up to two, the earlier first, in words that a question can use."""
    cover = report.cover
    if cover.fiscal_year.isdigit():
        part = "" if cover.fiscal_period in ("", "FY") else f"{cover.fiscal_period} "
        return [f"{part}{int(cover.fiscal_year) - back}" for back in (1, 0)]
    tables = leading_tables(report)
    headers = [
        header
        for header in (report.excerpts[tables[0]].page.table[0][1:] if tables else ())
        if (_YEAR.search(header) or _PART_OF_YEAR.search(header))
        and not re.search(r"(?i)change|\bvs|%", header)
    ]
    years = ["".join(_YEAR.findall(header)[-1:]) for header in headers]
    if all(years) and len(set(years)) == len(years):
        return sorted(years)[-2:]
    newest_first = len(headers) > 1 and years[0] > min(filter(None, years), default="~")
    return headers[1::-1] if newest_first else headers[-2:]
