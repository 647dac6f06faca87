"""Saved grids. Each request fills some cells, so no work is lost with a replica or a restart."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

from finreason.answering.explanation import declined
from finreason.grid.arrange import arrange
from finreason.grid.plan import Plan, plan
from finreason.grid.table import Column, Grid, Position
from finreason.ops.corrections import corrected_answer
from finreason.ops.log.library import Library, SavedGrid, cell_key
from finreason.ops.log.prediction_log import Feedback, LoggedAnswer
from finreason.serving.service import Service

Judged = Mapping[Position, tuple[LoggedAnswer, Feedback | None]]


@dataclass(frozen=True)
class OpenGrid:
    id: str
    saved: SavedGrid
    plan: Plan
    report_ids: list[str]  # of each column
    cells: Judged  # those that have been asked


def open_grid(library: Library, grid_id: str) -> OpenGrid:
    """A report that was deleted has no columns."""
    saved = library.grid(grid_id)
    reports = {report_id: library.log.report(report_id) for report_id in library.stored(saved.reports)}
    wanted = Plan(tuple(saved.rows), ())
    if reports:
        wanted = plan(list(reports.values()), saved.rows, saved.periods, saved.scale)
    ids = [
        next(key for key, report in reports.items() if report is column.report) for column in wanted.columns
    ]
    asked = library.cells(grid_id)
    keys = {position: cell_key(ids[position[1]], question) for position, _, question in wanted.cells()}
    return OpenGrid(grid_id, saved, wanted, ids, {at: asked[key] for at, key in keys.items() if key in asked})


def fill_grid(service: Service, grid_id: str, seconds: float) -> None:
    """Ask the cells that have no answer, until the time is up. At least one is asked."""
    grid, deadline = open_grid(service.library, grid_id), time.monotonic() + seconds
    for position, _, question in grid.plan.cells():
        if position not in grid.cells:
            (logged,) = service.converse(grid.report_ids[position[1]], [question], channel="grid")
            service.library.add_cell(grid_id, logged)
            if time.monotonic() >= deadline:
                return


def as_judged(wanted: Plan, cells: Judged) -> Grid:
    """A correction takes its answer's place. An answer that was only marked wrong is left out."""
    answers, corrected = {}, set()
    for position, (logged, feedback) in cells.items():
        answers[position] = logged.answer
        if right := corrected_answer(wanted.columns[position[1]].report, logged, feedback):
            answers[position] = right
            corrected.add(position)
        elif feedback and not feedback.right and logged.answer.answer is not None:
            answers[position] = declined(logged.answer.question, "a user marked the answer wrong")
    return arrange(wanted, answers, corrected)


def answers_as_grid(library: Library, report_id: str) -> Grid:
    """One column, with a row for each question that was asked about the report."""
    report, asked = library.report(report_id), library.answers(report_id)
    rows = tuple(
        f"{logged.answer.question} (after: {logged.history[-1]})"
        if logged.answer.follows and logged.history
        else logged.answer.question
        for logged, _ in asked
    )
    return as_judged(
        Plan(rows, (Column(report, report.name, ""),)), {(r, 0): one for r, one in enumerate(asked)}
    )
