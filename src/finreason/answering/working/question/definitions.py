"""Formulas in a question, and the measures that the asker defines with them."""

import re
from collections.abc import Iterator

from finreason.answering.working.formulas import (
    Formula,
    Parser,
    Term,
    is_arithmetic,
    mentions,
    rewritten,
    walk,
    without,
    written,
)
from finreason.answering.working.lines import Unanswerable
from finreason.answering.working.naming import Namer
from finreason.answering.working.question.reading import outline
from finreason.answering.working.tokens import Token, asking_words, is_asking
from finreason.features.lines.matching import Mention
from finreason.features.lines.names import Name, name_of

_LINK = re.compile(
    r"(?:(?:is|are|be|being) )?(?:(?:simply|just|here|now) )?(?:(?:defined|calculated|computed|measured"
    r"|taken|expressed|treated) )?"
    r"(?:here |simply |it )?(?:as|to be|is|are|=|:|equals?(?: to)?|means?|meaning|to mean|i mean|we mean"
    r"|being|be|i\.e|that is) (?:: |, |simply |just )*$"
)
_LEADS = frozenset(
    "define defines defining take taking treat treating with where using use let assume and that if by , ( : "
    "i we calculate compute measure count express call".split()
)
_PRONOUNS = frozenset("it this that which formula definition".split())
ASKS = re.compile(
    r"\b(?:what|whats|how|which|calculate|compute|give|tell|find|pull|state|work out|determine|derive"
    r"|report|provide|get|show|express|need|want|fill|look up|extract|confirm)\b"
)
ARITHMETIC = re.compile(
    r"\b(?:divided? (?:\w+ )?by|multipl(?:y|ied)|subtract|add back)\b|[\0)] (?:plus|minus) "
    r"|(?:plus|minus|less) \0|[\0)] [/*x] |\badd \0"
)
UNREAD = "its formula could not be read; write it with + - * / and brackets"


def _own_formulas(tokens: list[Token]) -> Iterator[tuple[int, int, str, Term]]:
    """Where each definition starts and stops, the name that it defines ("" for "it"), and its formula."""
    at, parser = 1, Parser(tokens, listing=True)
    while at < len(tokens):
        link = _LINK.search(outline(tokens[:at]) + " ")
        whole = link and (not link.start() or link.string[link.start() - 1] == " ")
        found = parser.formula(at) if whole else None
        if link and found and mentions(found[0]):
            stop = at - link[0].count(" ")
            stop -= tokens[stop - 1].word in (",", "(") if stop else 0
            start = next((n + 1 for n in range(stop - 1, -1, -1) if tokens[n].word in _LEADS - {"("}), 0)
            named = [
                t
                for t in tokens[start:stop]
                if not t.when and t.word not in ("the", "a", "an", "our", "my", "its", "company", "'s")
            ]
            opening = " ".join(token.word for token in tokens[max(start - 1, 0) : at])
            defines = is_arithmetic(found[0]) or re.search(r"defin|to be|treat|mean", opening)
            plain = all(token.word in asking_words() for token in named)
            if (
                named
                and defines
                and not (plain and ASKS.search(outline(named)))
                and named[-1].word not in ("what", "much")
            ):
                first = len(named) - 1
                while first and named[first - 1].word not in asking_words() - {"to", "of", "on", "per"}:
                    first -= 1
                name = "" if named[-1].word in _PRONOUNS else " ".join(token.text for token in named[first:])
                if len(named) > 3 and all(token.word and is_asking(token.word) for token in named[first:]):
                    name, start = "", stop  # "… at the end of 2024, meaning …"
                rest = re.split(
                    r"\b(?:what|how|where|with|and \0 (?:is|as)|calculate|compute)\b",
                    outline(tokens[found[1] :]),
                )[0]
                if ARITHMETIC.search(rest) and not re.search(r"\b(?:is|as|equals|=)\b", rest):
                    raise Unanswerable(UNREAD)
                others = any(token.term is not None for token in (*tokens[:start], *tokens[found[1] :]))
                aside = not name or (
                    others
                    and not first
                    and not (start and tokens[start - 1].word in ("calculate", "compute", "express"))
                )
                yield start if aside else stop, found[1], name, without(found[0], "at")
                at = found[1]
        at += 1


def without_definitions(
    namer: Namer, raw: list[list[Token]]
) -> tuple[list[list[Token]], dict[Name, Term], list[Term]]:
    """A second reading knows the names that the first one found, so that one definition may use another."""
    own: dict[Name, Term] = {}
    for _ in range(3):
        sentences, unnamed, known = [namer.named(tokens, own) for tokens in raw], [], dict(own)
        for tokens in sentences:
            for start, stop, name, term in list(_own_formulas(tokens))[::-1]:
                periods = [token for token in tokens[start:stop] if token.when and not token.when.back]
                elsewhere = sum(bool(token.when) for one in sentences for token in one) > len(periods)
                tokens[start:stop] = sorted(
                    periods, key=lambda token: token.when.named if token.when else ()
                )[-1:] * (not elsewhere)
                last = namer.known(name)
                if not name:
                    unnamed.append(term)
                elif not any(part == known.get(name_of(name)) for part in walk(term)):
                    unit = last.unit if isinstance(last, Formula) and last.name else ""
                    own[name_of(name)] = Formula("measure", (term,), name, unit)
                    if isinstance(last, Formula) and last.name:  # "ROA is …" defines "return on assets" too
                        own[name_of(last.name)] = own[name_of(name)]
        if own == known:
            break

    def redefined(part: Term) -> Term | None:
        name = (
            part.name
            if isinstance(part, Formula)
            else part.line.name
            if isinstance(part, Mention) and part.line and not part.narrowing
            else ""
        )
        return None if part in own.values() or not name else own.get(name_of(name))

    sentences = [
        [t._replace(term=rewritten(t.term, redefined)) if t.term is not None else t for t in one]
        for one in sentences
    ]
    return sentences, own, unnamed


def with_formulas(tokens: list[Token]) -> list[Token]:
    """A formula in the question is one term. If its lines are all of one period, that is the question's."""
    found, at, parser = list[Token](), 0, Parser(tokens)
    while at < len(tokens):
        opens = tokens[at].term is not None or tokens[at].when or tokens[at].word in ("(", "sum", "365", "1")
        parsed = parser.formula(at) if opens else None
        modified = (
            parser.formula(at)
            if tokens[at].word in ("beginning", "opening", "start")
            or (tokens[at].word in ("average", "avg") and any(t.term is not None for t in found))
            else None
        )
        if (
            modified
            and (term := modified[0])
            and all(m.line and m.line.statement == "balance" for m in mentions(term))
        ):
            parsed = modified
        elif not (parsed and is_arithmetic(parsed[0])):
            found.append(tokens[at])
            at += 1
            continue
        term, end = parsed
        whens = list(dict.fromkeys(token.when for token in tokens[at:end] if token.when))
        bound = {part.when for part in walk(term) if isinstance(part, Formula) and part.when}
        term = term if len(bound) > 1 else without(term, "at")
        found += [Token("(")] * (tokens[at].word == "(" and tokens[end - 1].word == ")")
        elsewhere = any(token.when for token in (*tokens[:at], *tokens[end:]))
        lifted = (
            list(bound)
            if len(bound) == 1
            else []
            if bound or elsewhere
            else sorted(whens, key=lambda when: when.named)[-1:]
        )
        found += [Token(written(term), term=term), *(Token("", when) for when in lifted)]
        at = end
    return found


def summed(tokens: list[Token]) -> list[Token]:
    """Among three lines or more, two with "and" between them are their sum."""
    if len({token.term for token in tokens} - {None}) > 2:
        for at in range(len(tokens) - 2):
            first, link, second = tokens[at : at + 3]
            if (
                link.word == "and"
                and None not in (first.term, second.term)
                and not (first.segment or second.segment)
                and re.search(r"than|percent|%|share|exceed|cover", outline(tokens))
            ):
                term = Formula("add", (first.term, second.term))
                return [
                    *tokens[:at],
                    Token(written(term), term=term),
                    *(t for t in tokens[at + 3 :] if t.word not in ("together", "combined")),
                ]
    return tokens
