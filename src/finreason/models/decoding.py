"""Beam search and sampling under the grammar, for a batch of queries and an ensemble of generators."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from finreason.models.choices import Choices
from finreason.models.generator import Generator, Memory, Problem, Situation
from finreason.models.prefix_features import describe, stack
from finreason.program.grammar import END, Prefix

_NEGLIGIBLE = math.log(3e-3)  # beside the best finished program


class Hypothesis(NamedTuple):
    prefix: Prefix = Prefix()
    actions: tuple[int, ...] = ()
    scores: tuple[float, ...] = ()  # each member's log-probability

    @property
    def probability(self) -> float:
        return sum(map(math.exp, self.scores)) / len(self.scores)


class _Stepper:
    """Holds the members' states for [queries, width] hypotheses."""

    def __init__(self, members: Sequence[Generator], queries: Sequence[Choices]) -> None:
        self.members, self.queries, self.device = members, queries, members[0].device
        self.problem = Problem.of([q.inputs for q in queries], [q.table for q in queries], self.device)
        self.memories = [member.encode(self.problem) for member in members]
        self.states: list[tuple[Tensor, ...] | None] = [None] * len(members)

    def step(self, rows: list[list[Hypothesis]]) -> tuple[Tensor, Situation]:
        """Log-probabilities of the next action: [queries, width, actions, members]. Short rows are padded."""
        width = max(map(len, rows))
        blank = describe(Prefix(), self.queries[0])
        prefixes = stack(
            [
                describe(row[k].prefix, choices) if k < len(row) else blank
                for row, choices in zip(rows, self.queries, strict=True)
                for k in range(width)
            ]
        )
        situation = self.problem.situation(
            torch.from_numpy(prefixes).to(self.device).view(len(rows), width, -1)
        )
        last = [[(h.actions or (END,))[-1] for h in row] + [END] * (width - len(row)) for row in rows]
        previous = torch.tensor(last, device=self.device)
        scores = []
        for m, (member, memory) in enumerate(zip(self.members, self.memories, strict=True)):
            fed = member.feed(memory, previous, situation).flatten(0, 1)[:, None]
            output, self.states[m] = member.recurrence(fed, self.states[m])
            scores.append(member.score(self.problem, memory, output.view(len(rows), width, -1), situation))
        return torch.stack(scores, -1), situation

    def keep(self, parents: list[list[int]], old_width: int) -> None:
        """Go on with these hypotheses of each query. A query with none leaves the batch."""
        width, live = max(map(len, parents)), [b for b, row in enumerate(parents) if row]
        if len(live) < len(parents):
            self.queries, self.problem = [self.queries[b] for b in live], self.problem.narrowed(live)
            self.memories = [Memory(*(part[live] for part in memory)) for memory in self.memories]
        flat = [b * old_width + k for b in live for k in parents[b] + [0] * (width - len(parents[b]))]
        self.states = [state and tuple(part[:, flat] for part in state) for state in self.states]


@torch.no_grad()
def beam_search(
    members: Sequence[Generator], queries: Sequence[Choices], width: int, banned: Sequence[Sequence[int]]
) -> list[list[Hypothesis]]:
    """The finished hypotheses of each query, likeliest first. `banned` holds their first actions."""
    stepper = _Stepper(members, queries)
    rows = [[Hypothesis(scores=(0.0,) * len(members))] for _ in queries]
    finished: list[list[Hypothesis]] = [[] for _ in queries]
    floors = [-math.inf] * len(queries)
    live = list(range(len(queries)))
    while live:
        scores, situation = stepper.step(rows)
        old_width, actions = scores.shape[1:3]
        dead = [(-math.inf,) * len(members)]
        so_far = scores.new_tensor([[h.scores for h in row] + dead * (old_width - len(row)) for row in rows])
        totals = (scores + so_far[:, :, None]).masked_fill(~situation.allowed[..., None], -math.inf)
        for b, query in enumerate(live):
            if banned[query] and not rows[b][0].actions:
                totals[b, :, list(banned[query])] = -math.inf
        totals = totals.flatten(1, 2)
        best, places = totals.logsumexp(-1).topk(min(width, totals.size(1)))
        chosen = totals.take_along_dim(places[..., None], 1).tolist()
        parents: list[list[int]] = []
        for b, query in enumerate(live):
            survivors, origins = [], []
            for score, place, by_member in zip(best[b].tolist(), places[b].tolist(), chosen[b], strict=True):
                if score <= floors[query]:
                    break
                parent, action = divmod(place, actions)
                before = rows[b][parent]
                prefix = queries[query].advance(before.prefix, action)
                if prefix.values and not math.isfinite(prefix.values[-1]):
                    continue
                hypothesis = Hypothesis(prefix, (*before.actions, action), tuple(by_member))
                if not prefix.finished:
                    survivors.append(hypothesis)
                    origins.append(parent)
                    continue
                finished[query].append(hypothesis)
                if prefix.steps:
                    floors[query] = max(floors[query], score + _NEGLIGIBLE)
            rows[b] = survivors
            parents.append(origins)
        stepper.keep(parents, old_width)
        live, rows = [query for query, row in zip(live, rows, strict=True) if row], list(filter(None, rows))
    return [sorted(row, key=lambda hypothesis: -hypothesis.probability) for row in finished]


@torch.no_grad()
def sample(model: Generator, queries: Sequence[Choices], count: int) -> list[list[Hypothesis]]:
    """`count` programs for each query, drawn from the model's distribution. They carry no scores."""
    stepper = _Stepper([model], queries)
    rows = [[Hypothesis()] * count for _ in queries]
    while not all(hypothesis.prefix.finished for row in rows for hypothesis in row):
        scores, situation = stepper.step(rows)
        chances = scores[..., 0].masked_fill(~situation.allowed, -math.inf).softmax(-1)
        drawn = torch.multinomial(chances.flatten(0, 1), 1).view(len(rows), count).tolist()
        rows = [
            [
                h
                if h.prefix.finished
                else Hypothesis(choices.advance(h.prefix, action), (*h.actions, action))
                for h, action in zip(row, actions, strict=True)
            ]
            for row, actions, choices in zip(rows, drawn, queries, strict=True)
        ]
    return rows
