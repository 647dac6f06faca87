"""A loaded bundle, and the two ways of asking it."""

import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from finreason.answering.answer import Answer
from finreason.answering.confidence import Calibration, signals_of
from finreason.answering.engine import Attempt, Engine, Request
from finreason.answering.explanation import declined, explained, with_figures
from finreason.answering.reranking import fact_merits
from finreason.answering.scope import accounts_for, missing_from, unasked_share
from finreason.answering.search import ReportIndex, asked_of
from finreason.answering.subject import is_subject
from finreason.answering.working.conversation import Conversation, LineModels
from finreason.answering.working.lines import Unanswerable
from finreason.answering.working.naming import Namer
from finreason.config import build
from finreason.datasets.records import Record
from finreason.documents.report import Excerpt, Report
from finreason.features.query import Exchange, Query
from finreason.models.bundle import APOLLO, read_manifest, verify
from finreason.models.reranker import Reranker
from finreason.models.retrieval import best_first
from finreason.program import Program, parse

SHORTLIST = 8  # excerpts that the model reads for one question
# The calibration is of one page, and does not allow for the choice among a file's excerpts.
_LEAST_FROM_ONE_EXCERPT = 0.75
_CACHED_REPORTS = 8
_FACTS_SHOWN = 10


@dataclass
class _Readied:
    """What is worked out once for a report, when a question first needs it."""

    report: Report
    lines: LineModels | None

    @cached_property
    def namer(self) -> Namer | None:
        """None for a benchmark's page, which the page models read whole."""
        read = any(excerpt.places or excerpt.sentence_places for excerpt in self.report.excerpts)
        return self.lines.namer(self.report) if self.lines and read else None

    @cached_property
    def excerpts(self) -> ReportIndex:
        return ReportIndex(self.report)


def _leans_on_history(attempt: Attempt) -> bool:
    words, ages = attempt.query.aged_words
    return bool(attempt.query.history) and not any(map(is_subject, words[: ages.count(0)]))


class Answerer:
    """Safe to share between threads."""

    def __init__(
        self,
        engine: Engine,
        calibration: Calibration,
        manifest: dict[str, Any],
        lines: LineModels | None = None,
    ) -> None:
        self._engine, self._calibration, self._lines = engine, calibration, lines
        self.manifest = manifest
        self.threshold = calibration.threshold
        self._readied: OrderedDict[tuple[str, str, bool], _Readied] = OrderedDict()
        self._lock = threading.Lock()

    @classmethod
    def load(cls, folder: Path | str, pages_only: bool = False) -> "Answerer":
        """`pages_only` leaves out the models for whole files, which `predict` does not use."""
        folder = Path(folder)
        manifest = read_manifest(folder, APOLLO)
        verify(folder, manifest)
        calibration = build(Calibration, manifest["calibration"], f"{folder / 'manifest.json'}: calibration")
        engine = Engine(
            folder / "retriever", folder / "generator", manifest["beam"], Reranker.of_bundle(folder)
        )
        if pages_only or not (folder / "lines/parser").is_dir():
            return cls(engine, calibration, manifest)
        return cls(engine, calibration, manifest, LineModels.load(folder / "lines"))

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
        questions, readied = asked_of(report, questions), self._ready(report)
        conversation = Conversation(self._lines, readied.namer) if self._lines and readied.namer else None
        answers: list[Answer] = []
        attempts: list[Attempt] = []
        history: tuple[Exchange, ...] = ()
        for turn, question in enumerate(questions):
            program, refusal = None, None
            try:
                if conversation:
                    answer, program = conversation.ask(question)
            except Unanswerable as unanswerable:
                refusal = unanswerable
                answer = replace(declined(question, refusal.reason), suggestions=refusal.suggestions)
            if not conversation or (refusal and not refusal.final):
                last = answers[-1].excerpt if answers else None
                number, attempt = self._best_attempt(
                    readied.excerpts, questions[: turn + 1], history, attempts, last
                )
                attempts.append(attempt)
                found, cited = self._explain(attempt, report.excerpts[number], number)
                # The line retriever has looked through the tables for a standard line, and knows better.
                overruled = (
                    conversation and conversation.searched_tables and any(e.row for e in found.evidence)
                )
                if (
                    not (reason := self._unfit(found, attempt, report.excerpts[number], readied))
                    and not overruled
                ):
                    answer, program = replace(found, follows=_leans_on_history(attempt)), cited
                else:
                    answer = answer if refusal else declined(question, reason)
                    answer = replace(
                        answer,
                        confidence=min(found.confidence, self.threshold),
                        facts=found.facts,
                        excerpt=number,
                    )
            if corrected and turn in corrected:
                program = parse(corrected[turn])
                if conversation:
                    conversation.correct(program)
            history += (Exchange.of(question, program, report.excerpts[answer.excerpt or 0].page.table),)
            answers.append(answer)
        return answers

    def _unfit(self, answer: Answer, attempt: Attempt, excerpt: Excerpt, readied: "_Readied") -> str:
        """Why an answer from one excerpt is declined; empty if it stands."""
        unsure = answer.confidence < self.threshold or (
            readied.namer
            and (
                answer.confidence < _LEAST_FROM_ONE_EXCERPT
                or not accounts_for(attempt, excerpt.title, readied.namer.company)
            )
        )
        return missing_from(attempt) or ("too unsure of any answer in this report" if unsure else "")

    def _ready(self, report: Report) -> "_Readied":
        key = report.name, report.sha256, any(excerpt.tags for excerpt in report.excerpts)
        with self._lock:
            readied = self._readied.pop(key, None)
            if not (readied and (readied.report is report or readied.report == report)):
                readied = _Readied(report, self._lines)
            self._readied[key] = readied
            while len(self._readied) > _CACHED_REPORTS:
                self._readied.popitem(last=False)
        return readied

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
