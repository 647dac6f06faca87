"""Beam search and sampling under the grammar, for a batch of queries and an ensemble of generators."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from finreason.models.decoding.choices import Choices
from finreason.models.decoding.prefix_features import describe, situation_of, stack
from finreason.models.decoding.problem import Problem
from finreason.models.numpy.pointer import Memory, Pointer, Seating
from finreason.program.grammar import DECLINE, END, Prefix

NEGLIGIBLE = 3e-3  # beside the likeliest program, finished or not


class Hypothesis(NamedTuple):
    prefix: Prefix = Prefix()
    actions: tuple[int, ...] = ()
    chances: tuple[float, ...] = ()  # each member's probability

    @property
    def probability(self) -> float:
        return sum(self.chances) / len(self.chances)


class _Stepper:
    """Holds the members' states for the live hypotheses of all the queries, in one list, query by query."""

    def __init__(self, members: Sequence[Pointer], queries: Sequence[Choices]) -> None:
        self.members, self.queries = members, queries
        self.problem = Problem([query.inputs for query in queries], [query.table for query in queries])
        self.memories = [member.encode(self.problem.batch) for member in members]
        self.remembered = np.arange(len(queries))
        self.states: list[np.ndarray | None] = [None] * len(members)

    def step(self, live: Sequence[Hypothesis], owners: np.ndarray) -> np.ndarray:
        """Probabilities of the next action: [members, hypotheses, actions]."""
        rows = [
            describe(h.prefix, self.queries[owner]) for h, owner in zip(live, owners.tolist(), strict=True)
        ]
        situation, seating = situation_of(stack(rows), self.problem, owners), Seating(self.problem, owners)
        previous = np.array([(hypothesis.actions or (END,))[-1] for hypothesis in live])
        if len(seating.live) < len(self.remembered):
            kept, self.remembered = np.searchsorted(self.remembered, seating.live), seating.live
            self.memories = [Memory(*(part[kept] for part in memory)) for memory in self.memories]
        chances = []
        for m, (member, memory) in enumerate(zip(self.members, self.memories, strict=True)):
            following, self.states[m] = member.step(memory, seating, situation, previous, self.states[m])
            chances.append(following)
        return np.array(chances, np.float64)

    def keep(self, parents: list[int]) -> None:
        self.states = [None if state is None else state[:, parents] for state in self.states]


def beam_search(
    members: Sequence[Pointer],
    queries: Sequence[Choices],
    width: int,
    banned: Sequence[Sequence[int]],
    negligible: float = NEGLIGIBLE,
) -> list[list[Hypothesis]]:
    """The finished hypotheses of each query, likeliest first. `banned` holds their first actions.

    `negligible` applies from the second action on, as even a faint refusal tells on the confidence.
    """
    stepper = _Stepper(members, queries)
    live, owners = [Hypothesis(chances=(1.0,) * len(members))] * len(queries), np.arange(len(queries))
    finished: list[list[Hypothesis]] = [[] for _ in queries]
    floors = [0.0] * len(queries)
    while live:
        chances = stepper.step(live, owners) * np.array([h.chances for h in live]).T[..., None]
        if not live[0].actions:
            for query, firsts in enumerate(banned):
                chances[:, query, list(firsts)] = 0
        totals = chances.mean(0)
        refusals, totals[:, DECLINE] = totals[:, DECLINE].copy(), 0  # a refusal is no rival to a program
        least = np.array(floors)
        np.maximum.at(least, owners, totals.max(1) * (negligible if live[0].actions else NEGLIGIBLE))
        totals[:, DECLINE] = refusals
        parents, actions = np.nonzero(totals > least[owners, None])
        order = np.lexsort((-totals[parents, actions], owners[parents]))
        parents, actions = parents[order], actions[order]
        ranked = (parents, actions, owners[parents], totals[parents, actions], chances[:, parents, actions].T)
        taken, survivors, origins = [0] * len(queries), [], []
        for parent, action, query, total, by_member in zip(*(part.tolist() for part in ranked), strict=True):
            taken[query] += 1
            if taken[query] > width or total <= floors[query]:
                continue
            prefix = queries[query].advance(live[parent].prefix, action)
            if prefix.values and not math.isfinite(prefix.values[-1]):
                continue
            hypothesis = Hypothesis(prefix, (*live[parent].actions, action), tuple(by_member))
            if not prefix.finished:
                survivors.append(hypothesis)
                origins.append(parent)
                continue
            finished[query].append(hypothesis)
            if prefix.steps:
                floors[query] = max(floors[query], total * negligible)
        stepper.keep(origins)
        live, owners = survivors, owners[origins]
    return [sorted(row, key=lambda hypothesis: -hypothesis.probability) for row in finished]


def sample(model: Pointer, queries: Sequence[Choices], count: int, seed: int) -> list[list[Hypothesis]]:
    """`count` programs for each query, drawn from the model's distribution. They carry no chances."""
    stepper, rng = _Stepper([model], queries), np.random.default_rng(seed)
    drawn = [Hypothesis()] * (count * len(queries))
    live = np.arange(len(drawn))
    while len(live):
        running = stepper.step([drawn[i] for i in live], live // count)[0].cumsum(1)
        actions = (running > rng.random((len(live), 1)) * running[:, -1:]).argmax(1)
        for i, action in zip(live.tolist(), actions.tolist(), strict=True):
            drawn[i] = Hypothesis(
                queries[i // count].advance(drawn[i].prefix, action), (*drawn[i].actions, action)
            )
        going = [place for place, i in enumerate(live) if not drawn[i].prefix.finished]
        stepper.keep(going)
        live = live[going]
    return [drawn[start : start + count] for start in range(0, len(drawn), count)]
