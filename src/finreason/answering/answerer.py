"""A loaded bundle, and the two ways of asking it."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from finreason.answering.answer import Answer, Evidence
from finreason.answering.confidence import Calibration, signals_of
from finreason.answering.engine import Attempt, Engine, Request
from finreason.answering.explanation import display, evidence_for, plain_steps, unit_of
from finreason.answering.reranking import fact_merits
from finreason.answering.scope import missing_from, unasked_share
from finreason.answering.search import ReportIndex, asked_of
from finreason.config import build
from finreason.datasets.records import Record
from finreason.documents.report import Excerpt, Report
from finreason.features.items import Kind
from finreason.features.query import Exchange, Query
from finreason.models.bundle import APOLLO, read_manifest, verify
from finreason.models.decoding.spelling import sources
from finreason.models.reranker import Reranker
from finreason.models.retrieval import best_first

SHORTLIST = 8  # excerpts that the model reads for one question
_CACHED_REPORTS = 8
_FACTS_SHOWN = 10


@dataclass
class _Turn:
    answer: Answer
    units: dict[str, str]  # of each operand


def _declined(answer: Answer, reason: str, confidence: float) -> Answer:
    shown = f"I can't tell: {reason}"
    return replace(
        answer, answer=None, display=shown, program=None, confidence=confidence, evidence=(), steps=()
    )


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
        answers = []
        for record, attempts in zip(records, self._engine.converse(records, gold_facts), strict=True):
            turns: list[_Turn] = []
            for attempt in attempts:
                turns.append(self._explain(attempt, Excerpt(record.page), 0, turns))
            answers.append([turn.answer for turn in turns])
        return answers

    def ask(self, report: Report, questions: str | Sequence[str]) -> list[Answer]:
        """Several questions are one conversation. An answer below the bundle's threshold is declined."""
        questions = asked_of(report, questions)
        index = self._index(report)
        turns: list[_Turn] = []
        attempts: list[Attempt] = []
        history: tuple[Exchange, ...] = ()
        for count, question in enumerate(questions, 1):
            last = turns[-1].answer.excerpt if turns else None
            number, attempt = self._best_attempt(index, list(questions[:count]), history, attempts, last)
            turn = self._explain(attempt, report.excerpts[number], number, turns)
            reason = missing_from(attempt) or (
                "too unsure of any answer in this report" if turn.answer.confidence < self.threshold else ""
            )
            if reason:
                turn.answer = _declined(turn.answer, reason, min(turn.answer.confidence, self.threshold))
            history += (Exchange(question) if reason else attempt.exchange(),)
            turns.append(turn)
            attempts.append(attempt)
        return [turn.answer for turn in turns]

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

    def _explain(self, attempt: Attempt, excerpt: Excerpt, number: int, earlier: Sequence[_Turn]) -> _Turn:
        query = attempt.query
        rerank = self.manifest.get("rerank_facts")
        ranking = best_first(fact_merits(attempt.proposal, attempt.scores)) if rerank else attempt.ranking
        facts = tuple(map(query.view.fact_name, ranking[:_FACTS_SHOWN]))
        if not attempt.proposal.candidates:
            return _Turn(
                Answer(
                    query.question,
                    None,
                    "I can't tell: no program executes",
                    None,
                    0.0,
                    (),
                    (),
                    facts,
                    number,
                ),
                {},
            )
        best = attempt.proposal.candidates[0]
        evidence: list[Evidence] = []
        units: dict[str, str] = {}
        for option, item in sources(best.prefix, attempt.proposal.choices):
            if item.kind == Kind.RESULT:
                evidence += earlier[-item.position].answer.evidence
                units |= earlier[-item.position].units
                continue
            parts = [(option.text, item)]
            if item.kind == Kind.ROW and option.text not in best.program.rows():  # written out cell by cell
                parts = [(cell.literal, cell) for cell in query.view.cells(item.row).items if cell.column > 0]
            for text, part in parts:
                evidence.append(evidence_for(text, part, excerpt, number))
                units[text] = unit_of(evidence[-1], excerpt, query.view)
        answer = Answer(
            query.question,
            best.result,
            display(best.result, best.program, units, query.question),
            str(best.program),
            round(self._calibration.confidence(signals_of(attempt)), 4),
            tuple(dict.fromkeys(evidence)),
            plain_steps(best.program, excerpt.page.table),
            facts,
            number,
        )
        return _Turn(answer, units)
