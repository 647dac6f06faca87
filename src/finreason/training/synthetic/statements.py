"""Invented financial statements, laid out as filings lay them out."""

import random
from typing import NamedTuple

from finreason.documents.page import Page
from finreason.features.page_view import PageView
from finreason.training.synthetic.sheets import Figure, Period, Series, Sheet


class Line(NamedTuple):
    names: str  # alternatives, split by "|"
    size: float  # typical, as a share of revenue
    role: str = ""
    section: str = ""
    whole: str = ""  # the role of the total that it belongs to


def _optional(rng: random.Random, names: str, size: float, section: str, whole: str) -> list[Line]:
    """Some of the lines in `names`, which are split by ";"."""
    return [Line(name, size, "", section, whole) for name in names.split(";") if rng.random() < 0.55]


_COSTS = (
    "research and development;selling, general and administrative|general and administrative;"
    "sales and marketing|marketing|advertising;depreciation and amortization|depreciation;"
    "compensation and benefits|salaries and wages;restructuring charges|impairment charges;"
    "rent and occupancy|purchased services;other"
)
_ASSETS = (
    "marketable securities|short-term investments;accounts receivable, net|trade receivables;"
    "inventories|materials and supplies;prepaid expenses;other current assets"
)
_LIABILITIES = (
    "accounts payable;accrued expenses|accrued liabilities;deferred revenue;short-term debt|commercial paper"
)


def _income(rng: random.Random, parts: list[str]) -> list[Line]:
    revenue = rng.choice(["net sales", "revenues", "revenue", "operating revenues", "net revenues", "sales"])
    cost = rng.choice(["cost of sales", "cost of revenues", "cost of goods sold"])
    if rng.random() < 0.5:
        lines = [Line(part, 0.4, "", revenue, "revenue") for part in parts]
        lines.append(Line(f"total {revenue}", 1, "revenue", revenue))
    else:
        lines, parts = [Line(revenue, 1, "revenue")], []
    if parts and rng.random() < 0.6:
        lines += [
            *(Line(part, 0.2, "", cost, "cost") for part in parts),
            Line(f"total {cost}", 0.55, "cost", cost),
        ]
    else:
        lines.append(Line(cost, 0.55, "cost"))
    if rng.random() < 0.6:
        lines.append(Line("gross profit|gross margin", 0.45, "gross"))
    section = rng.choice(["operating expenses", "costs and expenses", ""])
    lines += _optional(rng, _COSTS, 0.07, section, "expenses")
    if section:
        lines.append(Line(f"total {section}", 0.3, "expenses", section))
    lines.append(
        Line(
            "operating income|income from operations|operating profit|operating income (loss)",
            0.2,
            "operating",
        )
    )
    lines += _optional(rng, "interest expense;interest income;other income (expense), net", 0.01, "", "")
    shares = rng.choice(
        ["shares used in computing earnings per share", "weighted-average shares outstanding"]
    )
    return [
        *lines,
        Line(
            "income before income taxes|income before provision for income taxes|earnings before taxes",
            0.18,
            "pretax",
        ),
        Line("provision for income taxes|income tax expense|income taxes", 0.04, "tax"),
        Line("net income|net income|net earnings|net income (loss)", 0.14, "net"),
        *(Line(kind, 0, "", "earnings per share") for kind in ("basic", "diluted")),
        *(Line(kind, 0.05, "", shares) for kind in ("basic", "diluted")),
    ]


def _balance(rng: random.Random, parts: list[str]) -> list[Line]:
    fixed = (
        "property and equipment, net|property, plant and equipment, net;"
        "goodwill;intangible assets, net;other assets"
    )
    capital = "common stock;additional paid-in capital;retained earnings;treasury stock"
    return [
        Line("cash and cash equivalents", 0.15, "cash", "current assets", "current_assets"),
        *_optional(rng, _ASSETS, 0.08, "current assets", "current_assets"),
        Line("total current assets", 0.5, "current_assets", "current assets", "assets"),
        *_optional(rng, fixed, 0.2, rng.choice(["", "non-current assets"]), "assets"),
        Line("total assets", 1.5, "assets"),
        *_optional(rng, _LIABILITIES, 0.07, "current liabilities", "current_liabilities"),
        Line("total current liabilities", 0.35, "current_liabilities", "current liabilities", "liabilities"),
        Line("long-term debt|term debt", 0.3, "debt", "", "liabilities"),
        *_optional(rng, "deferred income taxes;other non-current liabilities", 0.05, "", "liabilities"),
        Line("total liabilities", 0.9, "liabilities"),
        *_optional(rng, capital, 0.2, "stockholders' equity", "equity"),
        Line("total stockholders' equity|total shareholders' equity|total equity", 0.6, "equity"),
        Line("total liabilities and stockholders' equity|total liabilities and shareholders' equity", 1.5),
    ]


def _cash_flow(rng: random.Random, parts: list[str]) -> list[Line]:
    adjustments = (
        "depreciation and amortization;share-based compensation expense|stock-based compensation;"
        "deferred income taxes;accounts receivable;inventories;accounts payable;other"
    )
    financing = (
        "dividends paid|payments for dividends;repurchases of common stock|share repurchases;"
        "repayments of debt|debt repaid"
    )
    net = "net cash provided by {0}|cash generated by {0}|net cash provided by (used in) {0}|cash used in {0}"
    operating, investing, funding = (f"{kind} activities" for kind in ("operating", "investing", "financing"))
    return [
        Line("net income", 0.14, "net", operating),
        *_optional(rng, adjustments, 0.03, operating, ""),
        Line(net.format(operating).rpartition("|")[0], 0.22, "cash_flow", operating),
        Line(
            "purchases of property and equipment|capital expenditures|capital investments",
            -0.06,
            "capex",
            investing,
        ),
        *_optional(rng, "purchases of investments;acquisitions, net of cash acquired", -0.04, investing, ""),
        Line(net.format(investing), -0.1, "", investing),
        *_optional(rng, financing, -0.04, funding, ""),
        *_optional(rng, "proceeds from issuance of debt|debt issued", 0.04, funding, ""),
        Line(net.format(funding), -0.1, "", funding),
        *(Line(f"cash and cash equivalents at {end} of period", 0.15) for end in ("beginning", "end")),
    ]


def _segments(rng: random.Random, parts: list[str]) -> list[Line]:
    measures = rng.sample(["net sales", "revenues", "operating income", "assets", "capital expenditures"], 2)
    if rng.random() < 0.3:
        return [Line(measure, 0.3, "", part) for part in parts for measure in measures]
    return [
        line
        for measure in measures[: rng.randint(1, 2)]
        for line in (
            *(Line(part, 0.2, "", measure, measure) for part in parts),
            Line(rng.choice([f"total {measure}", f"total {measure}", "total"]), 1, measure, measure),
        )
    ]


_KINDS = {
    "statements of operations": _income,
    "statements of income": _income,
    "balance sheets": _balance,
    "statements of cash flows": _cash_flow,
    "segment information": _segments,
}


def _columns(rng: random.Random, title: str) -> dict[Period, str]:
    year = rng.randint(2005, 2030)
    if title != "balance sheets" and rng.random() < 0.35:
        months, day = rng.choice([(3, "March 31"), (6, "June 30"), (6, "April 1"), (9, "September 30")])
        words = rng.choice([{3: "Three", 6: "Six", 9: "Nine"}, {3: "3", 6: "6", 9: "9"}])
        periods = [Period(y, m, day) for m in sorted({3, months}) for y in (year, year - 1)]
        return {period: f"{words[period.months]} Months Ended {day}, {period.year}" for period in periods}
    day = rng.choice(["December 31", "September 28", "June 30"])
    form = rng.choice(["{y}", "{y}", "Year ended {d}, {y}", "{d}, {y}", "Fiscal {y}", "As of {d}, {y}"])
    years = list(range(year, year - rng.choice([2, 3, 3, 3, 5]), -1))[:: rng.choice([1, 1, 1, -1])]
    return {Period(y, 0, day if "{d}" in form else ""): form.format(y=y, d=day) for y in years}


def invent(rng: random.Random, labels: list[str], sentences: tuple[str, ...]) -> Sheet:
    """`labels` are borrowed as the names of products and segments, and `sentences` as distractions."""
    title = rng.choice(list(_KINDS))
    lines = _KINDS[title](rng, list(dict.fromkeys(rng.choices(labels, k=rng.randint(2, 5)))))
    if rng.random() < 0.25:  # an extract, as a discussion of results shows it
        kept = rng.choice([0.2, 0.5])
        lines = [line for line in lines if rng.random() < kept] or lines
    columns = _columns(rng, title)
    changes = rng.choice([(), (), ("Change",), ("% Change",), ("Change", "% Change")])
    newest, older = (period.year for period in list(columns)[:2])
    compared = rng.choice(["", "", f" {newest} vs. {older}"])
    between = rng.randrange(2) and len(changes) == 1  # "2024 | Change | 2023" rather than at the end
    scale = 10 ** rng.uniform(2.5, 7.5)
    unit, in_units = rng.choice([(6, "(In millions)"), (3, "(in thousands, except per share data)")])
    table = [("", *columns.values())]
    series = []
    for row, line in enumerate(lines, 1):
        size = line.size * scale * rng.uniform(0.75, 1.25) if line.size else rng.uniform(1, 15)
        values = [size * rng.uniform(0.8, 1.2) * (period.months or 3) / 3 for period in columns]
        cells = [f"{value:.{0 if abs(size) > 50 else 2}f}" for value in values]
        name = rng.choice(line.names.split("|"))
        table.append((name.capitalize(), *cells))
        figures = {
            p: Figure(cell, row, unit if line.size else -1) for p, cell in zip(columns, cells, strict=True)
        }
        series.append(
            Series(
                name.replace(" (loss)", "").replace(" (used in)", ""), figures, line.section, role=line.role
            )
        )
    for line, one in zip(lines, series, strict=True):
        one.whole = next((other for other in series if line.whole and other.role == line.whole), None)
    for row, cells_of_row in enumerate(table):
        extra = [name + compared for name in changes]
        if row:
            new, old = float(cells_of_row[1]), float(cells_of_row[2])
            percent = f"{100 * (new - old) / (old or 1):.0f}%"
            extra = [percent if between or "%" in name else f"{new - old:.0f}" for name in changes]
        at = 2 if between else len(cells_of_row)
        table[row] = (*cells_of_row[:at], *extra, *cells_of_row[at:])
    heading = (f"Consolidated {title}", in_units)
    sections = ("", *(line.section for line in lines))
    topic = ""
    if len(set(sections)) == 2 and all(sections[1:]) and rng.random() < 0.7:
        topic, sections = sections[1], ()
    elif "statements of income" in title and rng.random() < 0.3:
        topic = rng.choice(labels)
    if topic:
        for one in series:
            one.topic, one.section = topic, one.section if sections else ""
        if rng.random() < 0.5:
            table[0] = (topic.capitalize(), *table[0][1:])
        else:
            heading = (topic.title(), heading[1])
    page = Page(title, tuple(table), heading, sentences, sections)
    return Sheet(PageView(page), series)
