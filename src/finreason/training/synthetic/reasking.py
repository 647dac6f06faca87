"""A labelled question, asked again of another row or column of its own table.

This needs no years, so it also serves the tables that transplant.py cannot match: quarters, regions, ages.
"""

import random
import re

from finreason.features.items import Item
from finreason.features.words import split_words, years_of
from finreason.program import Program, Step
from finreason.training.examples import Example
from finreason.training.synthetic.formulas import Asked
from finreason.training.synthetic.sheets import Figure, line_name, plain_cells

Place = tuple[int, int]  # a row and a column


def reasked(example: Example, rng: random.Random) -> Asked | None:
    """None unless each operand stands in one cell, and the question names a line that holds some of them."""
    view, program, question = example.query.view, example.program, example.query.question.lower()
    if not (program and program.steps) or example.query.history or program.rows():
        return None
    cells = {(cell.row, cell.column): cell for cell in plain_cells(view)}
    places = {}
    for text in program.literals():
        found = [place for place, cell in cells.items() if cell.literal == text and cell.row in example.facts]
        if len(found) != 1:
            return None
        places[text] = found[0]

    axis, table = rng.random() < 0.3, view.page.table
    titles = table[0] if axis else [row[0] if row else "" for row in table]
    names = [line_name(title) for title in titles]
    free = [n for n, name in enumerate(names) if n and name and names.count(name) == 1]
    used = sorted({place[axis] for place in places.values()})
    named = [n for n in used if n in free and len(_mentions(names[n], question)) == 1]
    others = [n for n in free if n not in used and names[n] not in question]
    if not (named and others):
        return None
    old, new = rng.choice(named), rng.choice(others)
    if _is_dated(names[old]) != _is_dated(names[new]):
        return None

    def moved(place: Place) -> Item | None:
        if place[axis] != old:
            return cells[place]
        cell = cells.get((place[0], new) if axis else (new, place[1]))
        return cell if cell and cell.literal.endswith("%") == cells[place].literal.endswith("%") else None

    figures = {text: Figure(c.literal, c.row) for text, place in places.items() if (c := moved(place))}
    if len(figures) < len(places):
        return None
    steps = (
        Step(step.op, *(figures[text].literal if text in figures else text for text in step.operands))
        for step in program.steps
    )
    start, end = _mentions(names[old], question)[0]
    return Asked(
        question[:start] + names[new] + question[end:], str(Program(tuple(steps))), [*figures.values()]
    )


def _is_dated(name: str) -> bool:
    return bool(years_of(split_words(name)))


def _mentions(name: str, question: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", question)]
