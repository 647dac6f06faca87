"""Telling the name of a segment from the name of a line."""

import re

from finreason.answering.working.formulas import (
    Term,
    mentions,
)
from finreason.answering.working.naming import Namer, is_printed, narrowed
from finreason.answering.working.question.reading import outline
from finreason.answering.working.tokens import Token, is_asking
from finreason.features.lines.names import name_of

_PLANS = ("budget", "plan", "forecast", "target")
_NOT_LINES = ("actual", "actuals", "variance")


def with_segments(namer: Namer, tokens: list[Token]) -> list[Token]:
    """A printed name, beside a line that the report gives for it, is that line of a segment."""
    heads = [token for token in tokens if token.term is not None and not is_printed(token.term)]
    printed = [token for token in tokens if is_printed(token.term)]
    heads = heads or [
        *printed,
        *(t._replace(term=t.term._replace(narrowing=())) for t in printed if t.term.line),
    ]
    found: list[Token] = []
    for token in tokens:
        if (
            token in printed
            and not token.term.line
            and not any(
                one.segment and one.text != token.text and len(printed) == 2 == len(heads) for one in found
            )
        ):
            terms = (
                narrowed(head.term, token.text, name_of(token.text))
                for head in heads[:4]
                if head.text != token.text
            )
            if (
                term := next((term for term in terms if _is_segment(namer, term, token.text)), None)
            ) is not None:
                token = token._replace(term=term, segment=True)
        found.append(token)
    return found


def against_plan(tokens: list[Token]) -> list[Token]:
    """ "Over budget" compares a line with the same line in the budget's column."""
    terms, text = [token for token in tokens if token.term is not None], outline(tokens)
    plan = next((token for token in terms if token.segment and token.text.lower() in _PLANS), None)
    lines = [token for token in terms if token is not plan and token.text.lower() not in _NOT_LINES]
    side = re.search(r"\b(?:(over|above|exceed\w*|beat|ahead|off|variance)|under|below|short|behind)\b", text)
    known = all(is_asking(token.word) for token in tokens if token.word.isalpha())
    if not (plan and side and known and len(lines) == 1) or re.search(r"percent|%|which|most|any|many", text):
        return tokens
    first, second = [lines[0], plan._replace(segment=False)][:: 1 if side[1] else -1]
    periods = [token for token in tokens if token.when]
    if len(periods) > 1:
        return tokens
    if re.match(r"(?:did|was|were|is|are)\b", text):
        return [Token("did"), first, Token("exceed"), second, *periods]
    return [Token("what"), Token("was"), first, Token("minus"), second, *periods]


def _is_segment(namer: Namer, term: Term, name: str) -> bool:
    """Whether the report has the line, and for a part of the company or in a column of that name."""
    finder = namer.finder
    lines = [finder.line(one) for one in mentions(term) if finder.has(one)] if namer.has(term) else []
    if finder.index.is_sheet and not any(one.line for one in mentions(term)):
        return any(set(name_of(name)) <= set(name_of(line.series.column)) for line in lines)
    return any(line.partial or line.series.column for line in lines)
