"""Ranking programs again once they are finished, and facts again once the programs are known."""

from dataclasses import replace

import numpy as np

from finreason.answering.candidates import Proposal
from finreason.models.decoding.spelling import sources
from finreason.models.reranker import SHORTLIST, Reranker
from finreason.models.reranker_features import ProgramFeatures

HOPELESS = 0.01  # beside the likeliest program; a bundle with a reranker searches no further
_CAPTION = 0.05  # of the best row's merit, for the sentence that introduces the table


def reranked(proposal: Proposal, reranker: Reranker) -> Proposal:
    """The contenders share their probability anew."""
    candidates = proposal.candidates
    contenders = [c for c in candidates[:SHORTLIST] if c.probability > HOPELESS * candidates[0].probability]
    if len(contenders) < 2:
        return proposal
    describer = ProgramFeatures(proposal.choices)
    scores = reranker.scores(
        describer.cues(), [describer.features(c.prefix, c.result) for c in contenders]
    ).astype(float)
    chances, factors = np.array([c.probability for c in contenders]), np.exp(scores - scores.max())
    factors *= chances.sum() / (chances @ factors)
    weighed = [
        replace(c, votes=[vote * factor for vote in c.votes])
        for c, factor in zip(contenders, factors.tolist(), strict=True)
    ]
    ranked = sorted(weighed + candidates[len(contenders) :], key=lambda candidate: -candidate.probability)
    return replace(proposal, candidates=ranked)


def fact_merits(proposal: Proposal, scores: np.ndarray) -> np.ndarray:
    """Of each fact: the retriever's probability, plus the probability that the program draws on it."""
    view = proposal.choices.query.view
    merit = (1 + np.tanh(scores.astype(float) / 2)) / 2
    for candidate in proposal.candidates[:SHORTLIST]:
        picked = (item for _, item in sources(candidate.prefix, proposal.choices))
        for fact in {view.fact_of(item) for item in picked if item.row >= 0 or item.sentence >= 0}:
            merit[fact] += candidate.probability
    if (rows := view.table.height) and view.page.pre_text:
        merit[rows + len(view.page.pre_text) - 1] += _CAPTION * min(merit[:rows].max(), 1)
    return merit
