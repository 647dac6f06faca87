"""The line classifier's objective: a row's standard line, its scope and its sign, from print alone."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from finreason.datasets.filings.store import Statement
from finreason.documents.report import Report
from finreason.documents.series import series_of
from finreason.features.lines.context import contexts, row_context
from finreason.features.lines.standard import class_of, standard_lines
from finreason.models.line_retriever import SCOPES
from finreason.models.torch.line_retriever import LineClassifier
from finreason.training.lines.labels import truths
from finreason.training.loop import LoopSettings, in_batches

UNKNOWN = -1  # a label that a row does not have
_TITLES = {
    "IS": ("Consolidated Statements of Operations", "Statements of Income", "Profit and Loss", "", ""),
    "BS": ("Consolidated Balance Sheets", "Statements of Financial Position", "Balance Sheet", ""),
    "CF": ("Consolidated Statements of Cash Flows", "Cash Flow", ""),
}
_LEAST_COMPANIES = 2  # that must have a feature, so that no company's own words are learned


class Row(NamedTuple):
    company: str
    context: list[str]
    line_class: str | None  # "" for no standard line; None where nothing says
    whole: int
    outflow: int


def filing_rows(report: Report) -> Iterator[Row]:
    all_series = series_of(report.untagged())[0]
    for series, context, truth in zip(
        all_series, contexts(report, all_series), truths(report, all_series), strict=True
    ):
        excerpt, row, column, _ = series.first
        known, own = truth.tag is not None, (row, column, truth.tag) in report.excerpts[excerpt].tags
        negative = own and report.excerpts[excerpt].page.table[row or 0][column or 0].startswith("-")
        outflow = (
            truth.tag.value > 0 and ":IncreaseDecrease" not in truth.tag.concept
            if negative and truth.tag
            else UNKNOWN
        )
        yield Row(
            report.cover.cik,
            context,
            truth.line_class if known else None,
            truth.whole if known else UNKNOWN,
            outflow,
        )


def statement_rows(statement: Statement, rng: random.Random) -> Iterator[Row]:
    """Some statements lose their headings or most of their lines, as a user's own sheet would."""
    sections, kept, section = rng.random() < 0.7, rng.choice([1, 1, 1, 0.4]), ""
    lines = []
    for label, concept in statement.lines:
        if not concept:
            section = label * sections * ("[abstract]" not in label.lower() or "activities" in label.lower())
        elif rng.random() < kept:
            lines.append((label, section, "" if "beginning" in label.lower() else class_of(concept)))
    labels, title = [label for label, _, _ in lines], rng.choice(_TITLES[statement.kind])
    for row, (label, section, line_class) in enumerate(lines):
        if line_class or rng.random() < 0.6:
            yield Row(
                statement.cik,
                row_context(labels, row, label, section, "", title),
                line_class,
                UNKNOWN,
                UNKNOWN,
            )


def line_classes() -> list[str]:
    return ["", *sorted({name for line in standard_lines().values() for name in line.classes})]


def common_contexts(rows: Sequence[Row], most: int) -> list[str]:
    companies = Counter(name for _, name in {(row.company, name) for row in rows for name in row.context})
    ranked = sorted(companies, key=lambda name: (-companies[name], name))
    return ["bias", *(name for name in ranked[:most] if companies[name] >= _LEAST_COMPANIES)]


Instance = tuple[np.ndarray, tuple[int, int, int]]  # its features; its class, `whole` and `outflow`


@dataclass(frozen=True)
class ClassifierObjective:
    instances: list[Instance]
    loop: LoopSettings

    def batches(self, epoch: int) -> list[list[Instance]]:
        return in_batches(self.instances, self.loop.batch_size, lambda _: 0, random.Random(epoch))

    def loss(self, model: LineClassifier, instances: Sequence[Instance]) -> Tensor:
        scores, labels = model([bag for bag, _ in instances]), torch.tensor([one for _, one in instances])
        classes = functional.cross_entropy(
            scores[:, :-SCOPES], labels[:, 0], ignore_index=UNKNOWN, reduction="sum"
        )
        scopes = functional.binary_cross_entropy_with_logits(
            scores[:, -SCOPES:],
            labels[:, 1:].clamp(min=0).float(),
            (labels[:, 1:] >= 0).float(),
            reduction="sum",
        )
        return (classes + scopes) / len(instances)

    def measure(self, model: LineClassifier) -> dict[str, float]:
        return {}
