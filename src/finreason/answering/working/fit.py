"""The fit check: a program stands only if it uses what the question names, and does what its words allow."""

import re
from collections.abc import Sequence

from finreason.answering.working.formulas import is_arithmetic, walk
from finreason.answering.working.lines import Finder, Line, Unanswerable
from finreason.answering.working.question.reading import Reading, outline
from finreason.answering.working.table import EARLIER, LATER, SHAPES, shape_of
from finreason.answering.working.timeframe import Timeframe
from finreason.answering.working.tokens import Token
from finreason.answering.working.values import Value
from finreason.features.lines.matching import Mention
from finreason.program import Program

WANTS_LABEL = re.compile(
    r"\b(?:which|what) (?:fiscal |calendar )?(?:year|month|quarter|period|of \x01)|\bwhen (?:was|were|did)"
    r"|(?<!in our )(?<!in its )(?<!in their )(?<!in the )"
    r"\b(?:best|worst|busiest|slowest|strongest|weakest|name|identify) (?:the )?(?:month|year|quarter)"
)
WANTS_NAME = re.compile(rf"^(?:in |for )?which (?!is|was)|{WANTS_LABEL.pattern}")  # of a period or a line
COUNTS_PERIODS = re.compile(r"how many (?:of (?:the )?)?(?:months|quarters|years) (?:did|was|were|had|have)")
_COUNTED = re.compile(r"unit|number|count|q(?:uanti)?ty|volume|sold|staff|no\.|#", re.I)
_WANTS_RATIO = re.compile(
    r"percent|pct|%|\b(?:(?<!current )portion|proportion|fraction|ratio|multiple|times|what share|margin)\b"
)
_YES_OR_NO = re.compile(
    r"(?:^|[,:] )(?:(?:so|and|please|check|tell me|confirm) )*(?:did|does|do|was|were|is|are|has|have|had"
    r"|true|whether)\b"
    r"(?!.*\b(?:what|how (?:much|many))\b)|yes (?:or|/) no|\bwhether\b"
)
_ASKS_FIRST = re.compile(r"(?:what|whats|how|which|by how)\b")
_COMPARES = re.compile(
    r"chang|chg|grow|grew|increas|decreas|declin|drop|f[ae]ll|ris[ei]|rose|diff|mov[ei]|swing|swung"
    r"|shr[aiu]nk|improv|worse|better"
    r"|expan|contract|jump|climb|gain|los[te]|slip|dip|reduc|high|\blow|compar|vari|trend|sequential|widen"
    r"|narrow|\badd|buil[dt]|surg"
    r"|plung|slid|\bsav|rais|hike|pace|fast|doubl|shift|deterior|erod|compress|weaken|strength|slump|tumbl"
    r"|soar|spik|shed|increment"
    r"|rebound|recover|year (?:over|on) year|\b(?:up|down|more|less|than|vs|versus|since|yoy|qoq|mom|delta"
    r"|ahead|behind|above|below|cut)\b"
)
_DIVIDES = re.compile(
    r"percent|pct|%|shar|ratio|times|\bper\b|cover|relat|compar|fraction|portion|part\b|slice|mix|much of"
    r"|every|each|\bover\b|/"
    r"|divid|multiple|against|next to|weigh|load|account|represent|\bvs|versus|cents|scale|contribut"
    r"|margin|make up|made up|rate"
)
_EXCEEDS = re.compile(
    r"exceed|more|less|higher|lower|above|below|over|under|ahead|behind|bigger|larger|smaller|beat|short"
    r"|top|outp"
)
_IDIOMS = re.compile(r"\b(?:add\w* up|rais\w+ (?:from|through|in))\b")  # they compare nothing
_SPENT_ON = re.compile(
    r"\b(?:spen[dt]\w*|buying|la(?:y|id) out|(?:was|were|did \w+) invest\w*)(?: \w+){0,2}$"
)
_OPPOSITES = (("paid", "received"), ("received", "paid"), ("paid", "earned"), ("earned", "paid"))
_ADDS = re.compile(r"together|combined")
_CUES = {
    "table_average": re.compile(
        r"av(?:era)?g|mean|typical|usual|normal|\b(?:per|a|each) (?:year|month|quarter)"
    ),
    "table_max": re.compile(r"(?<!low)(?<!small)(?<!weak)(?<!few)est\b|most|peak|max|top|record|high"),
    "table_min": re.compile(r"(?:small|weak|few|slow|cheap|thinn|poor)est|least|min|bottom|trough|worst|low"),
}
_THRESHOLD = re.compile(
    r"(above|over|exceed|more than|greater than|higher than|below|under|less than"
    r"|lower than) (\d[\d.]*)( %| percent| x| times)?"
)


def is_cue(word: str) -> bool:
    """Whether it may call for a calculation."""
    return any(
        pattern.search(word)
        for pattern in (_COMPARES, _DIVIDES, _EXCEEDS, _ADDS, _YES_OR_NO, *_CUES.values())
    )


def _is_yes_or_no(text: str) -> bool:
    return bool(_YES_OR_NO.search(text)) and not _ASKS_FIRST.match(text)


def asks_only_for_a_range(tokens: list[Token]) -> bool:
    """Whether it names two periods, and no calculation."""
    text = outline(tokens)
    cues = (_COMPARES, _DIVIDES, _EXCEEDS, WANTS_NAME, *_CUES.values())
    return text.count("\1") == 2 and not _is_yes_or_no(text) and not any(cue.search(text) for cue in cues)


def without_threshold(reading: Reading) -> tuple[list[Token], tuple[str, float] | None]:
    """ "Is the current ratio above 1.5?" and "Did it make a profit?" look a figure up, and compare it."""
    text, names = reading.text, " ".join(token.text.lower() for token in reading.tokens)
    if not _is_yes_or_no(text) or len([t for t in reading.terms if not t.segment]) != 1:
        return reading.tokens, None
    plain = [token for token in reading.tokens if not token.word]
    if (
        (match := _THRESHOLD.search(text))
        and match[2].replace(".", "", 1).isdigit()
        and not _COMPARES.search(text.replace(match[0], ""))
    ):
        number = float(match[2]) / (100 if match[3] in (" %", " percent") else 1)
        return plain, ("below" if re.match("below|under|less|lower", match[1]) else "above", number)
    signed = re.search(r"\b(?:(loss|negative|lose)|profit\w*|positive)\b", names)
    if (
        signed
        and not _COMPARES.search(text.replace("lose", ""))
        and sum(bool(token.when) for token in plain) < 2
    ):
        return plain, ("below" if signed[1] else "above", 0.0)
    return reading.tokens, None


def _uses_all(program: Program, frame: Timeframe, rows: Sequence[Token]) -> bool:
    """A line that only says what is asked of a segment need not be used itself."""
    items = [operand.source for operand in program.citations()]
    used, columns = {item.row for item in items}, {item.column for item in items}
    needed = {n for n, row in enumerate(rows, 1) if row.segment or sum(not one.segment for one in rows) > 1}
    if min(used, default=-1) < 1 or 0 in columns or not (needed or set(range(1, len(rows) + 1))) <= used:
        return False
    return columns != {EARLIER} and (len(frame.periods) < 2 or columns != {LATER})


def fits(
    program: Program, frame: Timeframe, rows: Sequence[Token], lines: Sequence[Line], compound: bool
) -> bool:
    """`compound`: a compound growth rate is asked for."""
    if shape_of(program) not in SHAPES or not _uses_all(program, frame, rows):
        return False
    text, ops = _IDIOMS.sub("", outline(frame.tokens)), [step.op for step in program.steps]
    items = [operand.source for operand in program.citations()]
    over_time, across = any(item.column == EARLIER for item in items), len({item.row for item in items}) > 1
    lengths = {period.months for period in frame.periods} - {0}
    faults = (
        over_time and len(frame.periods) < 2 and not _COMPARES.search(text),
        across
        and "divide" in ops
        and "const_2" not in str(program)
        and not (_DIVIDES.search(text) or over_time),
        across and ops == ["subtract", "divide"] and not _EXCEEDS.search(text),
        over_time
        and ops == ["subtract", "divide"]
        and "in dollars" in text
        and not _WANTS_RATIO.search(text),
        not ops and not frame.periods and re.search(r"\b(?:quarter|half|week)\b", text),  # a period, unread
        not ops and len(rows) == 1 and "variance" in text and not is_arithmetic(rows[0].term),
        ("greater" in ops) != _is_yes_or_no(text),
        any(op in _CUES and not _CUES[op].search(text) for op in ops),
        _ADDS.search(text)
        and not {"add", "table_sum"} & set(ops)
        and not any(is_arithmetic(part) for row in rows for part in walk(row.term)),
        _ADDS.search(text) and ops == ["table_sum"] and len(frame.periods) == 1,
        len(lengths) > 1
        and ops != ["divide"]
        and not all(line.is_balance for line in lines),  # a quarter against a year
        compound and (across or ops != ["subtract", "divide"]),
        WANTS_LABEL.search(text) and ops not in (["table_max"], ["table_min"]),
    )
    return not any(faults)


def check_lines(reading: Reading, finder: Finder) -> None:
    """Spending is not a balance, a count is not a revenue, and what was paid is not what was received."""
    for at, token in enumerate(reading.tokens):
        if not (isinstance(token.term, Mention) and finder.has(token.term)):
            continue
        line, before = finder.line(token.term), outline(reading.tokens[:at])
        label, column = line.series.label, line.series.column
        if _SPENT_ON.search(before) and line.is_balance:
            raise Unanswerable(f"it asks what was spent, and only the balance of “{token.text}” was found")
        if before.endswith("how many") and column and not _COUNTED.search(column):
            raise Unanswerable(f"it asks how many, and only “{label}: {column}” was found")
        asked, printed = {one.word for one in reading.tokens[at : at + 2]}, label.lower().split()
        if any(own in asked and other in printed and own not in printed for own, other in _OPPOSITES):
            raise Unanswerable(f"the report has only “{label}”", (label,))


def check_unit(value: Value, frame: Timeframe) -> None:
    amount = (
        value.unit and value.unit.kind in ("", "shares", "per share") and "greater" not in str(value.program)
    )
    if amount and _WANTS_RATIO.search(outline(frame.tokens)):
        raise Unanswerable("it asks for a ratio, and only an amount was found")
