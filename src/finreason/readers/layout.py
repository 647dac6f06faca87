"""Finding tables and paragraphs among lines of positioned text, as a PDF or a text file has them."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from finreason.documents.numerals import is_amount, is_nothing, numeral
from finreason.readers import limits
from finreason.readers.blocks import Block, Cell, Grid, Paragraph, Row
from finreason.readers.tables import units
from finreason.readers.tables.split import glue, glue_rows
from finreason.readers.wording import looks_like_heading, names_period

_UNFINISHED = re.compile(r"(,|-|\b(and|or|of|in|to|for|from|on|by|the|with|at|as|through))$")
_RUNS_ON = re.compile(r"[a-z]{2}|\([a-z]{2}.*[^)]$")
_SENTENCE = re.compile(r"[^.]{20}\.$")
_BETWEEN = 6  # lines without figures that a table may hold in a row
_WRAPPED = 16  # if they are the lines of one long label
_HEADER = 10


@dataclass(frozen=True)
class Line:
    cells: Row  # runs of words with no wide gap inside
    place: str
    gap: float  # blank space above it, in lines
    margin: bool = False
    bold: bool = False
    level: int = 0  # its height on the page

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @cached_property
    def values(self) -> Row:
        return _values(self)


def _values(line: Line) -> Row:
    """The figures of a line that looks like a table's row."""
    limits.check(len(line.cells), limits.COLUMNS, f"columns in {line.place}")
    cells = glue(line.cells)
    values = [cell for cell in cells[1:] if numeral(cell.text) or is_nothing(cell.text)]
    if not any(is_amount(cell.text) or is_nothing(cell.text) for cell in values):
        return []
    words = [len(cell.text) for cell in cells[1:] if not (numeral(cell.text) or is_nothing(cell.text))]
    brief = sum(words) < 25 * len(values) or (len(cells) > 3 and max(words) <= 40)
    return values if brief and (values[-1] is cells[-1] or len(values) > 1 or sum(words) < 12) else []


def joined(*lines: str) -> str:
    """With a space between them, except after a hyphen."""
    return "".join(line if re.fullmatch(r"\w-", line[-2:]) else f"{line} " for line in lines).rstrip()


def _wraps(label: Cell, following: Cell, edge: float) -> bool:
    """Whether a label with no figures goes on in the next line, or is the name of a group."""
    text = label.text
    if text.endswith(":") or following.text in ("Basic", "Diluted") or units.only_declares_units(text):
        return False
    if (
        _UNFINISHED.search(text)
        or text.count("(") > text.count(")")
        or re.match(r"[a-z(](?![A-Z])", following.text)
    ):
        return True
    letter = (label.right - label.left) / len(text)
    no_room = label.right + letter * (len(following.text.split()[0]) + 2) > edge
    hanging = len(text) > 45 and following.left > label.left and label.right > 0.3 * label.left + 0.7 * edge
    return (no_room and following.left <= label.left + letter / 2) or hanging or text.endswith(".")


def _unwrap(lines: list[Line], edge: float) -> list[Row]:
    """Rows, with a label that runs over several lines made whole."""
    margin = min(line.cells[0].left for line in lines)
    # Rows of figures show how far apart rows are. The lines of one cell stand closer.
    apart = [below.gap for above, below in pairwise(lines) if above.values and below.values]
    close = min(apart, default=-math.inf) - 0.17
    rows: list[Row] = []
    for above, line in pairwise([lines[0], *lines]):
        cells, last = line.cells, rows[-1] if rows else []
        alike = above.bold == line.bold or _RUNS_ON.match(cells[0].text) is not None
        alone = len(last) == 1 and alike and last[0].left < (edge + margin) / 2
        tight = alone and line.gap < min(close, 0.3) and not last[0].text.endswith(":")
        if alone and cells[0].right < edge and line.gap < 0.9 and (tight or _wraps(last[0], cells[0], edge)):
            rows[-1] = [replace(last[0], text=joined(last[0].text, cells[0].text)), *cells[1:]]
            continue
        runs_on = line.gap < min(close, 0.3) or (line.gap < 0.3 and re.match("[a-z]{2}", cells[0].text))
        ends_label = len(cells) == 1 and cells[0].right < edge and not cells[0].text.endswith(":")
        if runs_on and ends_label and len(last) > 1 and last[0].right < edge:  # figures on its first line
            rows[-1] = [replace(last[0], text=joined(last[0].text, cells[0].text)), *last[1:]]
            continue
        if len(cells) == 1 and cells[0].right < edge and cells[0].left >= (edge + margin) / 2 and rows:
            cells = [
                replace(cells[0], left=margin, right=margin + cells[0].right - cells[0].left)
            ]  # centred on the page, such as "ASSETS"
        rows += [[]] * (line.gap >= 0.9) + [cells]
    return rows


def _ends_last_label(row: Line, line: Line, edge: float) -> bool:
    rest = line.cells[0]
    under = len(line.cells) == 1 and row.cells[0].left <= rest.left and rest.right < edge
    return under and line.gap < 0.3 and re.match("[a-z]{2}.*[^:.]$", rest.text) is not None


def _names_group(lines: list[Line], index: int, row: Line) -> bool:
    """A long label that reaches over the figures, between two rows that are set alike."""
    between = lines[index : index + 2]
    close = len(between) == 2 and all(line.gap < 0.3 for line in between)
    return close and between[0].text.endswith(":") and len(between[1].values) == len(row.values) > 1


def _extent(lines: list[Line], first: int, floor: int) -> tuple[int, int, float]:
    """The lines of the table whose first row of figures is `first`, and where its values begin."""
    edge = lines[first].values[0].left
    last = first
    for index in range(first + 1, len(lines)):
        cells = lines[index].cells
        if values := lines[index].values:
            last, edge = index, min(edge, values[0].left)
            continue
        crosses = cells[0].left < (edge + lines[first].cells[0].left) / 2 and cells[0].right > edge
        sentence = len(cells) == 1 and _SENTENCE.search(cells[0].text)
        lone = len(cells) == 1 and index == last + 1 and is_amount(cells[0].text) and cells[0].right > edge
        if lone and not lines[index].margin:
            last = index
        elif (
            (crosses and len(cells[0].text) > 40 and not _names_group(lines, index, lines[last]))
            or sentence
            or index - last > (_WRAPPED if lines[index].gap < 0.1 and cells[-1].right < edge else _BETWEEN)
            or lines[index].gap > 2.5
        ):
            break
    if last + 1 < len(lines) and _ends_last_label(lines[last], lines[last + 1], edge):
        last += 1
    left = min(line.cells[0].left for line in lines[first : last + 1])
    right = max(line.cells[-1].right for line in lines[first : last + 1])
    middle = (edge + left) / 2
    top, headed = first, False
    for index in range(first - 1, max(floor, first - _HEADER) - 1, -1):
        cells = lines[index].cells
        over_values = cells[-1].left > middle and cells[-1].right > edge
        crosses = cells[0].left < middle and cells[0].right > edge and len(cells[0].text) > 30
        centred = len(cells) == 1 and abs(cells[0].left + cells[0].right - left - right) < 0.04 * (
            right - left
        )
        title = headed and centred and not cells[0].ruled and not names_period(cells[0].text)
        if crosses or title or lines[index + 1].gap > (1.5 if headed else 2.5):
            break
        if over_values:
            top, headed = index, True
        elif headed and index > floor and lines[index - 1].cells[-1].ruled and lines[index].gap < 0.3:
            continue  # a line of the corner that stands between two lines of the header
        elif headed or _SENTENCE.search(cells[-1].text):
            break
    if not headed and first > floor and lines[first - 1].cells[-1].right < edge and lines[first].gap < 0.9:
        top = (
            first if _RUNS_ON.match(lines[first - 1].text) else first - 1
        )  # the end of a sentence, or a group
    return top, last + 1, edge


def _paragraphs(lines: list[Line]) -> list[Block]:
    width = max((line.cells[-1].right - line.cells[0].left for line in lines), default=0)
    found: list[tuple[list[str], Line]] = []
    closed = True
    for line in lines:
        text = line.text
        runs_on = bool(found) and not found[-1][1].margin and _RUNS_ON.match(text) is not None
        if (closed and not runs_on) or line.gap > 0.35 or line.margin:
            found.append(([text], line))
        else:
            found[-1][0].append(text)
        short = line.cells[-1].right - line.cells[0].left < 0.7 * width or len(text) < 50
        title = len(found[-1][0]) == 1 and looks_like_heading(text) and not _UNFINISHED.search(text)
        closed = line.margin or (short and (title or ": " in text or text.endswith((".", ":", ")"))))
    return [Paragraph(joined(*parts), line.place, margin=line.margin) for parts, line in found]


def _by_order(rows: list[Row]) -> list[Row]:
    """Where every row has all its cells, their order says more than their ragged positions."""
    widths = {len(row) for row in rows if any(is_amount(cell.text) for cell in row)}
    if len(widths) != 1 or any(1 < len(row) < max(widths) - 1 or len(row) > max(widths) for row in rows):
        return rows
    model = next(row for row in rows if any(is_amount(cell.text) for cell in row))
    if len(model) < 3:
        return rows
    shift = max(cell.right for row in rows for cell in row) - model[1].left
    ragged = any(
        cell.left >= other.right or cell.right <= other.left
        for row in rows
        if len(row) == len(model)
        for cell, other in zip(row[1:], model[1:], strict=True)
    )
    if not ragged or any(len(row) == 1 and row[0].left > model[0].right for row in rows):
        return rows
    return [
        [
            replace(cell, left=at * shift + model[1].left, right=(at + 1) * shift + model[1].left)
            if at and len(row) > 1
            else cell
            for at, cell in enumerate(row, len(model) - len(row))
        ]
        for row in rows
    ]


def _is_chart(lines: list[Line]) -> bool:
    """The numbers of a chart, on the same lines as the prose beside it or scattered with no labels."""
    prose = sum(any(cell.text[0].islower() and len(cell.text) > 30 for cell in line.cells) for line in lines)
    unlabelled = sum(all(is_amount(cell.text) for cell in glue(line.cells)) for line in lines)
    return len(lines) > 2 and prose + unlabelled > 0.5 * len(lines)


def read_lines(lines: list[Line]) -> list[Block]:
    blocks: list[Block] = []
    done = index = 0
    while index < len(lines):
        if not lines[index].values:
            index += 1
            continue
        top, stop, edge = _extent(lines, index, done)
        if stop - top > 1 and not _is_chart(lines[top:stop]):
            rows = _by_order(glue_rows(_unwrap(lines[top:stop], edge)))
            blocks += [*_paragraphs(lines[done:top]), Grid(rows, lines[top].place, drawn=True)]
            done = stop
        index = stop
    return blocks + _paragraphs(lines[done:])
