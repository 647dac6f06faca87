"""Evidently's comparison of a window with the reference, using the page permutation test."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from finreason.ops import project
from finreason.ops.monitoring.observations import COLUMNS, Observation, words_of
from finreason.ops.monitoring.permutation import p_value

TEST_NAME = "page_permutation"


@dataclass(frozen=True)
class Finding:
    column: str
    p_value: float
    drifted: bool
    before: str  # a typical value in the reference
    now: str
    change: str  # "rose", "fell" or "changed"
    size: float  # in standard deviations, for ranking
    examples: dict[int, str]  # the window's most extreme observations, one to a page, and their values


@dataclass(frozen=True)
class Comparison:
    findings: list[Finding] = field(default_factory=list)  # drifted ones first, the largest first
    untested: dict[str, str] = field(default_factory=dict)  # a column, and why
    threshold: float = 0.0
    snapshot: Any = None  # Evidently's


def tabulate(reference: Sequence[Observation], current: Sequence[Observation], model: str) -> pd.DataFrame:
    """The window's rows, then the reference's. Outputs of any model but `model` are left empty."""
    seen_on = defaultdict(set)
    for one in reference:
        for word in words_of(one.question):
            seen_on[word].add(one.page)
    kinds = {one.conversational for one in current}
    comparable = [one for one in reference if one.conversational in kinds] or reference
    rows = []
    for index, one in enumerate([*current, *comparable]):
        values = {
            name: value
            for name, value in one.values.items()
            if one.model == model or not COLUMNS[name].output
        }
        # A word is familiar if a question on another page has it. Else the reference would know them all.
        if words := words_of(one.question):
            values["unfamiliar_words"] = sum(seen_on[word] <= {one.page} for word in words) / len(words)
        rows.append({"current": index < len(current), "page": one.page, "kind": one.conversational, **values})
    frame = pd.DataFrame(rows, columns=["current", "page", "kind", *COLUMNS])
    return frame.astype({name: float for name, column in COLUMNS.items() if column.form != "category"})


def untestable(frame: pd.DataFrame) -> dict[str, str]:
    """Evidently would lose the whole report over an empty column."""
    reasons = {}
    for name in COLUMNS:
        filled = frame[name].notna()
        if not filled[frame["current"]].any():
            reasons[name] = "it has no values in this window"
        elif not filled[~frame["current"]].any():
            reasons[name] = "it has no values in the reference"
        elif frame[name].nunique() == 1:
            reasons[name] = "it is constant: the same in every row of both"
    return reasons


def column_p_value(frame: pd.DataFrame, values: pd.Series) -> float:
    rows = frame.loc[values.index, ["current", "page", "kind"]]
    return p_value(values, rows["current"], rows["page"], rows["kind"])


def compare(frame: pd.DataFrame, false_alarm_rate: float, metadata: dict[str, Any]) -> Comparison:
    """The false alarm rate is shared equally among the columns."""
    untested = untestable(frame)
    tested = [name for name in COLUMNS if name not in untested]
    if not tested:
        return Comparison(untested=untested)
    project.quiet_libraries()
    from evidently import Report
    from evidently.legacy.calculations.stattests.registry import StatTest, register_stattest
    from evidently.legacy.core import ColumnType
    from evidently.metrics import DriftedColumnsCount, MeanValue, ValueDrift

    def page_permutation(before: pd.Series, now: pd.Series, _: Any, threshold: float) -> tuple[float, bool]:
        found = column_p_value(frame, pd.concat([before, now]))  # Evidently keeps the frame's index
        return found, found < threshold

    kinds = [ColumnType.Numerical, ColumnType.Categorical]
    register_stattest(StatTest(TEST_NAME, "page permutation p_value", kinds), page_permutation)
    threshold = false_alarm_rate / len(tested)
    drifts = {name: ValueDrift(column=name, method=TEST_NAME, threshold=threshold) for name in tested}
    metrics = [
        DriftedColumnsCount(
            columns=tested, method=TEST_NAME, threshold=threshold, drift_share=0.5 / len(tested)
        ),
        *drifts.values(),
        *(MeanValue(column=name, tests=[]) for name in ("confidence", "declined") if name in tested),
    ]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # its plots of a constant column
        snapshot = Report(metrics, metadata, include_tests=True).run(*evidently_datasets(frame, tested))
    results = {name: snapshot.context.get_metric_result(metric) for name, metric in drifts.items()}
    findings = [
        _finding(frame, name, result.value, result.tests[0].status.value == "FAIL")
        for name, result in results.items()
    ]
    return Comparison(sorted(findings, key=lambda f: (not f.drifted, -f.size)), untested, threshold, snapshot)


def evidently_datasets(frame: pd.DataFrame, columns: list[str]) -> list[Any]:
    """The window and the reference."""
    from evidently import DataDefinition, Dataset

    categories = [name for name in columns if COLUMNS[name].form == "category"]
    numbers = [name for name in columns if name not in categories]
    definition = DataDefinition(numerical_columns=numbers, categorical_columns=categories, text_columns=[])
    return [
        Dataset.from_pandas(frame.loc[frame["current"] == side, columns], definition)
        for side in (True, False)
    ]


def _finding(frame: pd.DataFrame, name: str, p: float, drifted: bool) -> Finding:
    rows = frame[frame[name].notna()]
    values, current, form = rows[name], rows["current"], COLUMNS[name].form
    if categorical := form == "category":  # speak of the category that gained most
        flags = pd.get_dummies(values, dtype=float)
        gained = (flags[current].mean() - flags[~current].mean()).idxmax()
        values, form = flags[gained], f"“{gained}” in {{:.0%}}"
    before, now = values[~current].mean(), values[current].mean()
    extreme = rows.loc[values[current].sort_values(ascending=now < before, kind="stable").index]
    shown = extreme.drop_duplicates("page")[name].head(3)
    return Finding(
        column=name,
        p_value=float(p),
        drifted=drifted,
        before=f"{before:.0%}" if categorical else form.format(before),
        now=form.format(now),
        change="changed" if categorical else "rose" if now > before else "fell",
        size=float(abs(now - before) / (values.std() or 1)),
        examples={int(row): value if categorical else form.format(value) for row, value in shown.items()},
    )
