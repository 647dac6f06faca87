"""Ways of asking, and of naming lines and periods.

In a pattern `(a|b)` is a choice, `{x}`, `{y}` and `{z}` are lines, `{t}` is a period and `{ts}` several,
and `{span}` leads from the older period `{a}` to the newer `{b}`.
"""

import random
import re

from finreason.training.synthetic.sheets import Period, Series

_WHAT = "(what was|what was|what is|what were|what's|calculate|give me|tell me|find)"
_PERCENT = "(percentage|percent|%|percentage|relative)"


def any_of(*patterns: str) -> str:
    """Repeating a pattern makes it likelier."""
    return f"({'|'.join(patterns)})".replace("<what>", _WHAT).replace("<percent>", _PERCENT)


SPAN = any_of(
    "from {a} to {b}",
    "from {a} to {b}",
    "between {a} and {b}",
    "between {b} and {a}",
    "in {b} compared (with|to) {a}",
    "in {b} (versus|vs.|over|relative to|against) {a}",
    "in {b} from {a}",
    "from {a} through {b}",
)
STEP = any_of(
    "in {b}",
    "in {b}",
    "during {b}",
    "for {b}",
    "in {b} (compared with|versus|from|over) (the prior year|a year earlier|the previous year|last year)",
    "year over year in {b}",
)

SINGLE = {
    "lookup": any_of(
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
    "change": any_of(
        "<what> the (change|net change|difference|dollar change|absolute change|variation) in {x} {span}",
        "(by |)how much did {x} (change|move) {span}",
        "how did {x} change {span}",
        "change in {x} {span}",
    ),
    "rise": any_of(
        "(by |)how (much|many dollars) did {x} (increase|grow|rise|go up) {span}",
        "what was the (increase|rise) in {x} {span}",
        "how much (higher|more|larger) (was|were) {x} in {b} than in {a}",
    ),
    "fall": any_of(
        "(by |)how much did {x} (fall|decline|drop|decrease|go down|shrink) {span}",
        "how much (lower|less|smaller) (was|were) {x} in {b} than in {a}",
    ),
    "growth": any_of(
        "<what> the <percent> (change|change|increase|growth) (in|of) {x} {span}",
        "<what> the (growth rate|rate of growth) (of|in) {x} {span}",
        "by what (percentage|percent) did {x} (grow|change|increase|rise) {span}",
        "<what> (the |){x} growth( rate|) {span}",
        "how (fast|quickly) did {x} grow {span}",
        "(by |)how much did {x} (change|grow|increase) {span}, "
        "(in percent|as a percentage|in percentage terms)",
    ),
    "multiple": any_of(
        "<what> the ratio of {x} in {b} to (that in |{x} in |){a}",
        "<what> the ratio of (the |){x} (in|for|from) {b} (to|to|compared to) {a}",
        "how many times (its|the) {a} level was {x} in {b}",
    ),
    "older_multiple": any_of("<what> the ratio of (the |){x} (in|for|from) {a} (to|to|compared to) {b}"),
    "projected": any_of(
        "what would {x} be in {next} (with|at) the same (growth rate|rate of change) as {span}",
        "if {x} (changed|grew) at the same (pace|rate) as {span}, what would it be in {next}",
    ),
    "share_change": any_of(
        "<what> the (change|difference) in {x} as a (percentage|share) of {y} {span}",
        "(by |)how much did {x}'s share of {y} change {span}",
    ),
    "change_share": any_of(
        "what (share|percentage|portion) of the change in {y} {span} (was due to|came from) {x}",
        "<what> the change in {x} as a (percentage|share) of the change in {y} {span}",
    ),
    "growth_gap": any_of(
        "<what> the difference in (percentage change|growth rate|percentage return) between {x} and {y} {span}",
        "<what> the difference in percentage (change|growth|performance) of {x} (versus|compared to) {y} {span}",
        "how much (faster|more, in percentage terms,) did {x} grow than {y} {span}",
    ),
    "change_gap": any_of(
        "<what> the difference between the change in {x} and (that|the change|the one) in {y} {span}",
        "how much more did {x} (change|increase) than {y} {span}",
    ),
    "higher": any_of(
        "(was|were|is) {x} (higher|greater|larger|more|bigger) in {b} than in {a}",
        "did {x} in {b} exceed (that of |){a}",
        "did (the company|they|it) (have|report|earn|spend|hold) more {x} in {b} than in {a}",
        "(was|is) {b} {x} (above|higher than|greater than) {a}'s",
    ),
    "rose": any_of("did {x} (increase|grow|rise|go up) from {a} to {b}"),
    "lower": any_of(
        "(was|were) {x} (lower|less|smaller) in {b} than in {a}",
        "did {x} (fall|decline|decrease|drop) from {a} to {b}",
        "did (the company|they|it) (have|report|earn|spend|hold) less {x} in {b} than in {a}",
    ),
    "sum": any_of(
        "<what> the (total|combined|cumulative|sum of) {x} {ts}",
        "<what> {x} {ts} (combined|together|in total)",
    ),
    "average": any_of(
        "<what> (the |the |)(average|average|mean|mean|average annual) {x} {ts}",
        "what did {x} average {ts}",
        "on average, what was {x} {ts}",
    ),
    "max": any_of("<what> the (highest|maximum|largest|greatest|peak) {x} {ts}"),
    "min": any_of("<what> the (lowest|minimum|smallest) {x} {ts}"),
    "share": any_of(
        "what (share|portion|percentage|percent|proportion|fraction|part) of (the |){y} "
        "(was|is|came from|was due to|is attributable to|went to|was made up of|was in) {x} {t}",
        "what (share|portion|percentage|proportion) of {y} {t} (was|came from|relates to) {x}",
        "<what> {x} as a (percentage|percent|share|%|proportion) of {y} {t}",
        "what (share|percentage|portion) of {y} did {x} (represent|account for|make up|contribute) {t}",
        "{x} (was|made up|accounted for) what (percentage|share) of {y} {t}",
        "what was {x}'s share of {y} {t}",
        "{t} what was the (percent|percentage) of the {x} (to|to|of|in relation to) the {y}",
        "{t} what was the (percent|percentage) of the {y} (that was|applicable to|due to|for|from) {x}",
        "what (portion|percentage) of the {y} {t} (is|are) (related to|dedicated to|represented by|for) {x}",
        "{x} {t} (was|were|is|comprises) what (percent|percentage) of (the |){y}",
        "how much of (the |){y} {t} (is|was) (comprised of|made up of|from|for) {x}",
        "of the {y} {t}, what (percent|percentage|part) was {x}",
        "{t}, how much (did|does) the {x} represent in relation to the {y}",
    ),
    "joint_share": any_of(
        "what (share|portion|percentage|percent) of (the |){y} {t} (was|is|came from) {x} (and|or|plus) {z}",
        "<what> {x} and {z} (combined |together |)as a (percentage|share) of {y} {t}",
    ),
    "without": any_of(
        "(without|excluding) (the |){x}, what would (the |){y} (be|have been) {t}",
        "<what> (the |){y} {t} (without|excluding|net of|other than|not counting) (the |){x}",
        "how much of (the |){y} {t} (was not|did not come from) {x}",
    ),
    "midpoint": any_of("<what> the (average|mean) of (the |){x} and (the |){y} {t}"),
    "three": any_of(
        "<what> the (sum|total|total amount) of {x}, {y} and {z} {t}", "<what> {x}, {y} and {z} combined {t}"
    ),
    "ratio": any_of(
        "<what> the ratio of {x} to {y} {t}",
        "<what> {x} divided by {y} {t}",
        "how many times (larger|greater) was {x} than {y} {t}",
        "<what> the {x} to {y} ratio {t}",
        "how many times did {x} cover {y} {t}",
        "{t} what was the ratio of the {x} (to|to|compared to) the {y}",
        "{x} {t} (was|were) how many times (the |){y}",
    ),
    "plus": any_of(
        "<what> the (sum|total) of {x} and {y} {t}",
        "<what> {x} (and|plus) {y} (combined |together ){t}",
        "<what> (the |)combined {x} and {y} {t}",
        "<what> {x} plus {y} {t}",
    ),
    "minus": any_of(
        "<what> the (difference|difference|gap|spread) between (the |){x} and (the |){y} {t}",
        "(by |)how much did {x} exceed {y} {t}",
        "how much (more|higher|larger) (was|were) {x} than {y} {t}",
        "<what> {x} (minus|less|excluding) {y} {t}",
    ),
    "exceeds": any_of(
        "(was|were|is|are) (the |){x} (higher|greater|larger|more|bigger|more significant) than (the |){y} {t}",
        "{t}, (was|were|is) {x} (higher|greater|larger) than {y}",
        "did {x} (exceed|outweigh|surpass) {y} {t}",
    ),
    "named": any_of("<what> (the |the company's |){x} {t}", "{x} {t}"),
    "named_change": any_of(
        "<what> the change in (the |){x} {span}", "(by |)how much did (the |){x} change {span}"
    ),
}

UNITS = {3: "thousands", 6: "millions", 9: "billions"}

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
