"""Which year, and which name in a list of names, each number of a sentence belongs to."""

from itertools import groupby, pairwise, takewhile

from finreason.features.words import MONTHS, Word

_GLUE = frozenset(
    (", and $ million billion thousand <day> fiscal approximately ( ) percent shares per share").split()
    + MONTHS
)
_DATE = frozenset(["the", "fiscal", "year", "<day>", ",", *MONTHS])
_BESIDE = frozenset(("compared", "versus", "than", "from", "over", "due"))
_REACH = 14  # words from a number to a year that follows it


def lists_of(words: list[Word], form: str) -> list[list[int]]:
    """Positions of `form`, grouped where only commas, units and the like stand between them."""
    lists: list[list[int]] = []
    for position, word in enumerate(words):
        if word.form != form:
            continue
        if lists and all(between.form in _GLUE for between in words[lists[-1][-1] + 1 : position]):
            lists[-1].append(position)
        else:
            lists.append([position])
    return lists


def _opener(words: list[Word], position: int, skipped: frozenset[str]) -> str:
    """The word that introduces a year or a number: "in", "from", or "compared" for "compared with"."""
    before = [word.form for word in words[max(0, position - 8) : position] if word.form not in skipped]
    return "compared" if before[-2:-1] == ["compared"] else "".join(before[-1:])


def _own_year(words: list[Word], group: list[int], limit: int, years: list[int]) -> int | None:
    """The year that follows closely, unless it only heads the next entry, as in "2009: $4, 2010: $5"."""
    year = next((year for year in years if group[-1] < year < min(limit, group[-1] + _REACH)), None)
    between = {word.form for word in words[group[-1] + 1 : year]}
    return None if between & {",", ";"} and between <= _GLUE | {";"} else year


def _shared_year(words: list[Word], position: int, years: list[int], claimed: set[int]) -> int:
    """An unclaimed year before the number, else the next one on its side of a comparison, else the last."""
    before, after = [year for year in years if year < position], [year for year in years if year > position]
    if free := [year for year in before if year not in claimed]:
        return free[-1]
    beyond = not after or any(word.form in ("compared", ";") for word in words[position : after[0]])
    return before[-1] if before and beyond else after[0]


def number_years(words: list[Word]) -> dict[int, int]:
    """Position of a number -> its year.

    Numbers are paired off with a list of years ("respectively"), one each or several each. Any other number
    takes the year that closely follows it, or shares one. A year that is only compared with ("5% more than
    2012") dates nothing, and in "from $4 to $5 in 2012" the first number is of the year before.
    """
    year_lists = lists_of(words, "<year>")
    every = [position for group in year_lists for position in group]
    years = [year for year in every if _opener(words, year, _DATE) not in _BESIDE] or every
    listed = [group for group in year_lists if len(group) > 1]
    respectively = any(word.form == "respectively" for word in words)
    found: dict[int, int] = {}
    claimed: set[int] = set()
    dated: set[int] = set()
    earlier: set[int] = set()
    for form in ("<num>", "<pct>") if years else ():
        groups = lists_of(words, form)
        numbers = [position for group in groups for position in group]
        paired = any(
            len(group) == len(other) and all(word.form != "(" for word in words[group[0] : group[-1]])
            for group in groups
            for other in listed
        )
        if respectively and len(listed) == 1 and not paired and len(numbers) % len(listed[0]) == 0:
            each = len(numbers) // len(listed[0])
            found.update({position: listed[0][index // each] for index, position in enumerate(numbers)})
            continue
        for index, group in enumerate(groups):
            if alike := [other for other in listed if len(other) == len(group)]:
                found.update(zip(group, min(alike, key=lambda other: abs(other[0] - group[0])), strict=True))
                continue
            limit = groups[index + 1][0] if index + 1 < len(groups) else len(words)
            year = _own_year(words, group, limit, years)
            if year is not None:
                claimed.add(year)
                dated.update(group)
            else:
                year = _shared_year(words, group[0], years, claimed)
            found.update(dict.fromkeys(group, year))
        for first, second in pairwise(numbers):
            openers = [_opener(words, position, _GLUE) for position in (first, second)]
            if found[first] == found[second] and (openers == ["from", "to"] or openers[1] == "compared"):
                earlier.add(second if openers[1] == "compared" else first)
    return {
        position: int(words[year].value) - (position in earlier - dated) for position, year in found.items()
    }


def _phrases(words: list[Word]) -> list[list[Word]]:
    parts = groupby(words, lambda word: word.form in (",", "and", ";"))
    phrases = (list(part) for separator, part in parts if not separator)
    return [phrase for phrase in phrases if any(word.form not in _GLUE for word in phrase)]


def number_names(words: list[Word]) -> dict[int, list[Word]]:
    """Position of a number -> its name, where "$4 and $5" has a list such as "coal and gas" beside it."""

    def clause(part: list[Word]) -> list[Word]:
        return list(takewhile(lambda word: word.form not in ("<num>", "<pct>", "respectively"), part))

    found: dict[int, list[Word]] = {}
    sizes = {len(group) for group in lists_of(words, "<year>")}
    for group in lists_of(words, "<num>") + lists_of(words, "<pct>"):
        if (
            len(group) < 2
            or len(group) in sizes
            or not any(w.form == "and" for w in words[group[0] : group[-1]])
        ):
            continue
        after, before = (
            _phrases(clause(words[group[-1] + 1 :])),
            _phrases(clause(words[: group[0]][::-1])[::-1]),
        )
        names = after[: len(group)] if len(after) >= len(group) else before[-len(group) :]
        found.update(zip(group, names, strict=True) if len(names) == len(group) else ())
    return found
