"""Tagged filings of invented companies, for the smoke profile and for tests. Their statements add up."""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from html import escape
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from finreason.datasets.filings.pins import FILINGS, LINE_LABELS, split_of
from finreason.datasets.filings.store import zipped

_FIRST_CIK = 9_000_001  # far above any that the SEC has given out
_NAMES = "Alder Brightwater Corvane Dunmore Elmstead Farrow Glenrock Halcyon Ironbark Juniper Kestrel".split()
_TRADES = "Instruments Foods Freight Materials Software Textiles Devices".split()
_SEGMENTS = "Industrial Consumer Aerospace Healthcare Energy Marine".split()
_REVENUE = "RevenueFromContractWithCustomerExcludingAssessedTax"
_PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest"

# A statement's title and lines. A line is its concept and its labels; a minus marks one printed negated.
_STATEMENTS = {
    "IS": f"""Consolidated Statements of Income
        {_REVENUE}: Net sales|Revenue|Total revenues
        CostOfGoodsAndServicesSold: Cost of sales|Cost of revenue|Cost of goods sold
        GrossProfit: Gross profit|Gross margin
        ResearchAndDevelopmentExpense: Research and development|Research and development expenses
        SellingGeneralAndAdministrativeExpense: Selling, general and administrative|SG&A expenses
        OperatingIncomeLoss: Operating income|Income from operations|Operating profit
        InterestExpense: Interest expense
        {_PRETAX}: Income before income taxes|Earnings before taxes
        IncomeTaxExpenseBenefit: Provision for income taxes|Income tax expense
        NetIncomeLoss: Net income|Net earnings
        : Earnings per share:
        EarningsPerShareDiluted: Diluted
        : Weighted-average shares outstanding:
        WeightedAverageNumberOfDilutedSharesOutstanding: Diluted""",
    "BS": """Consolidated Balance Sheets
        : Current assets:
        CashAndCashEquivalentsAtCarryingValue: Cash and cash equivalents|Cash and equivalents
        AccountsReceivableNetCurrent: Accounts receivable, net|Trade receivables
        InventoryNet: Inventories|Inventory
        AssetsCurrent: Total current assets
        PropertyPlantAndEquipmentNet: Property, plant and equipment, net|Property and equipment, net
        Goodwill: Goodwill
        Assets: Total assets
        : Current liabilities:
        AccountsPayableCurrent: Accounts payable|Trade payables
        AccruedLiabilitiesCurrent: Accrued liabilities|Accrued expenses
        LiabilitiesCurrent: Total current liabilities
        LongTermDebtNoncurrent: Long-term debt
        Liabilities: Total liabilities
        StockholdersEquity: Total stockholders' equity|Total shareholders' equity
        LiabilitiesAndStockholdersEquity: Total liabilities and equity""",
    "CF": """Consolidated Statements of Cash Flows
        : Operating activities:
        NetIncomeLoss: Net income|Net earnings
        DepreciationDepletionAndAmortization: Depreciation and amortization
        ShareBasedCompensation: Stock-based compensation|Share-based compensation expense
        -IncreaseDecreaseInInventories: Inventories|Change in inventories
        NetCashProvidedByUsedInOperatingActivities: Net cash provided by operating activities
        : Investing activities:
        -PaymentsToAcquirePropertyPlantAndEquipment: Capital expenditures|Purchases of property and equipment
        NetCashProvidedByUsedInInvestingActivities: Net cash used in investing activities
        : Financing activities:
        -PaymentsOfDividends: Dividends paid|Cash dividends
        -PaymentsForRepurchaseOfCommonStock: Repurchases of common stock|Purchases of treasury stock
        NetCashProvidedByUsedInFinancingActivities: Net cash used in financing activities""",
}


class _Column(NamedTuple):
    heading: str  # "Three Months Ended"; empty for an instant
    start: date | None
    end: date
    figures: dict[str, float]  # by concept, as printed


def sample_ciks(split: str, companies: int) -> list[str]:
    """Companies that fall in "train" or in "dev" under any gate share from 0.1 to 0.9."""
    ciks = map(str, count(_FIRST_CIK))
    return list(islice((cik for cik in ciks if split_of(cik, 0.1) == split_of(cik, 0.9) == split), companies))


def sample_filing(cik: str, form: str = "10-K", seed: int = 0) -> str:
    """As inline XBRL: the 10-K for fiscal 2023, or the 10-Q for that year's second quarter."""
    rng = random.Random(f"{seed} {cik}")
    name = f"{_NAMES[int(cik) % len(_NAMES)]} {_TRADES[int(cik) % len(_TRADES)]} Inc."
    month, scale, size = rng.choice((12, 12, 9, 6)), rng.choice((3, 6)), rng.uniform(3_000, 60_000)
    segments, lines = rng.sample(_SEGMENTS, 3), _worded(rng)

    def day_after(year: int, months: int) -> date:
        """The day that follows so many months of a fiscal year."""
        years, index = divmod(month + months, 12)
        return date(year - 1 + years, index + 1, 1)

    def column(heading: str, year: int, first: int, last: int) -> _Column:
        own = random.Random(f"{seed} {cik} {year} {first} {last}")
        yearly = size * 1.08 ** (year - 2023) * own.uniform(0.96, 1.04)
        figures = (
            _flows(own, yearly * (last - first) / 12, size, segments) if heading else _stocks(own, yearly)
        )
        start = day_after(year, first) if heading else None
        return _Column(heading, start, day_after(year, last) - timedelta(1), figures)

    if form == "10-K":
        income = flows = [column("Year Ended", year, 0, 12) for year in (2023, 2022, 2021)]
    else:
        flows = [column("Six Months Ended", year, 0, 6) for year in (2023, 2022)]
        income = [column("Three Months Ended", year, 3, 6) for year in (2023, 2022)] + flows
    balances = [column("", 2023, 0, 12 if form == "10-K" else 6), column("", 2022, 0, 12)]
    by_segment = [(segment, f"{_REVENUE} {segment}") for segment in segments] + [("Total", _REVENUE)]
    contexts: dict[str, str] = {}
    tables = [
        _table(title, rows, columns, scale, contexts)
        for title, rows, columns in (
            (_title("IS"), lines["IS"], income),
            (_title("BS"), lines["BS"], balances),
            (_title("CF"), lines["CF"], flows),
            ("Note 2. Revenue by Segment", by_segment, income),
        )
    ]
    cover = {
        "EntityRegistrantName": name,
        "EntityCentralIndexKey": cik.zfill(10),
        "TradingSymbol": (name[:3] + name.split()[1][0]).upper(),
        "DocumentType": form,
        "DocumentFiscalYearFocus": "2023",
        "DocumentFiscalPeriodFocus": "FY" if form == "10-K" else "Q2",
    }
    whole = _context(flows[0], "", contexts)
    hidden = "".join(
        f'<ix:nonNumeric name="dei:{key}" contextRef="{whole}">{value}</ix:nonNumeric>'
        for key, value in cover.items()
    )
    return (
        '<html xmlns:ix="http://www.xbrl.org/2013/inlineXBRL"><body>\n'
        f'<div style="display:none"><ix:header><ix:hidden>{hidden}</ix:hidden>\n'
        f"<ix:resources>{''.join(contexts.values())}</ix:resources></ix:header></div>\n"
        f"<h1>{name}</h1>\n<p>Form {form} for the period ended {_written(balances[0].end)}. "
        f"This company and its figures are invented.</p>\n{''.join(tables)}</body></html>\n"
    )


def write_sample(folder: Path, seed: int = 0, train: int = 4, dev: int = 2) -> None:
    """Filings and line labels, laid out as the public ones are."""
    import pandas as pd

    for part in (FILINGS, LINE_LABELS):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for cik in sample_ciks("train", train) + sample_ciks("dev", dev):
        for form, period in (("10-K", "2023FY"), ("10-Q", "2023Q2")):
            content = zipped(sample_filing(cik, form, seed).encode())
            (folder / FILINGS / f"{cik}_{form}_{period}.htm.gz").write_bytes(content)
    ciks = sample_ciks("train", 20) + sample_ciks("dev", dev)
    filings = pd.DataFrame({"adsh": ciks, "cik": list(map(int, ciks)), "form": "10-K", "filed": 20240201})
    filings.to_parquet(folder / LINE_LABELS / "2024q1-sub.parquet")
    lines = pd.DataFrame(row for cik in ciks for row in _line_labels(cik, seed))
    lines.assign(inpth=0, version="us-gaap/2023").to_parquet(folder / LINE_LABELS / "2024q1-pre.parquet")


def _line_labels(cik: str, seed: int) -> Iterator[dict[str, str | int]]:
    for report, (kind, lines) in enumerate(_worded(random.Random(f"{seed} {cik} labels")).items()):
        for line, (label, concept) in enumerate(lines):
            tag = concept.lstrip("-") or "HeadingAbstract"
            yield {"adsh": cik, "report": report, "line": line, "stmt": kind, "tag": tag, "plabel": label}


def _title(kind: str) -> str:
    return _STATEMENTS[kind].partition("\n")[0]


def _worded(rng: random.Random) -> dict[str, list[tuple[str, str]]]:
    """Each statement's labels and concepts, in one company's words."""
    worded = {}
    for kind, text in _STATEMENTS.items():
        lines = (line.strip().split(": ", 1) for line in text.splitlines()[1:])
        worded[kind] = [(rng.choice(labels.split("|")), concept) for concept, labels in lines]
    return worded


def _parts(rng: random.Random, whole: float, *shares: float) -> list[int]:
    return [round(whole * share * rng.uniform(0.85, 1.15)) for share in shares]


def _flows(rng: random.Random, sales: float, size: float, segments: list[str]) -> dict[str, float]:
    by_segment = _parts(rng, sales, 0.5, 0.3, 0.2)
    revenue = sum(by_segment)
    cost, research, selling, interest = _parts(rng, revenue, 0.52, 0.07, 0.16, 0.015)
    pretax = revenue - cost - research - selling - interest
    (tax,), shares = _parts(rng, pretax, 0.21), round(size / 25 * rng.uniform(0.98, 1.02))
    worn, granted, stocked, spent, paid, bought = _parts(rng, revenue, 0.04, 0.02, 0.01, 0.06, 0.03, 0.045)
    return {
        **{f"{_REVENUE} {segment}": part for segment, part in zip(segments, by_segment, strict=True)},
        _REVENUE: revenue,
        "CostOfGoodsAndServicesSold": cost,
        "GrossProfit": revenue - cost,
        "ResearchAndDevelopmentExpense": research,
        "SellingGeneralAndAdministrativeExpense": selling,
        "OperatingIncomeLoss": pretax + interest,
        "InterestExpense": interest,
        _PRETAX: pretax,
        "IncomeTaxExpenseBenefit": tax,
        "NetIncomeLoss": pretax - tax,
        "EarningsPerShareDiluted": round((pretax - tax) / shares, 2),
        "WeightedAverageNumberOfDilutedSharesOutstanding": shares,
        "DepreciationDepletionAndAmortization": worn,
        "ShareBasedCompensation": granted,
        "IncreaseDecreaseInInventories": stocked,
        "NetCashProvidedByUsedInOperatingActivities": pretax - tax + worn + granted - stocked,
        "PaymentsToAcquirePropertyPlantAndEquipment": spent,
        "NetCashProvidedByUsedInInvestingActivities": -spent,
        "PaymentsOfDividends": paid,
        "PaymentsForRepurchaseOfCommonStock": bought,
        "NetCashProvidedByUsedInFinancingActivities": -paid - bought,
    }


def _stocks(rng: random.Random, sales: float) -> dict[str, float]:
    cash, owed, stock, plant, goodwill = _parts(rng, sales, 0.15, 0.13, 0.11, 0.45, 0.3)
    payable, accrued, debt = _parts(rng, sales, 0.1, 0.08, 0.35)
    assets = cash + owed + stock + plant + goodwill
    return {
        "CashAndCashEquivalentsAtCarryingValue": cash,
        "AccountsReceivableNetCurrent": owed,
        "InventoryNet": stock,
        "AssetsCurrent": cash + owed + stock,
        "PropertyPlantAndEquipmentNet": plant,
        "Goodwill": goodwill,
        "Assets": assets,
        "AccountsPayableCurrent": payable,
        "AccruedLiabilitiesCurrent": accrued,
        "LiabilitiesCurrent": payable + accrued,
        "LongTermDebtNoncurrent": debt,
        "Liabilities": payable + accrued + debt,
        "StockholdersEquity": assets - payable - accrued - debt,
        "LiabilitiesAndStockholdersEquity": assets,
    }


def _written(day: date) -> str:
    return f"{day:%B} {day.day}, {day.year}"


def _context(column: _Column, segment: str, contexts: dict[str, str]) -> str:
    """The id of a period and segment, which joins `contexts`."""
    name = f"c{column.start or ''}_{column.end}{segment}"
    period = (
        f"<xbrli:startDate>{column.start}</xbrli:startDate><xbrli:endDate>{column.end}</xbrli:endDate>"
        if column.start
        else f"<xbrli:instant>{column.end}</xbrli:instant>"
    )
    member = segment and (
        '<xbrli:segment><xbrldi:explicitMember dimension="us-gaap:StatementBusinessSegmentsAxis">'
        f"sample:{segment}Member</xbrldi:explicitMember></xbrli:segment>"
    )
    contexts[name] = (
        f'<xbrli:context id="{name}"><xbrli:entity>{member}</xbrli:entity>'
        f"<xbrli:period>{period}</xbrli:period></xbrli:context>\n"
    )
    return name


def _cell(line: str, column: _Column, scale: int, contexts: dict[str, str]) -> str:
    if not line:
        return "<td></td>"
    value, (concept, _, segment) = column.figures[line.lstrip("-")], line.lstrip("-").partition(" ")
    per_share, sign = "PerShare" in concept, ' sign="-"' * (value < 0)
    fact = (
        f'<ix:nonFraction name="us-gaap:{concept}" contextRef="{_context(column, segment, contexts)}" '
        f'scale="{0 if per_share else scale}" format="ixt:num-dot-decimal"{sign}>'
        f"{abs(value):,.{2 * per_share}f}</ix:nonFraction>"
    )
    dollar = "$" * (per_share or concept in (_REVENUE, "NetIncomeLoss", "Assets"))
    return f"<td>{dollar}({fact})</td>" if (value < 0) != line.startswith("-") else f"<td>{dollar}{fact}</td>"


def _table(
    title: str, lines: list[tuple[str, str]], columns: list[_Column], scale: int, contexts: dict[str, str]
) -> str:
    header = "".join(f"<th>{column.heading} {_written(column.end)}</th>" for column in columns)
    rows = "".join(
        f"<tr><td>{escape(label)}</td>{''.join(_cell(line, c, scale, contexts) for c in columns)}</tr>\n"
        for label, line in lines
    )
    unit = f"(In {'millions' if scale == 6 else 'thousands'}, except per share amounts)"
    return f"<h2>{title}</h2>\n<p>{unit}</p>\n<table>\n<tr><th></th>{header}</tr>\n{rows}</table>\n"
