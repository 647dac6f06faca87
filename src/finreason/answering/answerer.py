"""A loaded bundle, and the two ways of asking it."""

import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from finreason.answering.answer import Answer
from finreason.answering.confidence import Calibration, signals_of
from finreason.answering.engine import Attempt, Engine, Request
from finreason.answering.explanation import declined, explained, with_figures
from finreason.answering.reranking import fact_merits
from finreason.answering.scope import missing_from, unasked_share
from finreason.answering.search import ReportIndex, asked_of
from finreason.config import build
from finreason.datasets.records import Record
from finreason.documents.report import Excerpt, Report
from finreason.features.query import Exchange, Query
from finreason.models.bundle import APOLLO, read_manifest, verify
from finreason.models.reranker import Reranker
from finreason.models.retrieval import best_first
from finreason.program import Program, parse

SHORTLIST = 8  # excerpts that the model reads for one question
_CACHED_REPORTS = 8
_FACTS_SHOWN = 10


class Answerer:
    """Safe to share between threads."""

    def __init__(self, engine: Engine, calibration: Calibration, manifest: dict[str, Any]) -> None:
        self._engine, self._calibration = engine, calibration
        self.manifest = manifest
        self.threshold = calibration.threshold
        self._indexes: OrderedDict[Report, ReportIndex] = OrderedDict()
        self._lock = threading.Lock()

    @classmethod
    def load(cls, folder: Path | str) -> "Answerer":
        folder = Path(folder)
        manifest = read_manifest(folder, APOLLO)
        verify(folder, manifest)
        calibration = build(Calibration, manifest["calibration"], f"{folder / 'manifest.json'}: calibration")
        engine = Engine(
            folder / "retriever", folder / "generator", manifest["beam"], Reranker.of_bundle(folder)
        )
        return cls(engine, calibration, manifest)

    def predict(self, records: Sequence[Record], gold_facts: bool = False) -> list[list[Answer]]:
        """An answer for every turn of every record, however unsure."""
        return [
            [self._explain(attempt, Excerpt(record.page), 0)[0] for attempt in attempts]
            for record, attempts in zip(records, self._engine.converse(records, gold_facts), strict=True)
        ]

    def ask(
        self, report: Report, questions: str | Sequence[str], corrected: Mapping[int, str] | None = None
    ) -> list[Answer]:
        """Several questions are one conversation. An answer below the bundle's threshold is declined."""
        questions = asked_of(report, questions)
        index = self._index(report)
        answers: list[Answer] = []
        attempts: list[Attempt] = []
        history: tuple[Exchange, ...] = ()
        for count, question in enumerate(questions, 1):
            last = answers[-1].excerpt if answers else None
            number, attempt = self._best_attempt(index, list(questions[:count]), history, attempts, last)
            answer, program = self._explain(attempt, report.excerpts[number], number)
            reason = missing_from(attempt) or (
                "too unsure of any answer in this report" if answer.confidence < self.threshold else ""
            )
            if reason:
                confidence, program = min(answer.confidence, self.threshold), None
                answer = replace(
                    declined(question, reason), confidence=confidence, facts=answer.facts, excerpt=number
                )
            if corrected and count - 1 in corrected:
                program = parse(corrected[count - 1])
            history += (Exchange.of(question, program, attempt.query.view),)
            answers.append(answer)
            attempts.append(attempt)
        return answers

    def _index(self, report: Report) -> ReportIndex:
        with self._lock:
            index = self._indexes.pop(report, None)
        index = index or ReportIndex(report)
        with self._lock:
            self._indexes[report] = index
            while len(self._indexes) > _CACHED_REPORTS:
                self._indexes.popitem(last=False)
        return index

    def _best_attempt(
        self,
        index: ReportIndex,
        questions: list[str],
        history: tuple[Exchange, ...],
        earlier: Sequence[Attempt],
        last: int | None,
    ) -> tuple[int, Attempt]:
        """Try the excerpts that match best. One that gives the same answer as another supports it."""
        matches = index.scores(questions)
        if last is not None:
            matches[last] += 0.15  # a conversation tends to stay where it is
        shortlist = best_first(matches)[:SHORTLIST]
        shortlist = [number for number in shortlist if matches[number] >= matches.max() - 0.35]
        attempts = self._engine.attempt(
            [Request(Query(index.views[n], questions[-1], history)) for n in shortlist]
        )
        merits = []
        for number, attempt in zip(shortlist, attempts, strict=True):
            attempt.earlier = tuple(earlier)
            confidence = self._calibration.confidence(signals_of(attempt))
            fit = np.exp(4 * (matches[number] - matches.max()) - 2 * unasked_share(attempt))
            merits.append(confidence * fit * (0.01 if missing_from(attempt) else 1))
        results = [
            [candidate.result for candidate in attempt.proposal.candidates[:1]] for attempt in attempts
        ]
        support = [
            merit
            + 0.25
            * min(merit, sum(m for m, other in zip(merits, results, strict=True) if other == result) - merit)
            for merit, result in zip(merits, results, strict=True)
        ]
        best = int(np.argmax(support))
        return shortlist[best], attempts[best]

    def _explain(self, attempt: Attempt, excerpt: Excerpt, number: int) -> tuple[Answer, Program | None]:
        query = attempt.query
        rerank = self.manifest.get("rerank_facts")
        ranking = best_first(fact_merits(attempt.proposal, attempt.scores)) if rerank else attempt.ranking
        facts = tuple(map(query.view.fact_name, ranking[:_FACTS_SHOWN]))
        answer, program = declined(query.question, "no program executes"), None
        for best in attempt.proposal.candidates[:1]:
            program = with_figures(best.program, excerpt, number, query.view)
            answer = explained(query.question, best.result, program, excerpt.page.table)
        confidence = round(self._calibration.confidence(signals_of(attempt)), 4)
        return replace(answer, confidence=confidence, facts=facts, excerpt=number), program
