"""Formulas over lines, in words or symbols: those of the measures file, and those that a question brings."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Union

from finreason.answering.working.tokens import Token, When
from finreason.documents.periods import COUNTS
from finreason.features.lines.matching import Mention
from finreason.program import OPERATORS

Term = Union["Formula", Mention, float]


class Formula(NamedTuple):
    """`op` is an arithmetic operation, or one of these:

    measure   the first of its parts that the report can give
    average   of its part at the start and the end of the period
    prior, change, growth   against the period before
    optional  counts only if the report has it, in the table of the term that it is added to
    at        its part in the period `when`, whatever the question's
    days      in the period
    """

    op: str
    parts: tuple[Term, ...] = ()
    name: str = ""  # of a measure
    unit: str = ""  # of a measure: "percent", "times", "days", or "" for whatever its lines give
    when: When | None = None


_SHARE = r"(?:percent|percentage|pct|%|share|proportion|fraction|multiple)"
_OPERATORS = (  # level, operation. A division in words is of all that stands before it.
    (
        0,
        "divide",
        re.compile(
            rf"(?:, )?(?:(?:all|then|and|that|is) )*(?:divided? (?:it |that |the result )?by|over"
            rf"|(?:expressed )?as (?:a )?{_SHARE} of) "
        ),
    ),
    (0, "multiply", re.compile(r"(?:, )?(?:(?:all|then|and) )*(?:multipl(?:y|ied) by|times) ")),
    (1, "add", re.compile(r"(?:, )?(?:(?:and|then) )*(?:\+|plus|add(?:ing)?(?: back)?) ")),
    (
        1,
        "subtract",
        re.compile(r"(?:, )?(?:(?:and|then|also) )*(?:-|minus|less|subtract(?:ing)?|deduct(?:ing)?|net of) "),
    ),
    (2, "divide", re.compile(r"/ ")),
    (2, "multiply", re.compile(r"[*x] ")),
)
_LISTED = re.compile(r"(?:, and|,|and) ")
_NO_RATIO = re.compile(
    r"\b(?:add|compar\w+|from|contribut\w+|(?:much|percent\w*|share|portion) of|went|go)\b"
)
_FILLER = re.compile(
    r"(?:(?:the|its|their|company|'s|total|reported|all|in percent|in dollars|unadjusted|annual|quarterly"
    r"|net|both|also|same) )*"
)
_ENDING = (
    r"(?:(?:fiscal )?(?:year|period|quarter) end|end of (?:the )?(?:year|period|quarter)|ending|closing)"
)
_BEFORE = {
    "average": re.compile(
        r"(?:average|avg|mean) (?:of (?:the )?(?:beginning|opening) (?:of year )?and (?:ending|closing"
        r"|end of year) |of )?"
    ),
    "prior": re.compile(r"(?:(?:beginning|start) of (?:the )?(?:year|period)|beginning|opening) "),
    "change": re.compile(r"(?:change|increase) in "),
    "": re.compile(rf"{_ENDING} "),
}
_AFTER = re.compile(
    rf"(?:(?:at|as of) (?:the )?{_ENDING} |for the (?:same )?(?:year|period) |in percent |balance "
    rf"|(?P<growth>growth (?:rate )?))*"
)
_NUMBER = re.compile(r"\d+(\.\d+)?")


class Parser:
    """Reads the longest formula from a place in the tokens. `listing` lets "and" add, as in a definition."""

    def __init__(self, tokens: Sequence[Token], listing: bool = False) -> None:
        self.tokens, self.listing = tokens, listing
        self.words = [token.word or "\0" for token in tokens]

    def _skip(self, pattern: re.Pattern[str], at: int) -> int | None:
        match = pattern.match(" ".join([*self.words[at : at + 12], ""]))
        return at + match[0].count(" ") if match else None

    def _periods(self, at: int, links: str) -> tuple[list[When], int]:
        whens, end = [], at
        while at < len(self.tokens) and ((when := self.tokens[at].when) or self.words[at] in links.split()):
            at += 1
            if when:
                whens.append(when)
                end = at
        return whens, end

    def _operand(self, at: int) -> tuple[Term, int] | None:
        whens, at = self._periods(self._skip(_FILLER, at) or at, "")
        at = self._skip(_FILLER, at) or at
        for op, pattern in _BEFORE.items():
            if (after := self._skip(pattern, at)) and (
                inner := self._operand(self._periods(after, "and")[1])
            ):
                term = (
                    inner[0].parts[0]
                    if op and isinstance(inner[0], Formula) and inner[0].op == "at"
                    else inner[0]
                )
                if op == "average" and not (
                    self.listing or all(not m.line or m.line.statement == "balance" for m in mentions(term))
                ):
                    return None  # it is the average of what follows, over periods
                end = self._periods(inner[1], "between and from to of for over")[1] if op else inner[1]
                term = Formula(op, (term,)) if op else term
                return Formula("at", (term,), when=whens[-1]) if whens else term, end
        if not (found := self._atom(at)):
            return None
        term, at = found
        suffix = _AFTER.match(" ".join([*self.words[at : at + 8], ""]))
        if suffix and self.listing:
            term, at = Formula("growth", (term,)) if suffix["growth"] else term, at + suffix[0].count(" ")
        more, end = self._periods(at, "in for at as of the end")
        if more and (self.listing or self._operator(end, None, "")):
            whens, at = more, end
        if whens and whens[-1].back and self.listing:
            return Formula("prior", (term,)), at
        return Formula("at", (term,), when=whens[-1]) if whens else term, at

    def _atom(self, at: int) -> tuple[Term, int] | None:
        if at >= len(self.tokens):
            return None
        word = self.words[at]
        if self.tokens[at].term is not None:
            return self.tokens[at].term, at + 1
        if _NUMBER.fullmatch(word) or word in COUNTS:
            return float(COUNTS.get(word, word)), at + 1 + (self.words[at + 1 : at + 2] == ["days"])
        if word == "(" and (inner := self.formula(at + 1)) and self.words[inner[1] : inner[1] + 1] == [")"]:
            return inner[0], inner[1] + 1
        if self.words[at : at + 2] == ["sum", "of"]:
            return Parser(self.tokens, listing=True).formula(at + 2, 1)
        if self.listing and word in ("any", "days") and (word == "days" or (inner := self._atom(at + 1))):
            return (
                (Formula("days"), at + 1)
                if word == "days"
                else inner and (Formula("optional", inner[:1]), inner[1])
            )
        return None

    def _operator(self, at: int, level: int | None, last: str) -> tuple[str, int] | None:
        for own, op, pattern in _OPERATORS:
            if level in (None, own) and (after := self._skip(pattern, at)):
                return op, after
        if (
            level == 0
            and self.words[at : at + 1] == ["to"]
            and not _NO_RATIO.search(" ".join(self.words[:at]))
        ):
            return "divide", at + 1
        after = self._skip(_LISTED, at) if level == 1 and (self.listing or last) else None
        return (last or "add", after) if after else None

    def formula(self, at: int, level: int = 0) -> tuple[Term, int] | None:
        """The term, and the place after it."""
        found, last = self._operand(at) if level == 3 else self.formula(at, level + 1), ""
        while found and level < 3 and (operator := self._operator(found[1], level, last)):
            if not (right := self.formula(operator[1], level + 1)):
                break
            left, op = found[0], operator[0]
            if (
                level == 0
                and isinstance(left, Formula)
                and left[:1] == ("subtract",)
                and left.parts[0] == 1
                and op == "divide"
            ):
                found = (
                    left._replace(parts=(1.0, Formula(op, (left.parts[1], right[0])))),
                    right[1],
                )  # "one minus a over b"
            else:
                found, last = (Formula(op, (left, right[0])), right[1]), op
        return found


def walk(term: Term) -> Iterator[Term]:
    yield term
    for part in term.parts if isinstance(term, Formula) else ():
        yield from walk(part)


def mentions(term: Term) -> list[Mention]:
    return [part for part in walk(term) if isinstance(part, Mention)]


def rewritten(term: Term, rewrite: Callable[[Term], Term | None]) -> Term:
    """From the top down. `rewrite` gives None for a part that is to be looked into."""
    if (new := rewrite(term)) is not None:
        return new
    return (
        term._replace(parts=tuple(rewritten(p, rewrite) for p in term.parts))
        if isinstance(term, Formula)
        else term
    )


def without(term: Term, op: str) -> Term:
    """With each such operation replaced by its part."""
    return rewritten(
        term, lambda t: without(t.parts[0], op) if isinstance(t, Formula) and t.op == op else None
    )


def is_arithmetic(term: Term) -> bool:
    return isinstance(term, Formula) and term.op in OPERATORS and bool(mentions(term))


def divides(term: Term) -> bool:
    return any(isinstance(part, Formula) and part.op in ("divide", "growth") for part in walk(term))


def written(term: Term, nested: bool = False) -> str:
    if isinstance(term, Mention):
        return term.text
    if not isinstance(term, Formula):
        return f"{term:g}"
    if term.op in OPERATORS:
        left, right = term.parts
        chained = isinstance(left, Formula) and {left.op, term.op} <= {"add", "subtract"}
        text = f"{written(left, not chained)} {OPERATORS[term.op].sign} {written(right, True)}"
        return f"({text})" if nested else text
    prefix = {"at": "", "optional": "any ", "change": "change in ", "growth": "growth in "}.get(
        term.op, f"{term.op} "
    )
    return term.name or (prefix + written(term.parts[0], True) if term.parts else term.op)
