"""Ways of asking.

In a pattern `(a|b)` is a choice, `{x}` and `{y}` are lines, `{t}` is a period and `{ts}` several,
and `{span}` leads from the older period `{a}` to the newer `{b}`.
"""

import random
import re

from finreason.training.synthetic.sheets import Period, Series

_WHAT = "(what was|what was|what is|what were|what's|calculate|give me|tell me|find)"
_PERCENT = "(percentage|percent|%|percentage|relative)"


def _any(*patterns: str) -> str:
    """Repeating a pattern makes it likelier."""
    return f"({'|'.join(patterns)})".replace("<what>", _WHAT).replace("<percent>", _PERCENT)


SPAN = _any(
    "from {a} to {b}",
    "from {a} to {b}",
    "between {a} and {b}",
    "between {b} and {a}",
    "in {b} compared (with|to) {a}",
    "in {b} (versus|vs.|over|relative to|against) {a}",
    "in {b} from {a}",
    "from {a} through {b}",
)
STEP = _any(
    "in {b}",
    "in {b}",
    "during {b}",
    "for {b}",
    "in {b} (compared with|versus|from|over) (the prior year|a year earlier|the previous year|last year)",
    "year over year in {b}",
)

SINGLE = {
    "lookup": _any(
        "<what> (the |){x} {t}",
        "<what> (the |){x} {t}",
        "how much (was|were|is) (the |){x} {t}",
        "{t}, what was (the |){x}",
        "how much {x} did (the company|they|it) (report|have|record|generate|pay) {t}",
        "{x} {t}",
        "how (large|big|high) (was|were) {x} {t}",
        "what was the (amount|value|balance) of {x} {t}",
        "what did {x} (total|come to|amount to) {t}",
        "how much (was spent|did the company spend) on {x} {t}",
    ),
    "change": _any(
        "<what> the (change|net change|difference|dollar change|absolute change|variation) in {x} {span}",
        "(by |)how much did {x} (change|move) {span}",
        "how did {x} change {span}",
        "change in {x} {span}",
    ),
    "rise": _any(
        "(by |)how (much|many dollars) did {x} (increase|grow|rise|go up) {span}",
        "what was the (increase|rise) in {x} {span}",
        "how much (higher|more|larger) (was|were) {x} in {b} than in {a}",
    ),
    "fall": _any(
        "(by |)how much did {x} (fall|decline|drop|decrease|go down|shrink) {span}",
        "how much (lower|less|smaller) (was|were) {x} in {b} than in {a}",
    ),
    "growth": _any(
        "<what> the <percent> (change|change|increase|growth) (in|of) {x} {span}",
        "<what> the (growth rate|rate of growth) (of|in) {x} {span}",
        "by what (percentage|percent) did {x} (grow|change|increase|rise) {span}",
        "<what> (the |){x} growth( rate|) {span}",
        "how (fast|quickly) did {x} grow {span}",
        "(by |)how much did {x} (change|grow|increase) {span}, "
        "(in percent|as a percentage|in percentage terms)",
    ),
    "multiple": _any(
        "<what> the ratio of {x} in {b} to (that in |{x} in |){a}",
        "how many times (its|the) {a} level was {x} in {b}",
    ),
    "higher": _any(
        "(was|were|is) {x} (higher|greater|larger|more|bigger) in {b} than in {a}",
        "did {x} in {b} exceed (that of |){a}",
        "did (the company|they|it) (have|report|earn|spend|hold) more {x} in {b} than in {a}",
        "(was|is) {b} {x} (above|higher than|greater than) {a}'s",
    ),
    "rose": _any("did {x} (increase|grow|rise|go up) from {a} to {b}"),
    "lower": _any(
        "(was|were) {x} (lower|less|smaller) in {b} than in {a}",
        "did {x} (fall|decline|decrease|drop) from {a} to {b}",
        "did (the company|they|it) (have|report|earn|spend|hold) less {x} in {b} than in {a}",
    ),
    "sum": _any(
        "<what> the (total|combined|cumulative|sum of) {x} {ts}",
        "<what> {x} {ts} (combined|together|in total)",
    ),
    "average": _any(
        "<what> (the |the |)(average|average|mean|mean|average annual) {x} {ts}",
        "what did {x} average {ts}",
        "on average, what was {x} {ts}",
    ),
    "max": _any("<what> the (highest|maximum|largest|greatest|peak) {x} {ts}"),
    "min": _any("<what> the (lowest|minimum|smallest) {x} {ts}"),
    "share": _any(
        "what (share|portion|percentage|percent|proportion|fraction|part) of (the |){y} "
        "(was|is|came from|was due to|is attributable to|went to|was made up of|was in) {x} {t}",
        "what (share|portion|percentage|proportion) of {y} {t} (was|came from|relates to) {x}",
        "<what> {x} as a (percentage|percent|share|%|proportion) of {y} {t}",
        "what (share|percentage|portion) of {y} did {x} (represent|account for|make up|contribute) {t}",
        "{x} (was|made up|accounted for) what (percentage|share) of {y} {t}",
        "what was {x}'s share of {y} {t}",
    ),
    "ratio": _any(
        "<what> the ratio of {x} to {y} {t}",
        "<what> {x} divided by {y} {t}",
        "how many times (larger|greater) was {x} than {y} {t}",
        "<what> the {x} to {y} ratio {t}",
        "how many times did {x} cover {y} {t}",
    ),
    "plus": _any(
        "<what> the (sum|total) of {x} and {y} {t}",
        "<what> {x} (and|plus) {y} (combined |together ){t}",
        "<what> (the |)combined {x} and {y} {t}",
        "<what> {x} plus {y} {t}",
    ),
    "minus": _any(
        "<what> the (difference|gap) between {x} and {y} {t}",
        "(by |)how much did {x} exceed {y} {t}",
        "how much (more|higher|larger) (was|were) {x} than {y} {t}",
        "<what> {x} (minus|less|excluding) {y} {t}",
    ),
    "exceeds": _any(
        "(was|were) {x} (higher|greater|larger|more|bigger) than {y} {t}", "did {x} exceed {y} {t}"
    ),
    "named": _any("<what> (the |the company's |){x} {t}", "{x} {t}"),
    "named_change": _any(
        "<what> the change in (the |){x} {span}", "(by |)how much did (the |){x} change {span}"
    ),
}

FOLLOW_UP = {
    "period": _any(
        "and {t}",
        "and {t}",
        "what about {t}",
        "and what was (it|that) {t}",
        "how about {t}",
        "and how much was it {t}",
        "what was it {t}",
        "{t}",
    ),
    "line": _any(
        "and {x}",
        "what about {x}",
        "and (what|how much) (was|were) {x}",
        "how about {x}",
        "and for {x}",
        "what was {x} (that year|in the same period|then)",
    ),
    "prior": _any(
        "and (the|a) year (before|earlier)",
        "what about the (prior|previous) year",
        "and in the (prior|previous) year",
    ),
    "change": _any(
        "(so |and |)what (is|was)(, then,|) the (change|difference|net change)"
        "( over the year| between them| between the two| in that period|)",
        "(by |)how much did (it|that|they) change",
        "how much is the change",
    ),
    "growth": _any(
        "(and |so |)what (is|was) (that|this|the change) (as a percentage|in percent|in percentage terms)"
        "( of the {a} (figure|value|amount)|)",
        "and (as a percentage|in percent)( of the {a} (figure|value|amount)|)",
        "(and |)what (is|was) the (percentage|percent) change",
        "what (percentage change|growth rate) does (this|that) represent",
        "(and |)how much does (this|that) change represent in relation to the (original|{a}) (value|amount)",
        "what is that (divided by|over) the {a} (value|figure)",
    ),
    "direct_growth": _any(
        "(and |so |)what (is|was) the (percentage change|percent change|growth rate)( between them|)",
        "by what percentage did it (change|grow)",
    ),
    "sum": _any(
        "(and |so |)what (is|was) (the|their) (sum|total)( of the two| for both|)",
        "(and |)how much (is that|are they) (together|combined|in total)",
    ),
    "including": _any("(and |)what is the (total|sum) (including|with) {b}"),
    "average": _any(
        "(and |so |)what (is|was) the average( of those| between them| per year|)", "and on average"
    ),
    "first_over_second": _any(
        "(and |so |)what (share|portion|percentage) of (that|this|the total) (is|was) {x}",
        "what is the ratio of the (first to the second|former to the latter)",
        "what is the ratio",
    ),
    "second_over_first": _any(
        "(and |so |)what (share|portion|percentage) of (the |){y} (is that|does (this|that) represent)",
        "and (that |)as a (share|percentage) of {y}",
    ),
}

# A ratio's names, then its formula over the roles of an invented statement's lines.
RATIOS = (
    ("gross (margin percentage|profit margin|margin ratio)", "divide", "gross", "revenue"),
    ("operating (margin|margin|profit margin|income margin)", "divide", "operating", "revenue"),
    ("(net|net profit|profit|net income) margin", "divide", "net", "revenue"),
    ("(net margin|return on sales)", "divide", "net", "revenue"),
    ("(pre-tax|pretax) margin", "divide", "pretax", "revenue"),
    ("effective (income |)tax rate", "divide", "tax", "pretax"),
    ("current ratio", "divide", "current_assets", "current_liabilities"),
    ("(net |)working capital", "subtract", "current_assets", "current_liabilities"),
    ("cash ratio", "divide", "cash", "current_liabilities"),
    ("(debt-to-equity|debt to equity) ratio", "divide", "debt", "equity"),
    ("equity ratio", "divide", "equity", "assets"),
    ("free cash flow", "add", "cash_flow", "capex"),
)

_SWAPS = (
    ("net sales", "(sales|revenue|revenues)"),
    ("revenues", "(revenue|sales)"),
    ("research and development", "R&D"),
    ("selling, general and administrative", "SG&A"),
    ("earnings per share", "EPS"),
    ("net income", "(net profit|net earnings)"),
    ("net earnings", "net income"),
    ("operating income", "operating profit"),
    ("income from operations", "operating income"),
    ("provision for income taxes", "(income tax expense|the tax provision)"),
    ("income before income taxes", "(pre-tax|pretax) income"),
    (
        "net cash provided by operating activities",
        "(operating cash flow|cash flow from operations|cash from operations)",
    ),
    ("cash generated by operating activities", "(operating cash flow|cash from operating activities)"),
    ("purchases of property and equipment", "(capital expenditures|capex)"),
    ("repurchases of common stock", "(share|stock) (buybacks|repurchases)"),
    ("stockholders'", "shareholders'"),
    ("inventories", "inventory"),
    ("expenses", "(costs|expense)"),
    (", net", ""),
    ("total ", ""),
)
_CHOICE = re.compile(r"\(([^()]*)\)")
_SPELLED = {3: "three", 6: "six", 9: "nine"}
_QUARTER = {"March": 1, "April": 2, "June": 2, "September": 3}


def choose(pattern: str, rng: random.Random) -> str:
    while "(" in pattern:
        pattern = _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), pattern)
    return pattern


def name_of(series: Series, others: list[Series], rng: random.Random) -> str:
    """What someone might call the line, and never what would fit another line as well."""
    name = series.name.replace("(", "").replace(")", "")
    twins = sum(other.name == series.name for other in others) > 1
    qualifies = series.section and series.section not in name and not series.role
    if series.section and (
        twins or name in ("total", "other", "basic", "diluted") or (qualifies and rng.random() < 0.2)
    ):
        name = choose(
            f"({name} {series.section}|{name} {series.section}|{series.section} (for|of|from|in) {name})", rng
        )
    elif series.whole and series.whole.role == "expenses" and rng.random() < 0.5:
        name += choose(" (expense|expenses|costs|spending)", rng)
    if series.topic and series.topic not in name and rng.random() < 0.8:
        name = choose(f"({name} {series.topic}|{series.topic} {name}|{name} (for|in) {series.topic})", rng)
    shorter = name
    for old, new in _SWAPS:
        if old in shorter and rng.random() < 0.35:
            shorter = shorter.replace(old, choose(new, rng))
    words = shorter.split()
    if len(words) > 3 and rng.random() < 0.4:
        del words[rng.randrange(len(words))]
    rivals = (
        other
        for other in others
        if other is not series and not (series.role and series.name.endswith(shorter))
    )
    return (
        name
        if not words or any(set(words) <= set(other.name.split()) for other in rivals)
        else " ".join(words)
    )


def period_name(period: Period, rng: random.Random) -> str:
    year, months, day, name = period
    if months:
        quarter = _QUARTER[day.split()[0]]
        forms = [f"the ({_SPELLED[months]}|{months}) months ended {day}, {year}"] * 2
        forms.append(f"the {_SPELLED[months]}-month period (of|in) {year}")
        if months == 3:
            forms += [
                f"Q{quarter} {year}",
                f"the {('first', 'second', 'third')[quarter - 1]} quarter of {year}",
            ]
            forms.append(f"the quarter ended {day}, {year}")
        else:
            forms += [f"the first {_SPELLED[months]} months of {year}", f"{year} year to date"]
            forms += [f"the first half of {year}"] * 2 * (months == 6)
        return choose(rng.choice(forms), rng)
    if not year:
        return name
    forms = [str(year)] * 8 + [f"fiscal (year |){year}", f"FY{year % 100:02d}" if year >= 2000 else str(year)]
    return choose(rng.choice(forms + [f"the year ended {day}, {year}"] * bool(day)), rng)


def period_phrase(period: Period, rng: random.Random) -> str:
    if period.year and not period.months and rng.random() < 0.15:
        day = period.day or "December 31"
        return choose(f"((at|as of) {day}, {period.year}|at (the end of|year-end) {period.year})", rng)
    name = period_name(period, rng)
    return (
        choose("(in|in|in|for|for|during) " if period.year else "(for|under|in) ", rng) + name if name else ""
    )
