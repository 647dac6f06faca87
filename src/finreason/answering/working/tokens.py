"""A question as tokens: its words, the periods that it names, and how it wants the answer shown."""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from finreason.documents.figures import POWERS
from finreason.documents.periods import COUNTS, Named, Period, find_periods
from finreason.features.lines.names import WORD

STEP = -1  # as `When.back`: one period of the same length


class When(NamedTuple):
    """A period as it is asked for. With nothing set, it is the latest."""

    named: Named = Named()
    back: int = 0  # months before the period that the rest of the question names
    run: int = 0  # it is a run of so many periods
    opening: bool = False  # "at the start of 2024"
    settled: Period | None = None  # by an earlier turn


class Token(NamedTuple):
    text: str  # as typed
    when: When | None = None
    term: Any = None  # a line, a measure or a formula: a `formulas.Term`
    segment: bool = False  # its term is that of another token, narrowed to a segment

    @property
    def word(self) -> str:
        """Empty for a period or a term."""
        return "" if self.when or self.term is not None else self.text.lower()


_COUNT = rf"(?:\d\d?|{'|'.join(COUNTS)})"
_SPAN = r"(?:fiscal |full |reported |reporting |calendar )?"
_RELATIVE = re.compile(
    rf"""\b(?:the\ )?(?:
      (?P<years_back>{_COUNT}|a)[ -]years?[ -](?:ago|earlier|before|prior)(?:\ (?:quarter|period))?
    | (?P<year_back>(?:(?:same|comparable|corresponding)\ (?:quarter|period|month|time|stretch)
        \ (?:of\ |in\ )?(?:the\ |a\ )?)?
        (?:(?:prior|previous|preceding|last)[ -]{_SPAN}year(?![ -]end\ \d)
        |year[ -](?:ago|earlier|before|prior))
        (?:'s)?(?:[ -](?:quarter|period|end))?)
    | (?P<year_on>(?:next|following)\ year|year\ (?:after|later))
    | (?P<step_back>(?:prior|previous|preceding)\ (?:quarter|month|period)
        |(?:quarter|month|period|one)\ before)
    | (?:latest|most\ recent|current|this|newest)\ {_SPAN}(?P<latest>year|quarter|month|period)(?:'s|[ -]end)?
    | (?:(?:all|last|past|latest|most\ recent|these|those|trailing)\ (?:the\ )?)?
        (?<!first\ )(?P<count>{_COUNT}|both)[ -]{_SPAN}(?P<unit>year|yr|quarter)s?
        (?:\ (?:period|span|window))?(?:\ (?:shown|presented|reported|covered))?
        (?:\ (?:ended|ending|through|to))?
    | (?:(?:last|past|latest|all)\ |(?!three|six|nine|twelve|3|6|9|12))(?P<months>{_COUNT})\ months
    )(?![\w-])""".replace("(?:fiscal |full |reported |reporting |calendar )?", _SPAN.replace(" ", r"\ ")),
    re.VERBOSE | re.IGNORECASE,
)
_STATEMENT = (
    r"(?:(?:condensed|consolidated|primary|main) )*(?:balance sheets?(?! total)|p&l|10-?[kq]|(?:annual"
    r"|quarterly) report"
    r"|(?:income|cash[ -]?flows?|earnings|financial|profit and loss|cash flow and income"
    r"|income and cash flow)[ -]statements?"
    r"|statements? of (?:consolidated )?(?:cash flows?|(?:comprehensive )?income|operations|earnings"
    r"|financial (?:position|condition)"
    r"|(?:changes in )?(?:\w+holders'? )?equity)|(?:(?:operating|investing|financing) (?:activities )?"
    r"|\w+ )(?:section|footnote|note|table|disclosures?)\b)"
)
_SOURCE = re.compile(
    rf"(?:\b(?:as (?:shown|reported|stated) |based |according )?(?:from|in|on|per|using|off|to|and"
    rf"|of) )?(?:\b(?:the|its|their|this) )?\b{_STATEMENT}",
    re.I,
)
_SCALE = re.compile(
    r"(?:\b(?:in|to) )?(?:(?:\busd|\bus ?\$|\$) ?)?\b(thousand|million|billion|lakh|crore)s\b(?: of (?:us "
    r"|u\.s\. )?dollars| usd)?"
    r"|(?:\bin )?(?:\$ ?|\busd |\bin )(thousand|million|billion|k|mm?|mn|bn?)\b",
    re.I,
)
_ROUNDING = re.compile(
    rf"(?:\b(?:and )?round(?:ed|ing)? (?:it |that |off |(?:your|the) \w+ )?)?(?:\b(?:to|with|at) )?"
    rf"\b(?:(?P<places>{_COUNT}|no|zero)[ -]?(?:decimals?(?: (?:places?|points?))?|dp|d\.p\.)"
    r"|(?:the nearest|a whole) (?:whole )?(?P<nearest>tenth(?: of a)?|cent|)(?: ?(?:number|million|billion"
    r"|thousand|day|dollar|integer))?)",
    re.I,
)
_BOTH_TERMS = re.compile(
    r"\b(?:the )?(?:sum of )?(?:total )?short(?:-|[ -]term)? (?:and|plus|\+|&) long[ -]term (?=debt"
    r"|borrowings)",
    re.I,
)
# A standard line leaves these out anyway.
_ALREADY_OUT = re.compile(
    r"(?<=to) and including\b|\binclusive\b(?! of)"
    r"|\b(?:excluding|exclude|not counting|without|net of|less|after) (?:the |any )?(?:restricted cash"
    r"|allowances?(?: for \w+ \w+)?|refunds"
    r"|(?:non-?controlling|minority) interests?|accumulated depreciation|cash acquired)"
    r"|\bfrom (?:external )?customers\b",
    re.I,
)
_ASIDE = (
    r"(?:using|based on|per the|taking the simple|looking (?:only )?at|relying on|according to|given"
    r"|going by|treating|even if|as opposed to|assuming)"
)
_LEADING = re.compile(
    rf"({_ASIDE} .*?), (?=(?:what|how|by|which|calculate|compute|find|give|did|was|were|is)\b)", re.I
)
_TRAILING = re.compile(rf"(?:,? (?=using|based on)|, ){_ASIDE} .*", re.I)
_OPENING = re.compile(r"\b(?:beginning|start|outset) of (?:the )?$", re.I)
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\bvs)(?<!\b(?:Inc|Dec|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Oct|Nov|i\.e|e\.g))(?<!Corp"
    r"|Sept)(?<!\bCo)\.\s+|\.\s+(?=(?:What|How|By|Use|Please|Give|Calculate|Did|Was)\b)|, (?:so"
    r"|but) (?=what|how|by how)|[?!;]\s+|\n+"
)
_TOKEN = re.compile(
    rf"\d[\d,]*\.\d+|\d{{1,3}}(?:,\d{{3}})+|'s\b|{WORD.pattern}(?:'(?:m|t|re|ve|d|ll)\b)?|(?<![^\W\d])-"
    rf"|-(?!\w)|[,:()%$/+*=&<>]"
)
_PLAIN = str.maketrans("’‘−–—×÷[]", "''---*/()")


@cache
def asking_words() -> frozenset[str]:
    """Words that can stand in a question without naming or narrowing a line."""
    return frozenset(Path(__file__).with_name("asking_words.txt").read_text(encoding="utf-8").split())


def is_asking(word: str) -> bool:
    """In any of its inflections."""
    stems = {
        word,
        *(
            word.removesuffix(end) + more
            for end in ("ed", "ing", "ly", "s")
            for more in ("", "e")
            if word.endswith(end) and len(word) > 4
        ),
    }
    return not stems.isdisjoint(asking_words())


def _count(text: str) -> int:
    return {**COUNTS, "a": 1, "both": 2, "no": 0, "zero": 0}.get(text.lower(), 0) or int(
        text if text.isdigit() else 0
    )


def _relative(match: re.Match[str]) -> When:
    if match["years_back"] or match["year_back"]:
        return When(back=12 * _count(match["years_back"] or "a"))
    if match["year_on"]:
        return When(back=-12)
    if match["step_back"]:
        return When(back=STEP)
    length = {"year": 12, "yr": 12, "quarter": 3, "period": 0}.get(
        (match["latest"] or match["unit"] or "").lower(), 1
    )
    return When(Named(months=length), run=_count(match["count"] or match["months"] or ""))


def _words(text: str) -> list[Token]:
    return [Token(word if word == "'s" else word.replace("'", "")) for word in _TOKEN.findall(text)]


def tokens_of(sentence: str, periods: bool = True) -> list[Token]:
    """Without the statement to look in, the scale and the rounding, none of which changes the calculation."""
    sentence = re.sub(r"(?i)\b(income|earnings|profit) or loss\b", r"\1", sentence)
    sentence = re.sub(r"(?i)\b(?:(budget)ed|(plan)ned)\b", r"\1\2", sentence)
    sentence = re.sub(
        r"(?i)\bover(?= (?:the |its |our )?(?:budget|plan|forecast|target)\b)", "above", sentence
    )
    text = _BOTH_TERMS.sub("total ", re.sub(r"\b([ADad])/([RPErpe])\b", r"\1\2", sentence.translate(_PLAIN)))
    text = _SCALE.sub(
        " in dollars ", _ROUNDING.sub(" ", _SOURCE.sub(" ", _ALREADY_OUT.sub(" ", text) if periods else text))
    )
    text = re.sub(
        r"\b([yqm])/\1\b",
        r"\1o\1",
        re.sub(
            r"\bUS\b(?! ?\$| dollar)", "U.S", re.sub(r",(\s*,)+|\(\s*\)", lambda m: "," * bool(m[1]), text)
        ),
        flags=re.I,
    )
    found = [(*match.span(), _relative(match)) for match in _RELATIVE.finditer(text)]
    rest = _RELATIVE.sub(lambda match: "#" * len(match[0]), text)
    found += [
        (a, b, When(named, opening=bool(_OPENING.search(text[:a])))) for a, b, named in find_periods(rest)
    ]
    tokens, position = list[Token](), 0
    for start, stop, when in sorted(found, key=lambda one: one[0]) if periods else ():
        between, last = text[position:start], tokens[-1].when if tokens else None
        if (
            last
            and not (last.named.year or last.run or last.back or when.run or when.named.year)
            and between.strip() in ("", "of")
        ):
            tokens[-1] = tokens[-1]._replace(when=last._replace(back=when.back))  # "Q2 last year"
        else:
            tokens += [*_words(between), Token(text[start:stop], when)]
        position = stop
    return tokens + _words(text[position:])


def sentences_of(question: str) -> list[str]:
    """A clause on how to go about it, such as "using year-end balances", follows as a sentence of its own."""
    ends, found = [match.end() for match in _SENTENCE_END.finditer(question)], []
    for sentence in (question[a:b].strip() for a, b in zip([0, *ends], [*ends, None], strict=True)):
        if aside := _LEADING.match(sentence):
            found += [sentence[aside.end() :], aside[1]]
        elif aside := _TRAILING.search(sentence):
            found += [sentence[: aside.start()] + "?" * sentence.endswith("?"), aside[0].strip(", ?")]
        else:
            found.append(sentence)
    return list(filter(None, found))


def wanted_power(question: str) -> int | None:
    """Of ten: 9 for "in billions"."""
    found = [(match[1] or match[2]).lower() for match in _SCALE.finditer(question)]
    return (POWERS.get(found[-1]) or {"k": 3, "m": 6, "b": 9}[found[-1][0]]) if found else None


def wanted_places(question: str) -> int | None:
    if not (match := _ROUNDING.search(question)):
        return None
    return (
        _count(match["places"]) if match["places"] else {"": 0, "t": 1, "c": 2}[match["nearest"][:1].lower()]
    )
