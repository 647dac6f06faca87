"""Reading a question: the sentence that asks, with what the other sentences add to it."""

import itertools
import re

from finreason.answering.working.formulas import (
    divides,
    walk,
)
from finreason.answering.working.lines import Unanswerable
from finreason.answering.working.naming import Namer
from finreason.answering.working.question.definitions import (
    ARITHMETIC,
    ASKS,
    UNREAD,
    summed,
    with_formulas,
    without_definitions,
)
from finreason.answering.working.question.hints import with_hints, with_subject
from finreason.answering.working.question.phrases import one_line, without_cash
from finreason.answering.working.question.reading import Reading, outline
from finreason.answering.working.question.segments import against_plan, with_segments
from finreason.answering.working.tokens import Token, asking_words, sentences_of, tokens_of
from finreason.documents.periods import Named
from finreason.features.lines.names import LINKS


def read_question(namer: Namer, question: str) -> Reading:
    dated = any(None not in series.cells for series in namer.finder.index.series)
    texts = sentences_of(question)
    raw = [
        [
            part
            for token in tokens_of(text)
            for part in (
                [token]
                if dated or not (token.when and token.when.named == Named(to_date=True))
                else tokens_of(token.text, periods=False)
            )
        ]
        for text in texts
    ]
    sentences, own, unnamed = without_definitions(namer, raw)
    sentences = [with_formulas(without_cash(tokens)) for tokens in sentences]
    at = max(
        range(len(sentences)),
        key=lambda n: _asks(sentences[n], texts[n]) + n / 100 * bool(own or unnamed) - n / 200,
    )
    tokens, before, after = sentences[at], sentences[:at], sentences[at + 1 :]
    unused = [
        term
        for term in dict.fromkeys([*own.values(), *unnamed])
        if not any(term in list(walk(other))[1:] for other in (*own.values(), *unnamed))
    ]
    for one in (*before, *after):
        if ARITHMETIC.search(outline(one)) and any(token.term is not None for token in (*one, *tokens)):
            raise Unanswerable(UNREAD)
    tokens = with_subject(one_line(namer, tokens), unused, [*before[::-1], *after])
    tokens = with_hints(namer, tokens, [term for term in unnamed if term in unused], before, after)
    if any(
        divides(term) and not any(term in walk(t.term) for t in tokens if t.term is not None)
        for term in unused
    ):
        raise Unanswerable("it is not clear whether its own formula is what it asks for")
    if not any(token.when for token in tokens):
        dated_ones = (one for one in (*after, *before[::-1]) if any(token.when for token in one))
        tokens += _periods_of(next(dated_ones, []))
    _check_company(namer, sentences, tokens)
    return Reading(summed(against_plan(with_segments(namer, tokens))) + _wanted_unit(tokens, after))


def _asks(tokens: list[Token], text: str) -> float:
    words = outline(tokens)
    instructs = re.match(
        r"(?:please )?(?:use|using|round|base|based|looking|according|take|draw|keep|look|check|answer)\b",
        words,
    )
    signs = (
        text.endswith("?"),
        ASKS.search(words),
        "\0" in words or ("\1" in words and re.search(r"\b(?:it|that|this)\b", words)),
        "\1" in words,
        instructs,
    )
    return sum(weight * bool(sign) for weight, sign in zip((2.5, 1.5, 1.4, 1.2, -0.5), signs, strict=True))


def _check_company(namer: Namer, sentences: list[list[Token]], asking: list[Token]) -> None:
    if any(token.word == "company" for one in sentences for token in one) and len(sentences) > 1:
        sentences = [asking]
    for one in sentences:
        for token, following in itertools.pairwise(one):
            if (
                following.word == "'s"
                and token.word
                and token.text[0].isupper()
                and token.word not in asking_words()
            ):
                raise Unanswerable(
                    f"this report is of {namer.company.name or 'another company'}, not {token.text}"
                )


def _periods_of(tokens: list[Token]) -> list[Token]:
    """With the words between them."""
    places = [n for n, token in enumerate(tokens) if token.when]
    return (
        [
            t
            for t in tokens[max(places[0] - 1, 0) : places[-1] + 1]
            if t.when or t.word in (*LINKS, "-", "between", "through")
        ]
        if places
        else []
    )


def _wanted_unit(tokens: list[Token], after: list[list[Token]]) -> list[Token]:
    """A later sentence may say whether a change is wanted as an amount or as a percentage."""
    text = " ".join(map(outline, after))
    if any(divides(token.term) for token in tokens if token.term is not None) or "points" in text:
        return []
    return tokens_of(
        "in percent" if re.search(r"percent|%", text) else "in dollars" if "in dollars" in text else ""
    )
