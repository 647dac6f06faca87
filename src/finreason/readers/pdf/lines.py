"""Gathering a page's words into lines of cells."""

import math
import re
from dataclasses import replace
from itertools import pairwise

from finreason.documents.numerals import CURRENCY, is_amount, is_nothing, numeral
from finreason.readers import limits
from finreason.readers.blocks import Cell, Row, tidy
from finreason.readers.layout import Line
from finreason.readers.pdf.words import Rule, Word, raised_mark
from finreason.readers.pdf.wrapping import Run, unwrapped

_SIGN = re.compile(rf"{CURRENCY}|[()%]+")
_GAP = 0.6  # in line heights: wider than any space between words
_LINES_BACK = 4  # a line that starts so far above the last one opens another column


def _is_value(text: str) -> bool:
    return bool(numeral(text) or is_nothing(text) or _SIGN.fullmatch(text))


def _is_raised(word: Word, before: Word) -> bool:
    height = before.height
    return word.bottom > before.bottom + 0.2 * height and word.height < 0.9 * height


def _by_column(run: list[Word], below: list[Word]) -> list[list[Word]]:
    """Headers with no more than a space between them, each of which ends where the figure under it does."""
    under = [word for word in below if word.left < run[-1].right and run[0].left < word.right]
    under = [word for word in under if not _SIGN.fullmatch(word.text)]
    if not 1 < len(under) <= len(run) or not all(is_amount(w.text) or is_nothing(w.text) for w in under):
        return [run]
    parts: list[list[Word]] = [[]]
    for word in run:
        parts[-1].append(word)
        if len(parts) <= len(under) and abs(word.right - under[len(parts) - 1].right) < 0.35 * word.height:
            parts.append([])
    return parts[:-1] if len(parts) > len(under) and not parts[-1] else [run]


def _runs(words: list[Word], below: list[Word]) -> list[Run]:
    height = max(word.height for word in words)
    gaps = [after.left - before.right for before, after in pairwise(words)]
    justified = sum(word.text.islower() for word in words) > 4 and max(gaps) - min(gaps) < 0.3 * height
    widest = max(gaps) + 1 if justified else _GAP * height
    runs: list[list[Word]] = [[]]
    for word in words:
        last = runs[-1][-1] if runs[-1] else None
        last = last if last and word.left - last.right < widest else None
        if last and _is_raised(word, last) and re.fullmatch(r"[\d(),]{1,8}|[a-z]", word.text):
            last.right = last.right if all(_is_value(part.text) for part in runs[-1]) else word.right
            last.text += raised_mark(word.text)
            last.order = word.order if word.order == last.order + 1 else last.order
        elif last and word.text == "$" and word.left - last.right < 0.2 * height and last.text[-1].islower():
            runs.append([word])  # the next figure's sign, against a label that fills its cell
        elif last and word.text and (word.order == last.order + 1 or word.left - last.right < 0.15 * height):
            runs[-1].append(word)
        else:
            runs.append([word] if word.text else [])
    runs = list(filter(None, runs))
    if 1 < len(runs) < limits.COLUMNS and not any(is_amount(word.text) for word in words):
        runs = [part for run in runs for part in _by_column(run, below)]
    cells = []
    for run in runs:
        text = " ".join(word.text for word in run)
        crowded = len(run) > 1 and all(_is_value(word.text) for word in run) and not _is_one_value(text, run)
        for part in [[word] for word in run] if crowded else [run]:
            if shown := tidy(" ".join(word.text for word in part)):
                tallest = max(part, key=lambda word: word.height)
                box = part[0].left, part[-1].right, tallest.bottom, tallest.top
                cells.append(Run(shown, *box, part[0].order, tallest.height, part[0].bold))
    return cells


def _is_one_value(text: str, run: list[Word]) -> bool:
    """ "1 250" and "2025 – 2030" are one cell. "52% (24)" is two that stand close."""
    tight = all(b.left - a.right < 0.35 * a.height for a, b in pairwise(run))
    return (
        tight
        and not text.endswith("$")
        and (numeral(text) is not None or (len(run) == 3 and is_nothing(run[1].text)))
    )


def _widened(runs: list[Run], rules: list[Rule]) -> Row:
    """A rule under a header shows which columns it spans."""
    cells = []
    for run in runs:
        cell = Cell(run.text, run.left, run.right)
        for left, right, height in rules:
            if (
                -2 < run.bottom - height < 5
                and left - 1 <= run.left
                and run.right <= right + 1
                and abs((left + right) - (run.left + run.right)) < 0.2 * (right - left)
                and sum(left < other.right and other.left < right for other in runs) == 1
            ):
                cell = Cell(run.text, left, right, ruled=right - left > run.right - run.left + run.height)
                break
        cells.append(cell)
    return cells


def _group(words: list[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: -(word.top + word.bottom)):
        anchor = lines[-1][0] if lines else None
        if anchor and min(anchor.top, word.top) - max(anchor.bottom, word.bottom) > 0.45 * min(
            anchor.height, word.height
        ):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def _in_reading_order(words: list[Word]) -> list[list[Word]]:
    """Lines from top to bottom; on a page set in two columns, the left one first."""
    lines = _group(words)
    if len(lines) < 8:
        return lines
    middle = (min(word.left for word in words) + max(word.right for word in words)) / 2

    def crosses(line: list[Word]) -> bool:
        return any(word.left < middle + 3 and word.right > middle - 3 for word in line)

    def prose(line: list[Word], right: bool) -> bool:
        return sum(word.text.islower() for word in line if (word.left > middle) == right) >= 4

    clear = [line for line in lines if not crosses(line)]
    if min(sum(prose(line, side) for line in clear) for side in (False, True)) < max(4, len(lines) / 5):
        return lines
    ordered: list[list[Word]] = []
    band: list[Word] = []
    for line in [*lines, []]:
        if line and not crosses(line):
            band += line
            continue
        ordered += _group([w for w in band if w.left < middle]) + _group(
            [w for w in band if w.left >= middle]
        )
        ordered += [line] if line else []
        band = []
    return ordered


def _aligned(lines: list[list[Run]]) -> list[list[Run]]:
    """Lines with one indent start at one point, whatever their first letters' shapes."""
    lefts: dict[float, float] = {}
    start = -math.inf
    for run in sorted((line[0] for line in lines), key=lambda run: run.left):
        start = lefts.setdefault(run.left, start if run.left - start < 0.12 * run.height else run.left)
    return [[replace(first, left=lefts[first.left]), *rest] for first, *rest in lines]


def page_lines(words: list[Word], rules: list[Rule], place: str) -> list[Line]:
    in_order = pairwise([*_in_reading_order(words), []])
    grouped = [runs for line, below in in_order if (runs := _runs(line, below))]
    grouped = _aligned(unwrapped(grouped, rules))
    edge = min((runs[0].left for runs in grouped), default=0)
    rules = [
        rule for rule in rules if rule[0] > edge + 10
    ]  # one that runs under the labels too spans nothing
    lines, above = [], None
    for index, runs in enumerate(grouped):
        tallest = max(runs, key=lambda run: run.top - run.bottom)
        cells = _widened(runs, rules)
        gap = 0.0 if above is None else (above - tallest.top) / tallest.height
        gap = gap if gap > -_LINES_BACK else -gap
        margin = (index < 2 or index == len(grouped) - 1) and sum(len(cell.text) for cell in cells) < 70
        margin = margin and not cells[0].text[0].islower()
        lines.append(Line(cells, place, gap, margin, runs[0].bold, round(runs[-1].bottom)))
        above = tallest.bottom
    return lines
