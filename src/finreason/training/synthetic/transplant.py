"""A labelled question, asked again of other tables' lines and years.

A user's few labels show what their wording means: that "the 2019 average" spans two years, say. Repeating
them teaches their pages by heart, and moving them to other tables teaches the wording.
"""

import random
import re
from typing import NamedTuple

from finreason.program import Program, Step, equivalent, parse
from finreason.training.examples import Example
from finreason.training.synthetic.formulas import Asked, asked, mean
from finreason.training.synthetic.sheets import Figure, Series, Sheet, table_sheet

_YEAR = re.compile(r"\b(?:19|20)\d\d\b|(?<=\bfy)\d\d\b")


class Pattern(NamedTuple):
    question: str  # with "\0<n>" for the name of line n
    program: Program
    operands: dict[str, tuple[int, int]]  # each one's line, and its years before the latest
    shape: list[set[tuple[int, bool]]]  # for each line, the years back that it has, and if in percent
    latest: int
    mean: bool = False  # of all the years of one line, however many


def _by_age(series: Series, latest: int) -> dict[int, Figure]:
    return {latest - period.year: figure for period, figure in series.figures.items()}


def _shape(series: Series, latest: int) -> set[tuple[int, bool]]:
    return {(age, figure.literal.endswith("%")) for age, figure in _by_age(series, latest).items()}


def _latest(sheet: Sheet) -> int:
    return max(period.year for series in sheet.series for period in series.figures)


def pattern_of(example: Example) -> Pattern | None:
    """None unless every operand is a dated figure of a line that the question names."""
    sheet, program, question = (
        table_sheet(example.query.view),
        example.program,
        example.query.question.lower(),
    )
    if (
        not (sheet and program and program.steps and _latest(sheet))
        or example.query.history
        or program.rows()
    ):
        return None
    latest = _latest(sheet)
    lines: list[Series] = []
    for series in sorted(sheet.series, key=lambda series: -len(series.name)):
        question, count = re.subn(rf"\b{re.escape(series.name)}\b", f"\0{len(lines)}", question)
        lines += [series] * bool(count)
    places = {
        figure.literal: (line, age)
        for line, series in enumerate(lines)
        for age, figure in _by_age(series, latest).items()
    }
    used = {text for step in program.steps for text in step.operands if not text.startswith(("#", "const_"))}
    if not used or not used <= places.keys() or len(lines) > 3:
        return None
    shape = [_shape(series, latest) for series in lines]
    whole_line = len(lines) == 1 and len(used) == len(shape[0]) > 1 and not _YEAR.search(question)
    averages = whole_line and equivalent(program, parse(asked("", mean(list(used))).program))
    return Pattern(question, program, {text: places[text] for text in used}, shape, latest, averages)


def transplant(pattern: Pattern, sheet: Sheet, rng: random.Random) -> Asked | None:
    """None where the sheet has no lines of the pattern's shape."""
    latest = _latest(sheet)
    if pattern.mean:
        line = rng.choice(sheet.series)
        every = list(line.figures.values())
        if not (2 <= len(every) <= 5 and all(period.year for period in line.figures)):
            return None
        return asked(pattern.question.replace("\0" + "0", line.name), mean(every))
    lines: list[Series] = []
    for shape in pattern.shape:
        fitting = [s for s in sheet.series if _shape(s, latest) == shape and s not in lines]
        if not fitting:
            return None
        lines.append(rng.choice(fitting))
    figures = {text: _by_age(lines[n], latest)[age] for text, (n, age) in pattern.operands.items()}
    shift = latest - pattern.latest
    moved = _YEAR.sub(lambda year: f"{int(year[0]) + shift:02}"[-len(year[0]) :], pattern.question)
    question = re.sub("\0(\\d)", lambda name: lines[int(name[1])].name, moved)
    steps = (
        Step(step.op, *(figures[text].literal if text in figures else text for text in step.operands))
        for step in pattern.program.steps
    )
    return Asked(question, str(Program(tuple(steps))), list(figures.values()))
