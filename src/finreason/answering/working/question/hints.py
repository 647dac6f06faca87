"""What the rest of a question says about the measure that it asks for."""

import re

from finreason.answering.working.formulas import (
    Formula,
    Term,
    divides,
    is_arithmetic,
    mentions,
    rewritten,
    walk,
    without,
    written,
)
from finreason.answering.working.lines import Unanswerable
from finreason.answering.working.naming import Namer, is_printed
from finreason.answering.working.question.reading import outline
from finreason.answering.working.tokens import Token, is_asking
from finreason.features.lines.matching import Mention
from finreason.features.lines.names import GENERIC, name_of

_EXCLUDING = re.compile(
    r"(?<!not )(?<!dont )\b(?:exclud\w+|ex|without|strip\w*|adjust\w*|net of|leave out|add back)\b"
)
_ENDING = re.compile(
    r"\b(?:(?:year|period|quarter) end|end of (?:the )?(?:year|period)|ending|closing)(?: \x01)? "
    r"(?:\0|figures?|balances?|basis|numbers?|values?)"
    r"|\0 at (?:the )?(?:\x01 )?(?:year |period )?end|(?:not|no|than) (?:an |the )?averag"
)
_AVERAGE = re.compile(r"\b(?:average|avg) (?:of [^\0]{0,45})?(?:\0|basis|balances?)")
_HINTING = frozenset("using use on with from based basis , ( taking take counting against".split())


def _defined_as(subject: Term, formula: Term) -> Term:
    """A formula with no name is that of the measure, or of the first measure of its kind inside it."""
    measures = [part for part in walk(subject) if isinstance(part, Formula) and part.op == "measure"]
    fitting = [measure for measure in measures if divides(measure) == divides(formula)]
    own = {mention.line for mention in mentions(formula)}
    meant = max(fitting, key=lambda m: len(own & {one.line for one in mentions(m)}), default=None)
    if meant is None:
        return (
            Formula("measure", (formula,), written(subject))
            if divides(subject) == divides(formula) or not measures
            else subject
        )
    return rewritten(subject, lambda part: meant._replace(parts=(formula,)) if part == meant else None)


def on_basis(term: Term, text: str) -> Term:
    """On closing or on average balances, if the question says which."""
    if _ENDING.search(text) and not re.search(
        r"(?<!not )(?<!than )(?<!an )(?<!the )average (?:of )?[\0\1bo]", text
    ):
        return without(term, "average")
    if not (_AVERAGE.search(text) and any(m.line and m.line.statement != "balance" for m in mentions(term))):
        return term

    def averaged(part: Term) -> Term | None:
        balances = all(m.line and m.line.statement == "balance" for m in mentions(part))
        return Formula("average", (without(part, "average"),)) if balances and mentions(part) else None

    return rewritten(term, averaged)


def _refined(subject: Term, hint: Mention) -> Term | None:
    """With the line that the question says to use, in place of the one that is most like it."""
    own = mentions(subject)
    if any(one.line and one.line is hint.line for one in own) and not is_printed(hint):
        return subject
    shared = {
        one: len((one.words | set(name_of(one.line.name) if one.line else ())) & hint.words - GENERIC)
        for one in own
    }
    nearest = max(shared, key=shared.__getitem__, default=None)
    return (
        rewritten(subject, lambda part: hint if part == nearest else None)
        if nearest and shared[nearest]
        else None
    )


def _is_part(term: Term, measure: Term) -> bool:
    return (
        term in walk(measure)
        or (isinstance(term, Mention) and _refined(measure, term) is not None)
        or (
            isinstance(term, Formula)
            and any(isinstance(p, Formula) and p.name == term.name for p in walk(measure))
        )
    )


def with_subject(tokens: list[Token], defined: list[Term], others: list[list[Token]]) -> list[Token]:
    """A question that names nothing is about the asker's own measure, or the one that was last spoken of."""
    named = [token.term for token in tokens if token.term is not None]
    used = any(term in walk(one) for term in defined for one in named)
    vague = all(is_printed(term) for term in named)
    parts = defined and all(
        term in walk(defined[-1]) or mentions(term)[0].line in {m.line for m in mentions(defined[-1])}
        for term in named
    )
    if (
        defined
        and (vague or parts)
        and not used
        and not any(isinstance(term, Formula) and term.name and divides(term) for term in named)
    ):
        kept = [token for token in tokens if token.when or is_asking(token.word)]
        return [*kept, Token(written(defined[-1]), term=defined[-1])]
    if not named and all(t.when or is_asking(t.word) or not t.word.isalpha() for t in tokens):
        spoken = [[t for t in one if t.term is not None] for one in others]
        worked_out = [
            [t for t in one if isinstance(t.term, Formula) and (divides(t.term) or is_arithmetic(t.term))]
            for one in spoken
        ]
        earlier = next(filter(None, [*worked_out, *spoken]), [])
        return tokens + earlier * (len({token.term for token in earlier}) == 1)
    return tokens


def with_hints(
    namer: Namer,
    tokens: list[Token],
    formulas: list[Term],
    before: list[list[Token]],
    after: list[list[Token]],
) -> list[Token]:
    """What is said of how to work a measure out: its formula, the lines to use, and on which balances."""
    places = [n for n, token in enumerate(tokens) if token.term is not None]
    first = next((n for n in places if isinstance(tokens[n].term, Formula) and tokens[n].term.name), None)
    for one in after:
        if (
            _EXCLUDING.search(outline(one))
            and any(t.term is not None for t in one)
            and not any(is_arithmetic(t.term) for t in one if t.term)
        ):
            raise Unanswerable("it asks to leave something out; give that as a formula")
    if first is None and any("including" in outline(one).split() and "\0" in outline(one) for one in after):
        raise Unanswerable("it asks to include something; give that as a formula")
    later = [token.term for one in after for token in one if token.term is not None]
    if first is None:
        if len(places) == 1 and formulas and tokens[places[0]].term not in formulas:
            return [
                t._replace(term=_defined_as(t.term, formulas[0])) if t.term is not None else t for t in tokens
            ]
        return tokens
    subject, dropped, said = tokens[first].term, set[int](), [outline(one) for one in after]
    for n in places:
        start = max((k for k in range(n) if tokens[k].word in _HINTING and not first < n <= k), default=-1)
        if (
            divides(subject)
            and n != first
            and not is_arithmetic(tokens[n].term)
            and tokens[n].term in walk(subject)
        ) or (
            n > first
            and tokens[n - 1].word in ("via", "through", "and")
            and _is_part(tokens[n].term, subject)
            and "and \0" in outline(tokens[first + 2 :])
        ):
            start = max(start, n - 1, 0) if start <= first < n or start < 0 else start
        hint = (
            n != first
            and start >= 0
            and (start >= first or n < first)
            and not re.search(r"(?:percent\w*|share|%) of|\bthan\b|\bvs\b|compar", outline(tokens[start:n]))
        )
        term = without(tokens[n].term, "average") if not is_arithmetic(tokens[n].term) else tokens[n].term
        if hint and is_arithmetic(term):
            formulas = [*formulas, term]
        elif not (hint and _is_part(term, subject)):
            continue
        elif isinstance(term, Mention):
            later.append(term)
        said.append(
            ("average " if term != tokens[n].term else "")
            + outline(tokens[start : n + 5]).replace("average", "average" * (term == tokens[n].term))
        )
        dropped.update(k for k in range(start, n + 1) if k != first and not tokens[k].when)
    for term in [*formulas, *filter(is_arithmetic, later)]:
        subject = _defined_as(subject, term)
    if not (formulas or any(map(is_arithmetic, later))):
        said += [outline(tokens[first + 1 :])] if not dropped else []
        said += [
            outline(one) for one in before if re.search(r"\b(?:use|using|convention|prefer)", outline(one))
        ]
        for hint_term in later:
            if isinstance(hint_term, Mention) and namer.has(hint_term):
                subject = _refined(subject, hint_term) or subject
        if any(isinstance(term, Formula) and term.op == "average" for term in later):
            said.append("average \0")
        subject = on_basis(subject, " ".join(said).replace("average  ", "average \0 "))
    if any(token.word == "360" for one in (tokens, *after) for token in one):
        subject = rewritten(subject, lambda part: 360.0 if part == Formula("days") else None)
    if dropped or re.search(r"basis|balances|figures", outline(tokens[first:])):
        end = min(
            (
                n
                for n in range(first + 1, len(tokens))
                if n in dropped or tokens[n].word in ("on", "using", "(")
            ),
            default=len(tokens),
        )
        dropped |= {n for n in range(end, len(tokens)) if tokens[n].word}
    return [
        token._replace(term=subject) if n == first else token
        for n, token in enumerate(tokens)
        if n not in dropped
    ]
