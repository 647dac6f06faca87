"""From the right number to the programs that give it, most plausible first.

Common shapes of calculation are tried on a page's numbers. Many fit by chance, so each is scored by how
well its operands' labels and years match the question, and by whether the question calls for that shape.
"""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from finreason.datasets.benchmarks.finqa_text import repaired
from finreason.datasets.evidence import content_words
from finreason.documents.page import Page
from finreason.numeric import find_numbers, is_year
from finreason.program import Program, equivalent, parse

_OPERANDS_KEPT = 60
_LONGEST_SUM = 12
# The best program is taken only if it scores this much, and leads every other by the margin.
_ENOUGH = 2.0
_MARGIN = 1.0


@dataclass(frozen=True)
class Target:
    """A number as a person states it. A result fits if, at one of the scales, it rounds to the number."""

    value: float
    last_place: float  # 0.1 for 14.1
    scales: tuple[float, ...] = (1, 100)
    percent: bool = False

    def fits(self, result: float) -> bool:
        return any(abs(result * scale - self.value) <= self.last_place * 0.5001 for scale in self.scales)


@dataclass(frozen=True)
class Candidate:
    page: int  # index into the pages searched
    program: Program
    score: float


@dataclass(frozen=True)
class _Operand:
    text: str
    value: float
    lines: tuple[str, ...]  # its row and its column, or its sentence
    match: float


@dataclass(frozen=True)
class _Shape:
    program: str  # with {0}, {1}… for the operands
    compute: Callable[..., float]
    cue: str  # words of a question that call for it
    prior: float
    ratio: bool = False


_CHANGE = r"chang|increas|decreas|grow|grew|declin|differ|more|less|exceed|net\b|rise|drop|vari|return"
_SHARE = r"percent|%|ratio|portion|share|margin|fraction|per\b|rate\b|times|average"
_TOTAL = r"total|sum\b|combined|aggregate|together|both"
_MEAN = r"average|mean\b"

_LOOKUP = _Shape("{0}", lambda a: a, "", 0.0)
_PAIRS = (
    _Shape("subtract({0}, {1})", lambda a, b: a - b, _CHANGE, 0.0),
    _Shape("add({0}, {1})", lambda a, b: a + b, _TOTAL, -0.5),
    _Shape("divide({0}, {1})", lambda a, b: a / b, _SHARE, 0.0, ratio=True),
    _Shape("multiply({0}, {1})", lambda a, b: a * b, r"value|total|amount|cost", -1.0),
    _Shape("subtract({0}, {1}), divide(#0, {1})", lambda a, b: (a - b) / b, _CHANGE, 0.0, ratio=True),
    _Shape("add({0}, {1}), divide(#0, const_2)", lambda a, b: (a + b) / 2, _MEAN, -0.5),
    _Shape("add({0}, {1}), divide({0}, #0)", lambda a, b: a / (a + b), _SHARE, -1.5, ratio=True),
)
_TRIPLES = (
    _Shape("add({0}, {1}), divide(#0, {2})", lambda a, b, c: (a + b) / c, _SHARE, -2.0, ratio=True),
    _Shape("subtract({0}, {1}), divide(#0, {2})", lambda a, b, c: (a - b) / c, _SHARE, -2.5, ratio=True),
)
_MEANS_APART = _Shape(
    "add({0}, {1}), divide(#0, const_2), add({2}, {3}), divide(#2, const_2), subtract(#1, #3)",
    lambda a, b, c, d: (a + b) / 2 - (c + d) / 2,
    rf"(?:{_CHANGE}).*(?:{_MEAN})",
    -1.0,
)
_RATIOS_APART = _Shape(
    "divide({0}, {1}), divide({2}, {3}), subtract(#0, #1)",
    lambda a, b, c, d: a / b - c / d,
    _CHANGE,
    -2.0,
    True,
)


def search(
    pages: Sequence[Page], questions: Sequence[str], target: Target, limit: int = 5
) -> list[Candidate]:
    """`questions` is the conversation so far. No two of the candidates are the same formula."""
    asked = " ".join(questions).lower()
    found = []
    for number, page in enumerate(pages):
        for shape, operands in _calculations(_operands(page, questions)):
            try:
                fits = target.fits(shape.compute(*(operand.value for operand in operands)))
            except ZeroDivisionError:
                continue
            if fits:
                text = shape.program.format(*(operand.text for operand in operands))
                found.append((_score(shape, operands, asked, target), number, text))
    best: list[Candidate] = []
    for score, number, text in sorted(found, key=lambda item: -item[0]):
        program = parse(text)
        if not any(_same(program, other.program) for other in best):
            best.append(Candidate(number, program, score))
        if len(best) == limit:
            break
    return best


def is_clear(candidates: Sequence[Candidate]) -> bool:
    """Whether the first may be taken as a label without a person looking at it."""
    scores = [candidate.score for candidate in candidates] + [-math.inf] * 2
    return scores[0] >= _ENOUGH and scores[0] - scores[1] >= _MARGIN


def relevance(page: Page, questions: Sequence[str]) -> float:
    """How well the page's best number matches the questions, for choosing the pages to search."""
    return max((operand.match for operand in _operands(page, questions)), default=-math.inf)


def _same(first: Program, second: Program) -> bool:
    """Both give the target, so those that differ only in the signs of their operands are one label."""
    sizes = [sorted(text.lstrip("-") for text in program.literals()) for program in (first, second)]
    return sizes[0] == sizes[1] and (first.literals() != second.literals() or equivalent(first, second))


def _score(shape: _Shape, operands: Sequence[_Operand], asked: str, target: Target) -> float:
    score = shape.prior + sum(operand.match for operand in operands) / len(operands)
    if shape.cue:
        score += 1.0 if re.search(shape.cue, asked) else -1.0
    if not all(set(a.lines) & set(b.lines) for a, b in itertools.pairwise(operands)):
        score -= 1.0
    if target.percent and not shape.ratio and not operands[0].text.endswith("%"):
        score -= 1.0
    # Each digit that is matched makes a chance fit ten times rarer.
    return score + 0.7 * min(math.log10(abs(target.value) / target.last_place + 1), 4)


def _calculations(operands: list[_Operand]) -> Iterator[tuple[_Shape, Sequence[_Operand]]]:
    lines = defaultdict(list)
    for operand in operands:
        yield _LOOKUP, (operand,)
        for name in operand.lines:
            lines[name].append(operand)
    unsigned = [_Operand(o.text[1:], -o.value, o.lines, o.match - 0.3) for o in operands if o.value < 0]
    for pair in itertools.permutations(operands + unsigned, 2):
        if pair[0].lines != pair[1].lines or pair[0].value != -pair[1].value:
            yield from ((shape, pair) for shape in _PAIRS)
    for line in lines.values():
        line = line[:_LONGEST_SUM]
        runs = [
            tuple(line[start:end]) for start in range(len(line)) for end in range(start + 4, len(line) + 1)
        ]
        for run in [*itertools.combinations(line, 3), *runs]:
            yield from ((shape, run) for shape in _sums(len(run)))
        for triple in itertools.permutations(line, 3):
            yield from ((shape, triple) for shape in _TRIPLES)
        for a, b, c in zip(line, line[1:], line[2:], strict=False):
            yield from ((_MEANS_APART, four) for four in ((a, b, b, c), (c, b, b, a)))
    rows = [line for name, line in lines.items() if name.startswith("row")]
    for upper, lower in itertools.permutations(rows, 2):
        below = {operand.lines[1]: operand for operand in lower}
        for a, b in itertools.permutations([o for o in upper if o.lines[1] in below], 2):
            c, d = below[a.lines[1]], below[b.lines[1]]
            yield from ((_MEANS_APART, (a, b, c, d)), (_RATIOS_APART, (a, c, b, d)))


def _sums(count: int) -> tuple[_Shape, _Shape]:
    total = ", ".join(["add({0}, {1})", *(f"add(#{n - 2}, {{{n}}})" for n in range(2, count))])
    mean = f"{total}, divide(#{count - 2}, const_{count})"
    return _Shape(total, lambda *v: sum(v), _TOTAL, -0.7), _Shape(
        mean, lambda *v: sum(v) / count, _MEAN, -0.7
    )


def _operands(page: Page, questions: Sequence[str]) -> list[_Operand]:
    """The numbers that best match the questions, in the page's order."""
    words = content_words(" ".join(questions))
    years = {int(word) for word in words if is_year(word)}

    def match(label: str, around: str) -> float:
        named, near = ({w for w in content_words(text) if not is_year(w)} for text in (label, around))
        score = 2 * len(named & words) / max(len(named), 1) + 0.4 * min(len((named | near) & words), 4)
        own = {int(word) for word in content_words(f"{label} {around}") if is_year(word)}
        if years and own:  # "the change in 2019" also needs 2018
            between = any(min(years) - 1 <= year <= max(years) for year in own)
            score += 0.7 if own & years else 0.0 if between else -1.5
        return score

    operands = []
    for r, row in enumerate(page.table[1:], 1):
        for c, cell in enumerate(row[1:], 1):
            around = " ".join(page.table[0][c : c + 1] + page.sections[r : r + 1])
            for number in find_numbers(cell)[:1]:
                operands.append(
                    _Operand(number.text, number.value, (f"row {r}", f"column {c}"), match(row[0], around))
                )
    for s, sentence in enumerate([*map(repaired, page.sentences), *questions]):
        for number in find_numbers(sentence):
            if not is_year(number.text):
                label = " ".join(sentence[: number.start].split()[-6:] + sentence[number.end :].split()[:4])
                operands.append(
                    _Operand(number.text, number.value, (f"sentence {s}",), match(label, sentence) - 1)
                )
    kept = sorted(range(len(operands)), key=lambda index: -operands[index].match)[:_OPERANDS_KEPT]
    return [operands[index] for index in sorted(kept)]
