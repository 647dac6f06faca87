"""The profile of one or more splits as a single HTML file, with the study's plots."""

import base64
import io
from collections.abc import Callable, Iterable, Mapping, Sequence

import jinja2
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from finreason.datasets.profile import UNPARSEABLE_LIMIT, body_cells, count_operations, profile
from finreason.datasets.records import Record

_PLOTS: dict[str, Callable[[Record], Iterable[int]]] = {
    "Characters before the table": lambda r: [len(" ".join(r.page.pre_text))],
    "Characters after the table": lambda r: [len(" ".join(r.page.post_text))],
    "Rows": lambda r: [len(r.page.table[1:])],
    "Columns": lambda r: [max((len(row) - 1 for row in r.page.table), default=0)],
    "Cells": lambda r: [len(body_cells(r.page))],
    "Characters in a question": lambda r: [len(turn.question) for turn in r.turns],
    "Characters in an answer": lambda r: [
        len(turn.stated_answer or str(turn.answer)) for turn in r.turns if turn.answer is not None
    ],
    "Operations in a program": lambda r: [count_operations(t.program) for t in r.turns if t.program],
    "Turns in a conversation": lambda r: [len(r.turns)] * r.conversational,
    "Type II conversation (1 is yes)": lambda r: [int(r.type2)] * r.conversational,
}
_LISTS = {
    "common_unparseable": "Commonest unparseable cells",
    "common_row_labels": "Commonest row labels",
    "common_headers": "Commonest column headers",
}


def render_profile(splits: Mapping[str, Sequence[Record]], sample: bool = False) -> str:
    splits = {name: records for name, records in splits.items() if records}
    plots = {}
    for title, measure in _PLOTS.items():
        values = {
            name: [v for record in records for v in measure(record)] for name, records in splits.items()
        }
        if any(values.values()):
            plots[title] = _histogram(title, values)
    profiles = {name: profile(records) for name, records in splits.items()}
    environment = jinja2.Environment(loader=jinja2.PackageLoader("finreason.datasets", "."), autoescape=True)
    return environment.get_template("profile.html").render(
        profiles=profiles, plots=plots, lists=_LISTS, limit=UNPARSEABLE_LIMIT, sample=sample
    )


def _histogram(title: str, values: dict[str, list[int]]) -> str:
    """A PNG in base 64. Shares, not counts, so that splits of different sizes compare."""
    top = max(max(found) for found in values.values() if found)
    edges = np.arange(top + 2) - 0.5 if top <= 40 else np.linspace(0, top, 31)
    figure = Figure(figsize=(4.4, 2.8))
    figure.subplots_adjust(left=0.14, right=0.97)
    axes = figure.subplots()
    for colour, (name, found) in enumerate(values.items()):
        if found:
            shares = np.histogram(found, edges)[0] / len(found)
            axes.stairs(shares, edges, label=name.replace("$", r"\$"), color=f"C{colour}", linewidth=1.5)
    axes.set_title(title, fontsize=11)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(fontsize=8, frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130)
    return base64.b64encode(image.getvalue()).decode()
