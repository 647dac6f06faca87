"""The periods that a question is about, in the report's own calendar."""

import re
from typing import NamedTuple

from finreason.answering.working.tokens import STEP, Token, When
from finreason.documents.periods import NO_YEAR, Calendar, Named, Period

_COMPARING = frozenset(
    "than vs versus from over since against compared to of with between and behind above below on".split()
)
_RANGE = re.compile(
    r"\1 (?:to|through|thru|until|till|-) (?:the )?(?:end of )?\1|between \1 and \1".replace(r"\1", "\x01")
)


class Timeframe(NamedTuple):
    periods: tuple[Period, ...]  # those that are named, earliest first
    tokens: list[Token]  # the question, with each of its periods settled
    ranges: bool  # it is also about the periods between them


def period_of(when: When, calendar: Calendar, latest: Period, beside: Named = Named()) -> Period:  # noqa: B008
    """`beside` is another period of the question, which lends what this one leaves unsaid."""
    named = when.named
    if when.settled or not any(named):
        return when.settled or latest
    if named == Named(named.year) and beside.year and beside.months not in (0, 12):
        named = beside._replace(year=named.year)  # "Q2 2024 against 2023"
    elif not named.year and beside.year:
        named = named._replace(year=beside.year - (named.month > beside.month > 0))
    if calendar.latest // 12 < NO_YEAR + 9:
        named = named._replace(year=0)
    if named == Named(months=named.months) and named.months == latest.months:
        return latest
    period = calendar.period(named)
    if when.opening:
        return Period(period.start, 0)
    return period._replace(months=1) if named.month and not (named.day or period.months) else period


def timeframe(tokens: list[Token], calendar: Calendar, latest: Period) -> Timeframe:
    """`latest` is what the question is about if it names no period."""
    whens = [token.when for token in tokens if token.when]
    absolute = [when for when in whens if not (when.run or when.back)]
    beside = max(
        (when.named for when in absolute),
        key=lambda named: (bool(named.year), bool(named.months or named.month)),
        default=Named(),
    )
    settled = {when: period_of(when, calendar, latest, beside) for when in absolute}
    placed = [n for n, token in enumerate(tokens) if token.when and not token.when.run]
    if len(placed) == 2 and _COMPARING.isdisjoint(
        token.word for token in tokens[max(placed[1] - 2, placed[0]) : placed[1]] if token.word != "of"
    ):
        one, other = (tokens[n].when or When() for n in placed)  # "YTD costs for 2024" names one period
        if (
            any(one.named)
            and any(other.named)
            and not one.named.clashes(other.named)
            and not (one.named.year and other.named.year)
            and not ((one.named.to_date and other.named.months) or (other.named.to_date and one.named.months))
        ):
            merged = When(settled=period_of(When(one.named.otherwise(other.named)), calendar, latest))
            return timeframe(
                [token._replace(when=merged) if n in placed else token for n, token in enumerate(tokens)],
                calendar,
                latest,
            )
    anchor = max(settled.values(), default=latest)
    periods, found = set(settled.values()), []
    counted = len(periods) == 2 and any(when.run > 2 for when in whens)  # "the 2021, 2023 three-year average"
    for at, token in enumerate(tokens):
        when = token.when
        if when and when.run:
            if len(periods) < 2:
                last = (
                    anchor if settled or anchor.months == when.named.months else calendar.period(when.named)
                )
                first = last.back((when.run - 1) * when.named.months)
                periods |= {first, last}
                found += [Token("", When(settled=first)), Token("through"), Token("", When(settled=last))]
            continue
        if when and when.back:
            compares = any(one.word in _COMPARING for one in tokens[max(at - 2, 0) : at])
            own = period_of(when._replace(back=0), calendar, anchor)
            past = not settled and not compares and "last" in token.text.lower() and own.months == 12
            settled[when] = own if past else own.back((own.months or 3) if when.back == STEP else when.back)
            if (
                not compares
                and len(periods) == 1
                and "last" in token.text.lower()
                and {t.word for t in tokens[at + 1 : at + 2]} <= {"(", ","}
            ):
                continue  # "last year (2023)"
            periods |= {settled[when], *[anchor] * compares}
        found.append(token._replace(when=When(settled=settled[when])) if when else token)
    if (
        len(periods) == 2
        and (pair := sorted(periods))[0].months == 1 < pair[1].months
        and pair[0].start == pair[1].start
        and any(t.word in ("to", "-") for t in found)
    ):
        return timeframe(
            [t for t in found if t.word not in ("to", "-") and t.when != When(settled=pair[0])],
            calendar,
            latest,
        )  # "the April to June quarter"
    spans = {period.end: period for period in periods if period.months}  # a balance's date is its span's end
    found = [
        t._replace(when=When(settled=spans.get(p.end, p)))
        if t.when and (p := t.when.settled) and not p.months
        else t
        for t in found
    ]
    periods = {spans.get(period.end, period) if not period.months else period for period in periods}
    ordered = tuple(sorted(periods, key=lambda period: (period.end, -period.months)))
    text = " ".join("\x01" if token.when else token.word for token in found)
    return Timeframe(
        ordered,
        found,
        counted
        or bool(_RANGE.search(text))
        or (len(ordered) == 1 and bool(re.search("since [a-z ]{0,20}\x01", text))),
    )
