"""Making one cell of text that wraps over several lines.

Browsers, word processors and spreadsheets draw a table cell by cell. So when two lines are drawn one after
the other, and a neighbour beside the first is drawn later, or one beside the second earlier, they are one
cell. A file that is drawn line by line shows nothing of the kind, and is left as it is.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from finreason.documents.numerals import CURRENCY, FOOTNOTE, is_amount, is_nothing, numeral
from finreason.readers.layout import joined
from finreason.readers.pdf.words import Rule
from finreason.readers.tables import units
from finreason.readers.wording import MONTH

_TALLEST = 16  # lines in one row of a table
_WIDEST = 60  # runs on one line, beyond which no text has room to wrap
# A figure that ends what the line above it began: a date, a range, an amount after its sign, a footnote mark.
_PHRASE = re.compile(rf"(?i:\b{MONTH})\n\d\d?$|\w-\n|^(?:{CURRENCY})\n|\n{FOOTNOTE}$")
_SPAN = re.compile(r"(?:day|week|month|year)s?\b", re.I)  # under "53"


@dataclass(frozen=True, slots=True)
class Run:
    """Words with no wide gap between them."""

    text: str
    left: float
    right: float
    bottom: float
    top: float
    order: int  # in the file
    height: float  # of one line
    bold: bool

    def overlaps(self, other: "Run") -> bool:
        return self.left < other.right and other.left < self.right


def _is_value(text: str) -> bool:
    return is_amount(text) or is_nothing(text)


def _is_under(above: Run, below: Run, rules: list[Rule]) -> bool:
    near = above.overlaps(below) and abs(above.bottom - below.top) < 0.6 * above.height
    return near and not _ruled(above, min(below.top, above.bottom) - 1, rules)


def _chains(at: dict[Run, int], rules: list[Rule]) -> list[list[Run]]:
    """Runs drawn one after and under the other. A figure stands alone, unless it is part of a phrase."""
    runs = sorted(at, key=lambda run: run.order)
    under = [False, *(at[a] < at[b] and _is_under(a, b, rules) for a, b in pairwise(runs)), False]
    chains: list[list[Run]] = []
    open_ended = False
    for index, run in enumerate(runs):
        joins = open_ended and under[index]
        open_ended = not _is_value(run.text)
        if run.text.isdigit() and under[index + 1] and _SPAN.match(runs[index + 1].text):
            open_ended = True
        if joins and not open_ended:
            above = runs[index - 1].text
            open_ended = run.text.isdigit() and under[index + 1] and not numeral(runs[index + 1].text)
            joins = not numeral(above) and bool(open_ended or _PHRASE.search(f"{above}\n{run.text}"))
        if joins:
            chains[-1].append(run)
        else:
            chains.append([run])
    return chains


def _ruled(run: Run, down_to: float, rules: list[Rule]) -> bool:
    return any(
        down_to < height < run.bottom + 1 and left < run.left - 2 and run.right + 2 < right
        for left, right, height in rules
    )


def _set_alike(above: Run, below: Run) -> bool:
    """Both flush right, or both centred, as the lines of one header are."""
    left, right = above.left - below.left, above.right - below.right
    return min(abs(right), abs(left + right) / 2) < 0.12 * above.height < abs(left)


def _is_header(chain: list[Run], last: Run, lines: dict[Run, list[Run]], rules: list[Rule]) -> bool:
    """Whether a chain's lines down to `last` head a column, and are no centred titles."""
    first = chain[0]
    beside = [run for run in lines[last] if run is not last] or [
        run for run in lines[first] if run is not first
    ]
    if any(_is_value(run.text) for run in beside) or not any(map(str.isalpha, first.text + last.text)):
        return False
    if _is_value(last.text) or last.text.count(")") > last.text.count("("):
        return True
    return not units.only_declares_units(last.text) and (bool(beside) or _ruled(last, last.bottom - 4, rules))


def _stacks(lines: list[list[Run]], rules: list[Rule]) -> list[list[Run]]:
    """The runs of each wrapped cell."""
    at = {run: index for index, line in enumerate(lines) for run in line}
    line_of = {run: line for line in lines for run in line}
    chains = _chains(at, rules)

    def beside(index: int, step: int) -> list[Run]:
        """What is drawn next on the way to the right, or was drawn last on the way from the left."""
        found = [chains[index][-(step > 0)]]
        while 0 <= (index := index + step) < len(chains) and len(found) < _WIDEST:
            run = chains[index][-(step < 0)]
            if (run.left - found[-1].left) * step <= 0 or run.overlaps(found[-1]):
                break
            found.append(run)
        return found[1:]

    stacks: list[list[Run]] = []
    for index, chain in enumerate(chains):
        later, earlier = (beside(index, 1), beside(index, -1)) if len(chain) > 1 else ([], [])
        stacks.append(chain[-1:])
        for below, above in pairwise(reversed(chain)):
            slack = 0.2 * above.height
            shown = any(run.top > above.bottom + slack and at[run] <= at[below] for run in later) or any(
                run.bottom < below.top - slack and at[run] >= at[above] for run in earlier
            )
            between = [run for line in lines[at[above] + 1 : at[below]] for run in line]
            shown = shown or any(run.top > above.bottom and run.bottom < below.top for run in between)
            shown = shown or (_set_alike(above, below) and _is_header(chain, stacks[-1][-1], line_of, rules))
            if shown and sum(above.overlaps(run) for run in line_of[below]) == 1:
                stacks[-1].insert(0, above)
            else:
                stacks.append([above])
    return [stack for stack in stacks if len(stack) > 1]


def _rows(runs: list[Run], stacks: dict[Run, list[Run]]) -> list[list[Run]] | None:
    """One line of whole cells, or more where a header stands over others. None if it is no single row."""
    inner = {run for first in runs for run in stacks.get(first, [])[1:]}
    values = [run for run in runs if run not in inner and _is_value(run.text)]
    if values and max(run.bottom for run in values) > min(run.top for run in values) - 0.3 * values[0].height:
        return None  # the table is drawn column by column
    cells = [
        replace(
            run,
            text=joined(*(part.text for part in stack)),
            left=run.left if values and not numeral(stack[-1].text) else min(part.left for part in stack),
            right=max(part.right for part in stack),
            bottom=stack[-1].bottom,
        )
        for run in runs
        if run not in inner
        for stack in [stacks.get(run, [run])]
    ]
    tiers: list[list[Run]] = []
    for cell in sorted(cells, key=lambda cell: cell.bottom):
        tier = max((at + 1 for at, row in enumerate(tiers) if any(map(cell.overlaps, row))), default=0)
        tiers += [[]] * (tier == len(tiers))
        tiers[tier].append(cell)
    return [sorted(row, key=lambda cell: cell.left) for row in reversed(tiers)]


def _levelled(lines: list[list[Run]]) -> list[list[Run]]:
    """A cell set halfway up its row, beside taller ones, joins their line."""
    result: list[list[Run]] = []
    for line in reversed(lines):
        below = result[-1] if result else []
        level = any(
            min(one.top, other.top) - max(one.bottom, other.bottom) > 0.22 * one.height
            for one in line
            for other in below
        )
        if (
            level
            and not any(one.overlaps(other) for one in line for other in below)
            and not all(any(_is_value(run.text) for run in runs) for runs in (line, below))
        ):
            result[-1] = sorted(line + below, key=lambda run: run.left)
        else:
            result.append(line)
    return result[::-1]


def unwrapped(lines: list[list[Run]], rules: list[Rule]) -> list[list[Run]]:
    if any(len(line) > _WIDEST for line in lines):
        return lines
    at = {run: index for index, line in enumerate(lines) for run in line}
    stacks = {stack[0]: stack for stack in _stacks(lines, rules)}
    result: list[list[Run]] = []
    start = reach = 0
    for index, line in enumerate(lines):
        reach = max([reach, index, *(at[stacks[run][-1]] for run in line if run in stacks)])
        if reach == index:
            band = lines[start : index + 1]
            rows = (
                _rows([run for line in band for run in line], stacks) if 1 < len(band) <= _TALLEST else None
            )
            result += rows or band
            start = index + 1
    return _levelled(result)
