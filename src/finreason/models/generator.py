"""The program generator: an encoder, and a decoder that points at operations and operands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from finreason.models.batch import Batch, collate, pad
from finreason.models.choices import FIRST_ITEM, FORMS
from finreason.models.encoder import CompactText, Dropout, Encoder, EncoderSettings
from finreason.models.features import Inputs
from finreason.models.items import Link
from finreason.models.prefix_features import (
    ACTION_FEATURES,
    PREFIX_FEATURES,
    action_features,
    allowed_actions,
    prefix_features,
)
from finreason.models.pretrained import PretrainedText
from finreason.models.vocabulary import Vocabulary
from finreason.program.grammar import END, FIRST_OPERAND

FORBIDDEN = -1e4


@dataclass
class Problem:
    """A batch of queries, with the operands on offer: the same for every member of an ensemble."""

    batch: Batch
    options: Tensor  # [B, options, 3]

    @classmethod
    def of(cls, inputs: Sequence[Inputs], tables: Sequence[np.ndarray], device: torch.device) -> "Problem":
        return cls(collate(inputs, device), torch.from_numpy(pad(tables, -1)).to(device))

    def narrowed(self, rows: list[int]) -> "Problem":
        """Some of the queries, for decoding only: what the encoder alone reads is left as it is."""
        batch, links = self.batch, self.batch.links
        batch = replace(
            batch,
            word_mask=batch.word_mask[rows],
            item_mask=batch.item_mask[rows],
            relations=batch.relations[:, rows],
            links=replace(links, weights=links.weights[rows], routes=links.routes[rows]),
        )
        return Problem(batch, self.options[rows])

    def situation(self, prefixes: Tensor) -> "Situation":
        return Situation(
            prefix_features(prefixes),
            action_features(prefixes, self.options, self.batch.relations),
            allowed_actions(prefixes, self.options),
        )


class Situation(NamedTuple):
    """[B, T] prefixes: the positions of one program in training, or a beam's rivals in search."""

    prefix: Tensor
    actions: Tensor
    allowed: Tensor


class Memory(NamedTuple):
    question: Tensor
    summary: Tensor
    items: Tensor
    keys: Tensor  # [B, actions, width]
    owners: Tensor  # [B, offered items] the item behind each


class Generator(nn.Module):
    def __init__(self, settings: EncoderSettings, vocabulary: Vocabulary, saved: Path | None = None) -> None:
        super().__init__()
        width = settings.width
        text = (
            PretrainedText(settings, saved)
            if settings.pretrained
            else CompactText(settings, len(vocabulary.forms))
        )
        self.encoder = Encoder(settings, text)
        self.fixed = nn.Parameter(torch.randn(FIRST_ITEM, width) * 0.5)
        self.forms = nn.Parameter(torch.randn(len(FORMS), width) * 0.1)
        self.used = nn.Linear(width, 1)  # is the item an operand at all?
        self.begin = nn.Linear(2 * width, width)
        self.read = nn.Linear(width + PREFIX_FEATURES, width)
        self.recurrence = nn.LSTM(width, width, batch_first=True)
        self.look = nn.Linear(width, 3 * width)
        self.think = nn.Sequential(nn.Linear(5 * width, 2 * width), nn.ReLU(), Dropout(settings.dropout))
        self.point = nn.Linear(2 * width, width + ACTION_FEATURES + 2 * len(Link) + FIRST_ITEM)

    @property
    def device(self) -> torch.device:
        return self.fixed.device

    def encode(self, problem: Problem) -> Memory:
        question, summary, items = self.encoder(problem.batch)
        offered = problem.options[:, FIRST_ITEM - FIRST_OPERAND :].long().clamp(min=0)
        owners = offered[..., 0]
        keys = items.take_along_dim(owners[..., None], 1) + nn.functional.embedding(
            offered[..., 1], self.forms
        )
        weights = self.used(items).masked_fill(~problem.batch.item_mask[..., None], FORBIDDEN).softmax(1)
        summary = self.begin(torch.cat([summary, (weights * items).sum(1)], -1))
        return Memory(
            question, summary, items, torch.cat([self.fixed.expand(len(keys), -1, -1), keys], 1), owners
        )

    def feed(self, memory: Memory, previous: Tensor, situation: Situation) -> Tensor:
        """The recurrence's input after the action `previous`, which is `END` at the start."""
        picked = memory.keys.take_along_dim(previous[..., None], 1)
        return self.read(torch.cat([picked, situation.prefix], -1)) + memory.summary[:, None]

    def score(self, problem: Problem, memory: Memory, states: Tensor, situation: Situation) -> Tensor:
        """Log-probabilities of the next action, [B, T, actions]."""
        batch, width = problem.batch, states.size(-1)
        looks = self.look(states).unflatten(-1, (3, width)) * width**-0.5
        on_words = looks[:, :, :2].flatten(1, 2) @ memory.question.transpose(1, 2) * 4
        on_words = on_words.masked_fill(~batch.word_mask[:, None], FORBIDDEN).softmax(-1)
        on_items = looks[:, :, 2] @ memory.items.transpose(1, 2)
        on_items = on_items.masked_fill(~batch.item_mask[:, None], FORBIDDEN).softmax(-1)
        heard = (on_words @ memory.question).reshape(*states.shape[:2], -1)
        seen = [states, heard, on_items @ memory.items, memory.summary[:, None].expand_as(states)]
        query, by_feature, by_link, fixed = self.point(self.think(torch.cat(seen, -1))).split(
            [width, ACTION_FEATURES, 2 * len(Link), FIRST_ITEM], -1
        )
        # An item scores for its links to the very words that the decoder is attending to.
        wanted = on_words.unflatten(1, (-1, 2)).transpose(2, 3) @ by_link.unflatten(-1, (2, -1))
        wanted = wanted.flatten(2).take_along_dim(batch.links.routes[:, None], 2)
        linked = 3 * wanted @ batch.links.weights.transpose(1, 2)
        linked = linked.take_along_dim(memory.owners[:, None], 2)
        pointed = query @ memory.keys[:, FIRST_ITEM:].transpose(1, 2) * 2 * width**-0.5
        scores = (
            torch.cat([fixed, pointed + linked], -1) + (by_feature[:, :, None] @ situation.actions)[:, :, 0]
        )
        return scores.float().masked_fill(~situation.allowed, FORBIDDEN).log_softmax(-1)

    def forward(self, problem: Problem, prefixes: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities along the programs `actions`, and the logit that each item is used."""
        memory, situation = self.encode(problem), problem.situation(prefixes)
        previous = nn.functional.pad(actions[:, :-1], (1, 0), value=END)
        states = self.recurrence(self.feed(memory, previous, situation))[0]
        return self.score(problem, memory, states, situation), self.used(memory.items)[..., 0]
