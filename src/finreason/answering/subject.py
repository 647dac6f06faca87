"""What a question is about, as opposed to what it asks to have done."""

from itertools import pairwise

from finreason.features.words import MONTHS, Word, split_words

_ASKING = frozenset(
    (
        "about according across against amount annual annually average before between big bigger both "
        "calculate came can change changed combined come company compare compared decline declined decrease "
        "decreased difference dollar drop during earlier exceed fall fast fell figure find fiscal give go "
        "greater grew grow growth high higher highest increase increased just large larger largest last "
        "less level lower lowest made make many maximum me mean minimum more move over percent percentage "
        "period please portion previous prior proportion ratio report reported represent rise rose same "
        "show smaller so sum tell than then there they through time together up value versus year you"
    ).split()
)
# Words that the page will use and the question does not: the lines of a ratio, the length of a period.
_IMPLIED = {
    "margin": "revenue income",
    "return on": "net income",
    "working capital": "current assets liabilities",
    "current ratio": "assets liabilities",
    "tax rate": "income taxes before provision",
    "free cash": "operating activities",
    "cash flow": "activities",
    "quarter": "three months",
    "half": "six months",
}
_PERIOD_WORDS = frozenset(
    [*MONTHS, "month", "quarter", "half", "first", "second", "third", "fourth", "end", "ended"]
)


def is_asking(word: Word) -> bool:
    return word.key in _ASKING


def is_subject(word: Word) -> bool:
    return word.key.isalpha() and not is_asking(word) and word.key not in _PERIOD_WORDS


def implied_words(words: list[Word]) -> list[Word]:
    text = " ".join(word.form for word in words)
    return split_words(" ".join(implied for name, implied in _IMPLIED.items() if name in text))


def months_of(words: list[Word]) -> set[int]:
    """The lengths of the periods that the words name: {3} for "three months ended" or "second quarter"."""
    keys = [word.key for word in words]
    pairs = pairwise(keys)
    counted = {int(count) for count, unit in pairs if unit == "month" and count in ("3", "6", "9", "12")}
    return counted or {months for name, months in (("quarter", 3), ("half", 6)) if name in keys}
