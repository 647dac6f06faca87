"""The generator's decoder, one action at a time. models/generator.py is the same for whole programs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from finreason.features.items import Link
from finreason.models.batch import RELATIONS, Batch
from finreason.models.decoding.choices import FIRST_ITEM
from finreason.models.decoding.prefix_features import ACTION_FEATURES, Situation
from finreason.models.decoding.problem import Problem
from finreason.models.numpy.encoder import Encoded
from finreason.models.numpy.layers import Weights, lstm_step, penalty, relu, softmax


class Memory(NamedTuple):
    question: np.ndarray
    summary: np.ndarray
    items: np.ndarray


class Seating:
    """N prefixes, seated in a row for each query that has any, so that a row attends to one page at once."""

    def __init__(self, problem: Problem, queries: np.ndarray) -> None:
        """`queries` is sorted, and holds each prefix's place in the batch."""
        batch = problem.batch
        self.live, firsts, self.rows = np.unique(queries, return_index=True, return_inverse=True)
        self.seats = np.arange(len(queries)) - firsts[self.rows]
        self._shape = len(self.live), int(self.seats.max()) + 1
        self.word_penalty, self.item_penalty = (
            penalty(batch.word_mask[queries]),
            penalty(batch.item_mask[queries]),
        )
        self.link_weights = batch.links.weights[self.live].swapaxes(1, 2)
        self.routes = batch.links.routes[queries]
        self.owners, self.forms = np.moveaxis(problem.offered[queries], -1, 0)  # of each operand on offer

    def times(self, values: np.ndarray, matrices: np.ndarray) -> np.ndarray:
        """Each prefix's values, [N, ..., k], times its own query's matrix, [k, m]."""
        seated = np.zeros((*self._shape, *values.shape[1:]), np.float32)
        seated[self.rows, self.seats] = values
        product = seated.reshape(len(seated), -1, values.shape[-1]) @ matrices
        return product.reshape(*seated.shape[:-1], -1)[self.rows, self.seats]


@dataclass(frozen=True)
class Pointer:
    weights: Weights
    encoder: Callable[[Batch], Encoded]

    def encode(self, batch: Batch) -> Memory:
        question, summary, items = self.encoder(batch)
        used = softmax(self.weights.linear("used", items)[..., 0] + penalty(batch.item_mask))
        summary = self.weights.linear("begin", np.concatenate([summary, (used[:, None] @ items)[:, 0]], -1))
        return Memory(question, summary, items)

    def step(
        self,
        memory: Memory,
        seating: Seating,
        situation: Situation,
        previous: np.ndarray,
        state: np.ndarray | None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each next action's probability, and the recurrence's state. `memory` is of the live queries."""
        w, (question, summary, items) = self.weights, memory
        summary = summary[seating.rows]
        (count, width), each = summary.shape, np.arange(len(summary))[:, None]
        picked = w["fixed"][np.minimum(previous, FIRST_ITEM - 1)]
        (on_page,) = np.nonzero(previous >= FIRST_ITEM)
        operands = on_page, previous[on_page] - FIRST_ITEM
        picked[on_page] = (
            items[seating.rows[on_page], seating.owners[operands]] + w["forms"][seating.forms[operands]]
        )
        fed = w.linear("read", np.concatenate([picked, situation.prefix], -1)) + summary
        gates = fed @ w["recurrence.weight_ih_l0"].T
        gates += w["recurrence.bias_ih_l0"] + w["recurrence.bias_hh_l0"]
        if state is not None:
            gates += state[0] @ w["recurrence.weight_hh_l0"].T
        output, cell = lstm_step(gates, np.zeros_like(summary) if state is None else state[1])

        looks = (w.linear("look", output) * width**-0.5).reshape(count, 3, width)
        on_words = softmax(
            4 * seating.times(looks[:, :2], question.swapaxes(1, 2)) + seating.word_penalty[:, None]
        )
        on_items = softmax(seating.times(looks[:, 2], items.swapaxes(1, 2)) + seating.item_penalty)
        heard = seating.times(on_words, question).reshape(count, -1)
        seen = np.concatenate([output, heard, seating.times(on_items, items), summary], -1)
        point = w.linear("point", relu(w.linear("think.0", seen)))
        query, by_relation, by_flag, by_link, fixed = np.split(
            point, [width, width + 2 * RELATIONS, width + ACTION_FEATURES, -FIRST_ITEM], 1
        )
        query = query * (2 * width**-0.5)
        wanted = (on_words.swapaxes(1, 2) @ by_link.reshape(count, 2, len(Link))).reshape(count, -1)
        by_item = (
            seating.times(query, items.swapaxes(1, 2)) + (by_relation[:, None] @ situation.related)[:, 0]
        )
        by_item += seating.times(3 * wanted[each, seating.routes], seating.link_weights)
        offered = by_item[each, seating.owners] + (query @ w["forms"].T)[each, seating.forms]
        scores = np.concatenate([fixed, offered], -1) + (by_flag[:, None] @ situation.flags)[:, 0]
        return softmax(scores + penalty(situation.allowed)) * situation.allowed, np.stack([output, cell])
