"""The encoder that the compact retriever and every generator share.

Each link routes a question word's contextual state into an item through a matrix of its own, so a
number knows which words it matches and how: the "from" year or the "to" year, the part or the whole.
Items then attend to each other, with a bias for how they stand on the page.
"""

from contextvars import ContextVar
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from finreason.features.inputs import ITEM_FEATURES, STREAM_FEATURES, WORD_FEATURES
from finreason.features.items import Link
from finreason.features.vocabulary import UNKNOWN
from finreason.models.batch import RELATIONS, Batch, Links
from finreason.models.design import HEADS, EncoderSettings

# A training thread's own source of dropout. None: torch's global one.
NOISE: ContextVar[torch.Generator | None] = ContextVar("noise", default=None)


def on_device(batch: Batch, device: torch.device) -> Batch:
    """The same batch, with tensors for its arrays."""

    def moved(parts: Batch | Links) -> dict[str, Any]:
        arrays = {name: part for name, part in vars(parts).items() if isinstance(part, np.ndarray)}
        return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}

    return replace(batch, links=replace(batch.links, **moved(batch.links)), **moved(batch))


class Dropout(nn.Dropout):
    """The same as its parent, but uniform noise is several times quicker than Bernoulli noise on a CPU."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.p):
            return values
        return values * torch.empty_like(values).uniform_(generator=NOISE.get()).ge_(self.p).div_(1 - self.p)


class CompactText(nn.Module):
    """A two-way LSTM over the question, and dilated convolutions over the page's words."""

    def __init__(self, settings: EncoderSettings, vocabulary_size: int) -> None:
        super().__init__()
        size = settings.word_width
        self.word_dropout = settings.word_dropout
        self.embedding = nn.Embedding(vocabulary_size, size)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.forwards = nn.LSTM(size + WORD_FEATURES, settings.width // 2, batch_first=True)
        self.backwards = nn.LSTM(size + WORD_FEATURES, settings.width // 2, batch_first=True)
        self.mix = nn.Linear(size + STREAM_FEATURES, size)
        self.convolutions = nn.ModuleList(nn.Linear(5 * size, size) for _ in range(settings.convolutions))

    def _embed(self, ids: Tensor) -> Tensor:
        if self.training:
            noise = torch.rand(ids.shape, device=ids.device, generator=NOISE.get())
            ids = ids.masked_fill(noise < self.word_dropout, UNKNOWN)
        return self.embedding(ids)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        words = torch.cat([self._embed(batch.words), batch.word_features], -1)
        # Each question is reversed within its own length, so that padding never reaches a word's state.
        places = torch.arange(words.size(1), device=words.device)
        flip = ((batch.word_mask.sum(1, keepdim=True) - 1 - places) % words.size(1))[..., None]
        backwards = self.backwards(words.take_along_dim(flip, 1))[0].take_along_dim(flip, 1)
        question = torch.cat([self.forwards(words)[0], backwards], -1)

        mask = batch.stream_mask[:, None]
        stream = self.mix(torch.cat([self._embed(batch.stream), batch.stream_features * 2], -1)).relu() * mask
        for index, convolution in enumerate(self.convolutions):
            gap = 3 if index % 2 else 1
            padded = functional.pad(stream, (0, 0, 2 * gap, 2 * gap))
            windows = torch.cat([padded[k * gap : k * gap + len(stream)] for k in range(5)], -1)
            stream = stream + convolution(windows).relu() * mask
        return question, stream


class _Layer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.bias = nn.Parameter(torch.randn(HEADS, RELATIONS) * 0.3)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.dropout = Dropout(dropout)

    def forward(self, items: Tensor, relations: Tensor, padding: Tensor) -> Tensor:
        query, key, value = (
            self.project(self.norm(items)).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        )
        bias = (3 * self.bias @ relations.flatten(1)).view(HEADS, *relations.shape[1:]).transpose(
            0, 1
        ) + padding
        weights = (query @ key.transpose(-1, -2) * key.size(-1) ** -0.5 + bias).softmax(-1)
        items = items + self.merge((weights @ value).transpose(1, 2).flatten(2))
        return items + self.dropout(self.feed(items))


class _CrossAttention(nn.Module):
    """Links bring an item only the words that it matches. Here it also reads those that it lacks."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, width)
        self.project = nn.Linear(width, 2 * width)
        self.merge = nn.Linear(width, width)
        self.bias = nn.Parameter(torch.tensor([2.0, -2.0, 0.0, 0.0]))  # of each head, toward linked words

    def forward(self, items: Tensor, question: Tensor, batch: Batch) -> Tensor:
        query = self.query(self.norm(items)).unflatten(-1, (HEADS, -1)).transpose(1, 2)
        key, value = self.project(question).unflatten(-1, (2, HEADS, -1)).permute(2, 0, 3, 1, 4)
        words = functional.one_hot(batch.links.routes // len(Link), question.size(1)).float()
        bias = (batch.links.weights @ words).clamp(max=1)[:, None] * self.bias[:, None, None]
        bias = bias + (~batch.word_mask)[:, None, None] * -1e4
        weights = (query @ key.transpose(-1, -2) * key.size(-1) ** -0.5 + bias).softmax(-1)
        return items + self.merge((weights @ value).transpose(1, 2).flatten(2))


class Encoder(nn.Module):
    def __init__(self, settings: EncoderSettings, text: nn.Module) -> None:
        super().__init__()
        width = settings.width
        self.text = text
        self.dropout = Dropout(settings.dropout)
        self.route = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in Link)
        self.describe = nn.Linear(len(ITEM_FEATURES) + 3 * settings.word_width, width)
        self.attend = nn.Linear(width, 2)
        self.summarise = nn.Linear(2 * width, width)
        self.gate = nn.Linear(width, 2 * width)
        self.blend = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.layers = nn.ModuleList(_Layer(width, settings.dropout) for _ in range(settings.layers))
        self.cross = _CrossAttention(width) if settings.cross_attention else None
        self.norm = nn.LayerNorm(width)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The states of the question's words, its summary, and the states of the items."""
        question, stream = self.text(batch)
        question = self.dropout(question)
        attention = self.attend(question).masked_fill(~batch.word_mask[..., None], -1e4).softmax(1)
        summary = self.summarise((attention.transpose(1, 2) @ question).flatten(1))

        sizes = torch.bincount(batch.segments).clamp(min=1)[:, None]
        pooled = (
            stream.new_zeros(len(sizes), stream.size(1)).index_add(0, batch.segments, stream) / sizes**0.75
        )
        own_word = functional.embedding(batch.anchors[..., 0], functional.pad(stream, (0, 0, 1, 0)))
        own_text = functional.embedding(batch.anchors[..., 1:], pooled).flatten(2)
        items = self.describe(torch.cat([batch.features, own_word, own_text], -1))

        links = batch.links
        sources = question.flatten(0, 1).index_select(0, links.sources).split(links.counts)
        routed = torch.cat([route(words) for route, words in zip(self.route, sources, strict=True)])
        routed = functional.embedding(links.slots, functional.pad(routed, (0, 0, 0, 1)))
        items = self.dropout(items + links.weights @ routed)
        scale, shift = self.gate(summary)[:, None].chunk(2, -1)
        items = items + self.blend(items * (1 + scale) + shift)

        padding = (~batch.item_mask)[:, None, None, :] * -1e4
        for layer in self.layers:
            if self.cross and layer is self.layers[-1]:
                items = self.cross(items, question, batch)
            items = layer(items, batch.relations, padding)
        return question, summary, self.norm(items)
