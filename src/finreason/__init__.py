"""Numerical questions about financial reports, answered with a program anyone can audit.

>>> import finreason
>>> report = finreason.read_report("income.csv")
>>> finreason.load_model().ask(report, ["How much did revenue grow in 2024?"])[0].display

The names in `__all__` are the whole Python interface. Everything in the submodules is internal.
"""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Protocol

from finreason.answering.answer import Answer, Evidence
from finreason.documents.report import Report
from finreason.errors import FinreasonError
from finreason.grid import fill
from finreason.grid.table import Grid

__all__ = [
    "Answer",
    "Evidence",
    "FinreasonError",
    "Grid",
    "Model",
    "Report",
    "ask_grid",
    "load_model",
    "read_report",
]


class Model(Protocol):
    def ask(
        self, report: Report, questions: str | Sequence[str], corrected: Mapping[int, str] | None = None
    ) -> list[Answer]:
        """One answer for each question. Several questions are one conversation.

        `corrected` holds the right program for earlier turns, by their index, for later turns to build on.
        """


def read_report(path: str | PathLike[str]) -> Report:
    """Read a CSV, TSV, XLSX, HTML, PDF, Markdown or text file once, for any number of questions."""
    from finreason import readers

    return readers.read_report(Path(path))


def load_model(model: str | PathLike[str] | None = None) -> Model:
    """A bundle's folder, a version or an alias. By default the champion, else the packaged model."""
    from finreason.answering import load
    from finreason.ops.registry import resolve_model

    return load(resolve_model(None if model is None else fspath(model)).folder)


def ask_grid(
    model: Model,
    reports: Sequence[Report],
    rows: Sequence[str],
    periods: Sequence[str] = (),
    scale: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Grid:
    """Each measure or question in `rows`, for each report and period; by default a report's latest two.

    `scale` is "unit", "thousand", "million" or "billion". `progress` is given the cells done, and all.
    """
    return fill(
        lambda report, question: model.ask(report, [question])[0], reports, rows, periods, scale, progress
    )
