"""Many questions at once: measures down, reports and periods across, in one scale and sign convention."""

from collections.abc import Callable, Sequence

from finreason.answering.answer import Answer
from finreason.documents.report import Report
from finreason.grid.arrange import arrange
from finreason.grid.plan import plan
from finreason.grid.table import Grid


def fill(
    ask: Callable[[Report, str], Answer],
    reports: Sequence[Report],
    rows: Sequence[str],
    periods: Sequence[str] = (),
    scale: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Grid:
    """`progress` is given the number of cells done, and of all cells, after each one."""
    wanted = plan(reports, rows, periods, scale)
    answers = {}
    for position, report, question in wanted.cells():
        answers[position] = ask(report, question)
        if progress:
            progress(len(answers), wanted.size)
    return arrange(wanted, answers)
