"""Retrieve, offer operands, decode: the steps that every way of asking shares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from finreason.answering.candidates import Proposal, propose
from finreason.answering.reranking import HOPELESS, reranked
from finreason.datasets.records import Record
from finreason.features.page_view import PageView
from finreason.features.query import Exchange, Query
from finreason.models.decoding.choices import Reading, offer, select_facts
from finreason.models.decoding.search import NEGLIGIBLE
from finreason.models.design import load_design
from finreason.models.numpy.loading import load_pointers, load_scorers
from finreason.models.reranker import Reranker
from finreason.models.retrieval import best_first, score_facts
from finreason.program.grammar import LOOKUP

_RECORDS_AT_ONCE = 512


@dataclass
class Attempt:
    proposal: Proposal
    scores: np.ndarray  # the retriever's, of each fact
    earlier: Sequence["Attempt"] = ()  # the conversation so far

    @property
    def query(self) -> Query:
        return self.proposal.choices.query

    @cached_property
    def ranking(self) -> list[int]:
        return best_first(self.scores)

    def exchange(self) -> Exchange:
        best = self.proposal.candidates[:1]
        return Exchange.of(self.query.question, best[0].program if best else None, self.query.view.page.table)


@dataclass
class Request:
    query: Query
    allow_lookup: bool = True  # FinQA's scorer takes no bare number
    facts: Sequence[int] | None = None  # read these and no others
    hidden: Sequence[int] = ()


class Engine:
    def __init__(self, retriever: Path, generator: Path, beam: int, reranker: Reranker | None = None) -> None:
        self.design, self.beam, self.reranker = load_design(generator), beam, reranker
        self.retrievers = load_scorers(retriever, self.design.vocabulary)
        self.members = load_pointers(generator, self.design)

    def attempt(self, requests: Sequence[Request]) -> list[Attempt]:
        design = self.design
        all_scores = score_facts(self.retrievers, [request.query for request in requests])
        choices = []
        for request, scores in zip(requests, all_scores, strict=True):
            facts = request.facts or select_facts(request.query, scores, design.reading or Reading())
            shown = [fact for fact in facts if fact not in request.hidden]
            choices.append(offer(request.query, shown, design.vocabulary, bool(design.encoder.pretrained)))
        banned = [() if request.allow_lookup else (LOOKUP,) for request in requests]
        proposals = propose(
            self.members, choices, self.beam, banned, HOPELESS if self.reranker else NEGLIGIBLE
        )
        return [
            Attempt(reranked(proposal, self.reranker) if self.reranker else proposal, scores)
            for proposal, scores in zip(proposals, all_scores, strict=True)
        ]

    def converse(self, records: Sequence[Record], gold_facts: bool = False) -> Iterator[list[Attempt]]:
        """Each record's turns, answered in order from the model's own earlier answers.

        No label is read, unless `gold_facts` asks for the labelled evidence in place of retrieval.
        """
        for start in range(0, len(records), _RECORDS_AT_ONCE):
            part = records[start : start + _RECORDS_AT_ONCE]
            views = {page: PageView(page) for page in {record.page for record in part}}
            attempts: list[list[Attempt]] = [[] for _ in part]
            histories: list[tuple[Exchange, ...]] = [() for _ in part]
            for turn in range(max(len(record.turns) for record in part)):
                waiting = [i for i, record in enumerate(part) if turn < len(record.turns)]
                requests = []
                for i in waiting:
                    view, asked = views[part[i].page], part[i].turns[turn]
                    facts = view.find_facts(asked.evidence) if gold_facts else None
                    requests.append(
                        Request(Query(view, asked.question, histories[i]), part[i].conversational, facts)
                    )
                for i, attempt in zip(waiting, self.attempt(requests), strict=True):
                    attempt.earlier = tuple(attempts[i])
                    attempts[i].append(attempt)
                    histories[i] += (attempt.exchange(),)
            yield from attempts
