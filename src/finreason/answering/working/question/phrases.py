"""Lines and measures that a question names in pieces, or by a verb."""

import re

from finreason.answering.working.formulas import (
    mentions,
    without,
    written,
)
from finreason.answering.working.naming import Namer, is_printed
from finreason.answering.working.question.hints import on_basis
from finreason.answering.working.question.reading import outline
from finreason.answering.working.tokens import Token
from finreason.features.lines.matching import Mention, mention_of
from finreason.features.lines.names import key_of, name_of
from finreason.features.lines.standard import standard_lines

_VERBS = {
    "pay": "paid",
    "paid": "paid",
    "issue": "issued",
    "issued": "issued",
    "repay": "repaid",
    "repaid": "repaid",
    "earn": "earned",
    "earned": "earned",
}
_SPENDING = re.compile(
    r"\b(?:spen[dt]\w*|pa(?:y|id)\w*|(?:re)?invest\w*|buy\w*|bought|went|go|put|plo\w+|la(?:y|id) out)\b"
)
_BOUGHT = {
    "property": "capital expenditures",
    "treasury stock": "share repurchases",
}  # a balance, and its flow


def without_cash(tokens: list[Token]) -> list[Token]:
    """ "Paid in cash" and "the cash spent on" name no line of the balance sheet."""
    if sum(token.term is not None for token in tokens) < 2:
        return tokens
    text = [token.word or key_of(token.text) for token in tokens]
    for at in (n for n, word in enumerate(text) if word == "cash" and tokens[n].term is not None):
        before, after = " ".join(text[max(at - 2, 0) : at]), " ".join(text[at + 1 : at + 3])
        if re.fullmatch(r"(?:paid|pay|cost|out|spent|spend|,|) ?in", before) or (
            before.endswith(" in") and tokens[max(at - 2, 0)].term is not None
        ):
            return tokens[: at - 1] + tokens[at + 1 :]
        if re.match(
            r"outlay|outflow|spent|went|go\b|paid|used (?:for|on|to)|was (?:spent|paid|used)", after
        ) and "operat" not in " ".join(text):
            return tokens[:at] + [Token("paid")] * ("used" not in after) + tokens[at + 1 :]
    return tokens


def one_line(namer: Namer, tokens: list[Token]) -> list[Token]:
    """A name in two pieces, as in "how much cash came from operations" or "how much tax did it pay"."""
    tokens, words = list(tokens), {token.word for token in tokens}
    places = [n for n, token in enumerate(tokens) if token.term is not None]
    for n in places:
        for verb in (past for said, past in _VERBS.items() if said in words):
            if (*name_of(tokens[n].text), verb) in standard_lines():
                tokens[n] = tokens[n]._replace(term=mention_of(f"{tokens[n].text} {verb}"))
        total = f"total {tokens[n].text}"
        if (
            n
            and tokens[n - 1].word == "total"
            and isinstance(tokens[n].term, Mention)
            and namer.finder.prints(total)
        ):
            tokens[n] = tokens[n]._replace(term=mention_of(total))
        line = tokens[n].term.line if isinstance(tokens[n].term, Mention) else None
        bought = next((flow for held, flow in _BOUGHT.items() if line and line.name.startswith(held)), None)
        if bought and _SPENDING.search(outline(tokens[:n])):
            tokens[n] = tokens[n]._replace(term=mention_of(bought))
    if (
        places
        and (earned := re.search(r"than (?:it|they|company) (earn|made)", outline(tokens)))
        and len(places) == 1
    ):
        tokens.insert(
            outline(tokens)[: earned.start(1)].count(" "),
            Token("net income", term=mention_of("net income")),
        )
    cash = next((n for n in places if name_of(tokens[n].text) in (("cash",), ("net", "cash"))), None)
    if cash is not None and len(places) > 1 and tokens[cash - 1].word in ("much", "in", "of", "as"):
        other = next(n for n in places if n != cash)
        whole = mention_of(f"cash {tokens[other].text}")
        spent = all(
            not m.line or m.line.statement == "cash flow" or is_printed(m)
            for m in mentions(tokens[other].term)
        )
        if not whole.narrowing:
            tokens[other] = tokens[other]._replace(term=whole)
        if not whole.narrowing or spent or (tokens[cash - 1].word == "in" and words & {"pay", "paid"}):
            del tokens[cash]
    if len(places) < 4:
        tokens = _in_two_pieces(namer, tokens)
    if all(token.term is None for token in tokens):
        text = f" {outline(tokens)} "
        verbs = [
            line
            for line in standard_lines().values()
            for verb in filter(None, line.verbs.split("; "))
            if f" {verb} " in text
        ]
        labels = [
            n
            for n, t in enumerate(tokens)
            if name_of(t.word)
            and frozenset(name_of(t.text)) in namer.finder.index.labels
            and t.word != "total"
        ]
        if labels:
            tokens[labels[-1]] = Token(tokens[labels[-1]].text, term=mention_of(tokens[labels[-1]].text))
        elif verbs:
            said = verbs[0].verbs.replace(";", "").split()
            tokens = [
                *(t for t in tokens if t.word not in said or t.word == "in"),
                Token(verbs[0].name, term=mention_of(verbs[0].name)),
            ]
    return tokens


def _in_two_pieces(namer: Namer, tokens: list[Token]) -> list[Token]:
    """ "What return did it make on its equity?", "How many days did it take to collect?" """
    for at, token in enumerate(tokens):
        for later in (
            range(at + 2, len(tokens))
            if key_of(token.text) in ("return", "day")
            or (token.word.startswith("earn") and "on" in outline(tokens[at:]).split())
            else ()
        ):
            head, object_ = "days" if key_of(token.text) == "day" else "return on", tokens[later]
            text = f"{head} {written(without(object_.term, 'average')) if object_.term else object_.text}"
            if (
                not tokens[later].when
                and key_of(tokens[later].text)
                and (term := namer.known(text)) is not None
            ):
                ends = "end" in outline(tokens[at:]).split()
                term = without(term, "average") if ends and "average" not in outline(tokens[at:]) else term
                return [Token(text, term=term), *(t for t in tokens if t.when)]
    turning = re.search(r"\b(?:turn\w*|rotat\w+)\b", outline(tokens)) and re.search(
        "times|rotation", outline(tokens)
    )
    for token in tokens if turning else ():
        if token.term is not None and (term := namer.known(f"{token.text} turnover")) is not None:
            return [
                Token(token.text, term=on_basis(term, outline(tokens))),
                *(t for t in tokens if t.when),
            ]
    return tokens
