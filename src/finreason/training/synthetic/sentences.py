"""The numbers of a page's sentences as series, each named by the words around it."""

import re
from collections.abc import Iterator

from finreason.features.page_view import PageView
from finreason.features.sentence_lists import lists_of, number_years
from finreason.features.words import MONTHS, Word
from finreason.training.synthetic.sheets import Figure, Period, Series, Sheet

_LEAD = r"(?: (?:\$|approximately|about|a|an|total of))*$"
_STATED = re.compile(rf"(.*) (?:was|were|totall?ed|amounted to|of|aggregated|approximated|is|are){_LEAD}")
_MOVED = re.compile(rf"(.*) (increase|decrease|decline)d(?: by)?{_LEAD}")
_REACHED = re.compile(rf"(?:^| )to{_LEAD}")
_CONTINUED = re.compile(rf"(?:compared (?:with|to)|versus|(?:up|down) from|<year> (?:, )?(?:and|,)){_LEAD}")
_DESCRIBED = re.compile(r"(?:[mb]illion|thousand) (?:of|in|for|from|on|(?:was |were )?relat\w+ to) ([a-z ]+)")
_COUNTED = re.compile(
    r"(?:million )?((?:[a-z]+ ){0,3}?(?:shares|[a-z]{3,}(?:ies|ers|ees|tes|res|its|ons)))\b"
)
_DATE = re.compile(r" (?:for|in|at|as of|during) (?:the )?(?:years?|fiscal|<year>|\w+ <day>)| <year>")
_ENDS = re.compile(rf" (?:and|was|were|is|are|at|as|which|that|during|compared|for the|{'|'.join(MONTHS)})\b")
_OPENERS = frozenset(
    (
        "the our company s we had recorded recognized incurred paid has have an a its and offset by "
        "partially includes include included including with million billion which these this of to there"
    ).split()
)
_DANGLING = frozenset("in for of to the on from and a an fiscal our its with by under compared".split())


def _name(phrase: str) -> str:
    words = phrase.split()
    while words and words[0] in _OPENERS:
        words.pop(0)
    while words and words[-1] in _DANGLING:
        words.pop()
    plain = 0 < len(words) <= 10 and all(map(str.isalpha, words)) and words[0] not in (*_DANGLING, *MONTHS)
    return " ".join(words) if plain and len(words) + (len(words[0]) > 4) > 1 else ""


def _subject(text: str) -> str:
    clauses = re.split(r"[,;:] ", text)
    return next(filter(None, (_name(_DATE.split(clause)[0]) for clause in (clauses[-1], clauses[0]))), "")


def _named(words: list[Word]) -> Iterator[tuple[str, list[int]]]:
    """Each list of numbers that has a name, with that name."""
    groups = sorted(lists_of(words, "<num>") + lists_of(words, "<pct>"))
    start, name, moved = 0, "", ""
    for group in groups:
        before = " ".join(word.form for word in words[start : group[0]])
        after = " ".join(word.form for word in words[group[-1] + 1 : group[-1] + 9])
        start, amount = group[-1] + 1, words[group[0]].form == "<num>"
        if match := _MOVED.match(before):
            moved = _subject(match[1])
            name = f"{match[2]} in {moved}" if moved and amount else ""
        elif moved and _REACHED.search(before):
            name, moved = moved, ""
        elif name and amount and _CONTINUED.search(before):
            pass  # another year of the same name
        elif (match := _STATED.match(before)) and (subject := _subject(match[1])):
            name = subject
        elif match := _DESCRIBED.match(after):
            name = _name(_ENDS.split(match[1])[0])
        elif amount and not before.endswith("$") and (match := _COUNTED.match(after)):
            name = f"number of {match[1]}" if _name(match[1]) == match[1] else ""
        else:
            name = name if not amount and moved else ""
            continue
        if name:
            yield name, group


def text_sheet(view: PageView, table: Sheet | None = None) -> Sheet | None:
    """The `table`'s lines are there to compare with, and are not asked about themselves."""
    found: dict[str, Series] = {}
    for index, words in enumerate(view.sentences):
        years = number_years(words)
        scales = {item.position: item.scale for item in view.mentions(index).items}
        for name, group in _named(words) if scales else ():
            figures = found.setdefault(name, Series(name, {})).figures
            for p in filter(scales.__contains__, group):
                period = Period(years.get(p, 0))
                literal = "" if period in figures else words[p].literal  # two for one period: ambiguous
                figures[period] = Figure(literal, view.table.height + index, scales[p])
    kept = [s for s in found.values() if s.figures and all(f.literal for f in s.figures.values())]
    return Sheet(view, kept, table.series if table else []) if kept else None
