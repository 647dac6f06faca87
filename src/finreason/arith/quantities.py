"""The numbers of a question, in digits or in words, with their signs, scales and percent signs."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from finreason.arith.trees import Operation, Tree, evaluate, infix, leaves
from finreason.documents.figures import POWERS
from finreason.documents.numerals import CURRENCY, SCALES, numeral
from finreason.errors import InputError
from finreason.numeric import PLAIN_SIGNS, is_year

MAX_NUMBERS = 12
MAX_CHARACTERS = 1000

_BELOW_20 = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORDS = {word: n for n, word in enumerate(_BELOW_20)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_PARTS = {"half": 2, "quarter": 4, "twelfth": 12} | {
    word: n for n, word in enumerate("third fourth fifth sixth seventh eighth ninth tenth".split(), 3)
}
_MULTIPLES: dict[str, float] = {
    "twice": 2,
    "doubl": 2,
    "tripl": 3,
    "trebl": 3,
    "thric": 3,
    "quadr": 4,
    "dozen": 12,
}
_MULTIPLES |= {"halve": 0.5, "halvi": 0.5, "time ": 1.5, "time-": 1.5}
_SCALES = {word: 10 ** POWERS[name] for word, name in SCALES.items()}
_SCALES |= {"grand": 1000, "mil": 10**6, "mln": 10**6, "bln": 10**9, "bil": 10**9, "cr": 10**7, "dozen": 12}
_GLYPHS = {"½": "half", "¼": "a quarter", "¾": "three quarters"}

_DIGIT = "|".join(_BELOW_20[:10])
_SMALL = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{_DIGIT})\b)?|{'|'.join(_BELOW_20)})\b"
_GROUP = rf"(?:(?:(?:{_SMALL}|a)[- ])?hundred\b(?:(?: and)? {_SMALL}(?! hundred))?|{_SMALL})"
_SOME = rf"(?:{_GROUP}|a)"
_ANOTHER = r" (?:hundred|(?:and [a-z-]+ )?(?:thousand|million)|year|month|week|day|per)"
_THOUSANDS = rf"{_SOME}[- ]thousand\b(?:(?: and)? {_GROUP}(?!{_ANOTHER}))?"
_MILLIONS = rf"{_SOME}[- ]million\b(?: {_THOUSANDS})?"
_CARDINAL = rf"{_SOME}[- ]billion\b(?: {_MILLIONS})?|{_MILLIONS}|{_THOUSANDS}|{_GROUP}"
_SCALE = "|".join(word for word in _SCALES if word not in ("m", "b"))  # alone, those two may be anything
_FRACTION = (
    rf"(?:an?|{_DIGIT})[- ](?:{'|'.join(word for word in _PARTS if word != 'quarter')})s?|half(?![- ]year)"
    r"|(?:a|one|three)[- ]quarters?(?= of (?!\d{4}\b|the year)| (?:more|less|higher|lower|off|[mb]illion))"
    r"|(?<=by )(?:a|one) quarter|(?:one|three)-quarters?|quarter(?=[- ](?:of a )?[mb]illion)"
)
_AND_PART = r"(?:[- ]and[- ](?:a[- ]half|a[- ]quarter|three[- ]quarters)\b(?! of)| ?[½¼¾])"
_DIGITS = (
    r"\d{1,3}(?:[’'\u00a0\u202f]\d{3})+|\d{1,3}(?: \d{3})* 000\b"
    r"|\d[\d.,]*(?<=\d)(?:e[-+]?\d{1,2}\b)?|(?<![\w.])\.\d+"
)
_QUANTITY = re.compile(
    rf"(?P<minus>-|\b(?:negative|minus) )?"
    rf"(?:(?P<currency>(?-i:{CURRENCY}) ?)(?:(?P<opened>\((?=[\d.,]+\)))|(?P<late_minus>-))?)?"
    rf"(?:(?P<digits>{_DIGITS})(?(opened)\))"
    rf"|\b(?P<fraction>{_FRACTION})\b(?:(?: of)?(?: an?)?(?=[- ](?:[mb]illion|dozen|per ?cent)))?"
    rf"|\b(?P<cardinal>{_CARDINAL}|(?=point (?:{_DIGIT})\b))"
    rf"(?P<point> ?point(?: (?:{_DIGIT})\b)+)?"
    r"|\b(?P<multiple>twice|thrice|(?:doubl|tripl|trebl|quadrupl|halv)(?:e[ds]?|ing)|dozen"
    r"|time[- ]and.a.half)\b)"
    rf"(?P<part>{_AND_PART})?"
    rf"(?:(?:(?: |-(?=[a-z]{{3}}))?(?=(?:{_SCALE})(?u:\b))"
    r"|(?(currency) ?)(?=[mb](?u:\b)))(?P<scale>[a-z]+))?"
    r"(?:[- ]?(?P<percent>%|(?:per ?cents?|pct|percentage points?)\b)"
    r"|[- ]?(?P<bps>(?:bps?|basis[- ]points?)\b))?",
    re.IGNORECASE | re.ASCII,
)
_FISCAL = re.compile(r"\b[FC]Y ?'?$", re.IGNORECASE)
_NAME = re.compile(r"(?:[a-wyz]|[a-z]x)$", re.IGNORECASE)  # that digits are part of: Q3. A lone x is a sign
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b")
_LISTED = re.compile(r"(?:\d,\d{1,2},\d{1,2}|\d{4},\d{3,})$")  # 1,2,3 and 2023,2024
_POINTS = re.compile(r"[- ]?(?:points?|pts?|pp)\b")  # are percentage points, beside a percentage
_RANGE = re.compile(r" to |[-–]")
_LIST = re.compile(r",? (?:and|or|vs\.?) |, ")
_LIST_END = re.compile(r"\s*(?:$|[.,;?]|respectively|in\b|over\b|(?:dollar|euro|pound)s|and\b)")


class Quantity(NamedTuple):
    start: int
    end: int
    tree: Tree  # its whole value in digits: "1,250", "-40", "12%", "1,200,000,000", or 1 / 3
    scale: int = 1
    currency: str = ""
    form: str = "digits"  # or "cardinal", "fraction", "multiple" or "year"

    @property
    def value(self) -> Fraction:
        return evaluate(self.tree)

    @property
    def percent(self) -> bool:
        return leaves(self.tree)[0].endswith("%")

    @property
    def written(self) -> Fraction:
        """Without its scale or percent sign."""
        return self.value / self.scale * (100 if self.percent else 1)


def plain_text(question: str) -> str:
    return question.encode(errors="replace").decode().translate(PLAIN_SIGNS).strip()


def check_question(text: str) -> None:
    if not text.strip():
        raise InputError("the question is empty")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the question has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    if sum(one.form in ("digits", "year") for one in quantities_in(text)) > MAX_NUMBERS:
        raise InputError(f"the question has more than {MAX_NUMBERS} numbers; ask it in parts")


def quantities_in(question: str) -> list[Quantity]:
    found = list(_quantities(question))
    for place in reversed(range(len(found) - 1)):  # in "from 4.2 to 5.1 million", the scale is said once
        one, following = found[place : place + 2]
        bare = one.scale == 1 and not one.percent and one.form in ("digits", "cardinal")
        between = question, one.end, following.start
        joined = _RANGE.fullmatch(*between) or (
            _LIST.fullmatch(*between) and _LIST_END.match(question, following.end)
        )
        if bare and joined and following.scale >= 1000 and one.value / 3 < following.written < one.value * 3:
            found[place] = one._replace(tree=_tree(one.value * following.scale), scale=following.scale)
    return found


def in_digits(question: str) -> str:
    """The question with each number at its whole value, in digits."""
    for one in reversed(quantities_in(question)):
        digits = one.tree if isinstance(one.tree, str) else f"({infix(one.tree, {'/': ' / '})})"
        if digits not in question[one.start : one.end].replace(one.currency, "", 1):
            question = question[: one.start] + one.currency + digits + question[one.end :]
    return question


def _quantities(question: str) -> Iterator[Quantity]:
    place, end = 0, -1
    while match := _QUANTITY.search(question, place):
        before, place = question[: match.start()], match.end()
        subtracts = len(before.rstrip()) == end or before.rstrip().endswith(")") or before[-1:].isalnum()
        if match["minus"] and (subtracts or (match["minus"].lower() == "minus " and not _begins(before))):
            place = match.end("minus")
        elif not match["digits"]:
            yield _in_words(match)
            end = place
        elif _FISCAL.search(before) and re.fullmatch(r"(?:19|20)?\d\d", match[0]):
            yield Quantity(*match.span(), match[0], form="year")
            end = place
        elif not (_ORDINAL.match(question, place) or (_NAME.search(before) and not match["currency"])):
            found = _in_figures(match)
            yield found
            end = place = found.end


def _begins(before: str) -> bool:
    """Whether "minus" is a sign here, and no operator."""
    return re.search(r"(?:^|\b(?:of|was|is|were|to|from|at|by|and|times|plus) )$", before, re.I) is not None


def _in_figures(match: re.Match[str]) -> Quantity:
    digits = re.sub("[\u00a0\u202f]", " ", match["digits"])
    if re.fullmatch(r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+", digits):
        value = Fraction(digits.replace(",", ""))
    elif (read := numeral(digits)) and not _LISTED.search(match.string, 0, match.end("digits")):
        value, digits = Fraction(read.value(".")), ""
    else:  # a list with no spaces, whose first number is taken
        first = re.match(r"\d*\.?\d+", digits)
        assert first
        return Quantity(
            match.start(), match.start("digits") + first.end(), "-" * bool(match["minus"]) + first[0]
        )
    if match["part"] and value >= 100:
        return Quantity(match.start(), match.end("digits"), _tree(value), currency=match["currency"] or "")
    if is_year(match[0]):
        return Quantity(*match.span(), digits, form="year")
    return _finished(match, value + _fraction(match["part"] or ""), "digits", digits)


def _in_words(match: re.Match[str]) -> Quantity:
    if multiple := (match["multiple"] or "").lower():
        value = Fraction(_MULTIPLES[multiple[:5]])
        return Quantity(*match.span("multiple"), _tree(value), form="multiple")
    if match["fraction"]:
        form = "cardinal" if match["scale"] or match["percent"] else "fraction"
        return _finished(match, _fraction(match["fraction"]), form)
    total, group, last = 0, 0, 1
    for word in re.findall("[a-z]+", match["cardinal"].lower()):
        if word in _SCALES:
            total, group, last = total + max(group, 1) * _SCALES[word], 0, _SCALES[word]
        else:
            group = max(group, 1) * 100 if word == "hundred" else group + _WORDS.get(word, 0)
    places = "".join(str(_WORDS[word]) for word in (match["point"] or "").lower().split()[1:])
    more = (Fraction(f"0.{places}0") + _fraction(match["part"] or "")) * (1 if group else last)
    found = _finished(match, total + group + more, "cardinal")
    return found._replace(scale=found.scale * (1 if group else last))


def _fraction(text: str) -> Fraction:
    words = re.findall("[a-z]+", _GLYPHS.get(text.strip(), text).lower())
    count = next((_WORDS[word] for word in words if word in _WORDS), 1)
    return Fraction(count, _PARTS[words[-1].removesuffix("s")]) if words else Fraction(0)


def _finished(match: re.Match[str], value: Fraction, form: str, as_written: str = "") -> Quantity:
    scale = _SCALES[match["scale"].lower()] if match["scale"] else 1
    sign = -1 if match["minus"] or match["late_minus"] or match["opened"] else 1
    points = _POINTS.match(match.string, match.end()) and re.search(r"%|\d percent", match.string)
    percent = "%" * bool(match["percent"] or match["bps"] or points)
    if as_written and not (match["scale"] or match["part"] or match["bps"]):
        tree: Tree = "-" * (sign < 0) + as_written + percent
    else:
        tree = _tree(sign * value * scale / (100 if match["bps"] else 1), percent)
    return Quantity(*match.span(), tree, scale, match["currency"] or "", form)


def _tree(value: Fraction, percent: str = "") -> Tree:
    if (value * 10**120).denominator != 1:
        return Operation("/", f"{value.numerator:,}{percent}", f"{value.denominator:,}")
    places = next(n for n in range(121) if (value * 10**n).denominator == 1)
    return f"{Decimal(f'{value * 10**places}e-{places}'):,f}{percent}"
