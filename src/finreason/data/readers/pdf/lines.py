"""Gathering a page's words into lines of cells."""

import re
from dataclasses import replace
from itertools import pairwise

from finreason.data.readers.blocks import Cell, Row, tidy
from finreason.data.readers.figures import CURRENCY, figure, is_nothing
from finreason.data.readers.layout import Line
from finreason.data.readers.pdf.words import Rule, Word, raised_mark

_SIGN = re.compile(rf"{CURRENCY}|[()%]+")
_GAP = 0.6  # in line heights: wider than any space between words


def _is_value(text: str) -> bool:
    return bool(figure(text) or is_nothing(text) or _SIGN.fullmatch(text))


def _is_raised(word: Word, before: Word) -> bool:
    height = before.top - before.bottom
    return word.bottom > before.bottom + 0.2 * height and word.top - word.bottom < 0.9 * height


def _cells(words: list[Word]) -> Row:
    height = max(word.top - word.bottom for word in words)
    gaps = [after.left - before.right for before, after in pairwise(words)]
    justified = sum(word.text.islower() for word in words) > 4 and max(gaps) - min(gaps) < 0.3 * height
    widest = max(gaps) + 1 if justified else _GAP * height
    runs: list[list[Word]] = [[]]
    for word in words:
        last = runs[-1][-1] if runs[-1] else None
        last = last if last and word.left - last.right < widest else None
        if last and _is_raised(word, last) and re.fullmatch(r"[\d(),]{1,8}|[a-z]", word.text):
            last.text += raised_mark(word.text)
        elif last and word.text and (word.order == last.order + 1 or word.left - last.right < 0.15 * height):
            runs[-1].append(word)
        else:
            runs.append([word] if word.text else [])
    cells = []
    for run in filter(None, runs):
        text = " ".join(word.text for word in run)
        crowded = len(run) > 1 and all(_is_value(word.text) for word in run) and not _is_one_value(text, run)
        for part in [[word] for word in run] if crowded else [run]:
            if shown := tidy(" ".join(word.text for word in part)):
                cells.append(Cell(shown, part[0].left, part[-1].right))
    return cells


def _is_one_value(text: str, run: list[Word]) -> bool:
    """ "1 250" and "2025 – 2030" are one cell. "52% (24)" is two that stand close."""
    tight = all(b.left - a.right < 0.35 * (a.top - a.bottom) for a, b in pairwise(run))
    return (
        tight
        and not text.endswith("$")
        and (figure(text) is not None or (len(run) == 3 and is_nothing(run[1].text)))
    )


def _widened(cells: Row, bottom: float, rules: list[Rule]) -> Row:
    """A rule under a header shows which columns it spans."""
    under = [rule for rule in rules if -2 < bottom - rule[2] < 5]
    widened = []
    for cell in cells:
        for left, right, _ in under:
            centred = abs((left + right) - (cell.left + cell.right)) < 0.2 * (right - left)
            alone = sum(left < other.right and other.left < right for other in cells) == 1
            if centred and alone and left <= cell.left + 1 and cell.right - 1 <= right:
                cell = replace(cell, left=left, right=right)
                break
        widened.append(cell)
    return widened


def _group(words: list[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: -(word.top + word.bottom)):
        anchor = lines[-1][0] if lines else None
        if anchor and min(anchor.top, word.top) - max(anchor.bottom, word.bottom) > 0.45 * min(
            anchor.top - anchor.bottom, word.top - word.bottom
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


def page_lines(all_words: list[Word], rules: list[Rule], place: str) -> list[Line]:
    grouped = _in_reading_order(all_words)
    lines, above = [], None
    for index, words in enumerate(grouped):
        tallest = max(words, key=lambda word: word.top - word.bottom)
        if cells := _widened(_cells(words), tallest.bottom, rules):
            gap = 0.0 if above is None else abs(above - tallest.top) / (tallest.top - tallest.bottom)
            margin = (index < 2 or index == len(grouped) - 1) and sum(len(cell.text) for cell in cells) < 70
            lines.append(Line(cells, place, gap, margin and not cells[0].text[0].islower()))
            above = tallest.bottom
    return lines
