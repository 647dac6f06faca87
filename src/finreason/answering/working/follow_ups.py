"""A follow-up, made whole from the turns before it."""

import re
from collections.abc import Sequence

from finreason.answering.working.formulas import is_arithmetic, mentions, rewritten, written
from finreason.answering.working.naming import Namer, is_printed, narrowed
from finreason.answering.working.question.reading import Reading
from finreason.answering.working.tokens import STEP, Token, When
from finreason.features.lines.matching import Mention
from finreason.features.lines.names import name_of

_AGAIN = frozenset(
    "and what how about for in the same thing that it was is now then so ok okay of at on , as but instead "
    "again please do during whats were from to between - company 's end much "
    "question calculation figure with".split()
)
_PRONOUNS = frozenset(("it", "its", "that", "this", "they", "them", "their", "those", "these", "two", "both"))
_PLACES = {"first": -2, "former": -2, "second": -1, "latter": -1}


def _periods(reading: Reading) -> list[Token]:
    found = {token.when.settled: token for token in reading.tokens if token.when and token.when.settled}
    return [found[period] for period in sorted(found)]


def _moved(last: Reading, asked: list[Token]) -> list[Token]:
    """The same question of other periods."""
    old, new = _periods(last), [token for token in asked if token.when]
    if len(new) > 1 or not old:
        return [token for token in last.tokens if not token.when] + [
            t for t in asked if t.when or t.word in ("from", "to", "between", "and", "-")
        ][asked[0].word == "and" :]
    when, later = new[0].when, old[-1].when
    assert when and later and later.settled
    if when.back:
        when = When(
            settled=later.settled.back((later.settled.months or 3) if when.back == STEP else when.back)
        )
    elif not when.named.year and when.named.month and later.settled.months == 1:
        when = when._replace(named=when.named._replace(year=(later.settled.end - 1) // 12))
    first = old[0].when.settled if old[0].when else None
    earlier = When(back=later.settled.end - first.end if first else 12)
    return [t._replace(when=when if t.when == later else earlier) if t.when else t for t in last.tokens]


def _instead(old: Token, new: Token, namer: Namer) -> Token:
    """The line in "What about rent?" takes the place of a segment, or of the first line of a formula."""
    if not isinstance(new.term, Mention):
        return new
    first, *others = dict.fromkeys(mentions(old.term))
    if is_printed(new.term) and all(one.line and is_printed(one) for one in (first, *others)):
        whole = rewritten(
            old.term, lambda part: part._replace(narrowing=()) if isinstance(part, Mention) else None
        )
        term = narrowed(whole, new.text, name_of(new.text))
        if namer.has(term) or not isinstance(term, Mention):
            return old._replace(text=written(term), term=term)
    if not is_arithmetic(old.term) or new.term in others:
        return new
    term = rewritten(old.term, lambda part: new.term if part == first else None)
    return Token(written(term), term=term)


def made_whole(reading: Reading, earlier: Sequence[Reading], namer: Namer) -> Reading:
    """One that names its own line and calculation stays as it is."""
    if not earlier:
        return reading
    tokens, last, terms = reading.tokens, earlier[-1], reading.terms
    periods = [token for token in tokens if token.when]
    only_names = all(token.word in _AGAIN for token in tokens if token.word)
    continues = re.match(r"(?:and|what about|how about|(?:do )?(?:the )?same|now|ok|okay)\b", reading.text)
    if only_names and (
        not terms
        or (continues and len(terms) == 1 and not re.search("what was|what is|how much", reading.text))
    ):
        whole = _moved(last, tokens) if periods else last.tokens
        old = next((token for token in last.terms if token.segment), last.terms[0])
        whole = [
            _instead(old, terms[0], namer) if terms and token.term == old.term else token for token in whole
        ]
        return Reading(whole, follows=True) if periods or terms else reading
    pronoun = next((n for n, token in enumerate(tokens) if token.word in _PRONOUNS), None)
    if terms and not (
        pronoun is not None
        and re.search(
            r"\b(?:that|this|it) (?:as a|divided|over|compare|plus|minus|less|relative)|of (?:that|this"
            r"|it)\b|(?:was|is) (?:that|this|it)\b",
            reading.text,
        )
    ):
        inherits = not periods and (
            continues or re.search(r"\b(?:that|same) (?:year|period|quarter|month)|then\b", reading.text)
        )
        return Reading(tokens + _periods(last)[-1:], follows=True) if inherits else reading
    subjects = [next((t for t in turn.terms if t.segment), turn.terms[0]) for turn in earlier[-2:]]
    two = len({subject.term for subject in subjects}) == 2 and not terms
    if two and _PLACES.keys() & {token.word for token in tokens}:
        tokens = [subjects[_PLACES[token.word]] if token.word in _PLACES else token for token in tokens]
    else:
        plural = two and re.search(
            r"them|two|both|their|those|these|ratio|sum|together|difference", reading.text
        )
        named = [subjects[0], Token("and"), subjects[1]] if plural else subjects[-1:]
        if len(last.terms) > 1 and not any(token.segment for token in last.terms):
            return reading  # "it" is a result, and not a line
        at = len(tokens) if pronoun is None else pronoun
        tokens = [*tokens[:at], *[Token("of")] * (pronoun is None), *named, *tokens[at + 1 :]]
    spoken = _periods(Reading([t for turn in earlier[-2:] if turn.terms == last.terms for t in turn.tokens]))
    if not periods:
        spoken = _periods(last) if len(_periods(last)) > 1 else spoken
        tokens += (
            [Token("from"), spoken[0], Token("to"), spoken[-1]] if len(spoken) > 1 else [Token("in"), *spoken]
        )
    elif len(periods) == 1 and re.search(
        r"(?:from|since|than|vs|versus|to|with|over)(?: in)? \x01", reading.text
    ):
        tokens += [Token("to"), *_periods(last)[-1:]]
    return Reading(tokens, follows=True)
