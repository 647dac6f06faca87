"""Which year each number of a sentence belongs to."""

from finreason.features.words import MONTHS, Word

_GLUE = frozenset(
    (", and $ million billion thousand <day> fiscal approximately ( ) percent shares per share").split()
    + MONTHS
)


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


def number_years(words: list[Word]) -> dict[int, int]:
    """Position of a number -> its year.

    A list of numbers is paired off with the nearest list of as many years ("respectively"). Any other
    number takes the year that closely follows it, else the one before it, else the first.
    """
    year_lists = lists_of(words, "<year>")
    years = [position for group in year_lists for position in group]
    found: dict[int, int] = {}
    for form in ("<num>", "<pct>") if years else ():
        groups = lists_of(words, form)
        for index, group in enumerate(groups):
            alike = [other for other in year_lists if len(other) == len(group) > 1]
            if alike:
                found.update(zip(group, min(alike, key=lambda other: abs(other[0] - group[0])), strict=True))
                continue
            limit = min(groups[index + 1][0] if index + 1 < len(groups) else len(words), group[-1] + 14)
            after = [position for position in years if group[-1] < position < limit]
            before = [
                position for position in years if position < group[0] and position not in found.values()
            ]
            found.update(dict.fromkeys(group, (after or before[-1:] or years)[0]))
    return {position: int(words[year].value) for position, year in found.items()}
