"""A worksheet too wide for its paper: later pages hold more columns of the same rows, with no labels."""

from dataclasses import replace

from finreason.documents.numerals import is_amount, is_nothing, numeral
from finreason.readers.layout import Line
from finreason.readers.tables.split import glue

Page = list[Line]


def _figure_levels(page: Page) -> list[int]:
    """Where the rows with amounts stand. A page number is none, as it stands alone in the margin."""
    return [
        line.level
        for line in page
        if any(is_amount(cell.text) for cell in line.cells)
        and not (line.margin and len(line.cells) == 1 and line.gap > 1.5)
    ]


def _has_no_labels(page: Page) -> bool:
    levels = set(_figure_levels(page))
    firsts = (glue(line.cells)[0].text for line in page if line.level in levels)
    return len(levels) > 1 and all(is_nothing(text) or numeral(text) for text in firsts)


def _is_all_figures(page: Page) -> bool:
    """Unlike a chart beside prose, or a numbered list."""
    cells = [cell.text for line in page for cell in glue(line.cells)]
    return 2 * sum(bool(is_nothing(text) or numeral(text)) for text in cells) > len(cells) and all(
        len(text) < 60 for text in cells
    )


def _beside(left: Page, right: Page) -> Page:
    shift = max(line.cells[-1].right for line in left) - min(line.cells[0].left for line in right) + 20
    last = _figure_levels(right)[-1]
    added = {line.level: line for line in right if line.level >= last}  # not the footer
    lines = []
    for line in left:
        other = added.pop(line.level, None)
        if other and not (len(other.cells) == 1 and other.text == line.text):  # nor a running head
            moved = [replace(cell, left=cell.left + shift, right=cell.right + shift) for cell in other.cells]
            place = f"{line.place.partition(' to ')[0]} to {other.place.removeprefix('page ')}"
            line = replace(line, cells=line.cells + moved, place=place, margin=False)
        lines.append(line)
    return lines


def rejoined(pages: list[Page]) -> tuple[list[Page], list[int]]:
    """Pages are printed down and then across. They are joined only where their rows fit in just one way.

    Also gives the numbers of those with no labels that were not.
    """
    apart: list[int] = []
    result: list[Page] = []
    start = 0
    while start < len(pages):
        stop = next((at for at in range(start, len(pages)) if not _has_no_labels(pages[at])), len(pages))
        rest = pages[start:stop]
        levels = [_figure_levels(page) for page in rest]
        before = [_figure_levels(page) for page in result[-len(rest) :]] if rest else []
        fits = [
            down
            for down in range(1, len(before) + 1)
            if len(rest) % down == 0 and before[-down:] * (len(rest) // down) == levels
        ]
        if len(fits) == 1:
            for at, page in enumerate(rest):
                index = at % fits[0] - fits[0]
                result[index] = _beside(result[index], page)
        else:
            result += rest
            apart += [number for number, page in enumerate(rest, start + 1) if _is_all_figures(page)]
        result += pages[stop : stop + 1]
        start = stop + 1
    return result, apart
