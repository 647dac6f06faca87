"""The program generator: an encoder, and a decoder that points at operations and operands."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from finreason.features.items import Link
from finreason.features.vocabulary import Vocabulary
from finreason.models.batch import RELATIONS, Batch
from finreason.models.decoding.choices import FIRST_ITEM, FORMS
from finreason.models.decoding.prefix_features import (
    ACTION_FEATURES,
    PREFIX_FEATURES,
    Situation,
    situation_of,
)
from finreason.models.decoding.problem import Problem
from finreason.models.design import EncoderSettings
from finreason.models.numpy.encoder import Encoded
from finreason.models.numpy.layers import FORBIDDEN, Weights
from finreason.models.numpy.pointer import Pointer
from finreason.models.torch.encoder import CompactText, Dropout, Encoder, on_device
from finreason.models.torch.pretrained import PretrainedText
from finreason.program.grammar import END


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

    def pointer(self) -> Pointer:
        """For search and sampling, with the weights as they are now. The encoder runs on its own device."""

        @torch.no_grad()
        def encode(batch: Batch) -> Encoded:
            question, summary, items = map(_array, self.encoder(on_device(batch, self.device)))
            return question, summary, items

        own = {name: _array(w) for name, w in self.named_parameters() if not name.startswith("encoder.")}
        return Pointer(Weights(own), encode)

    def forward(self, problem: Problem, prefixes: np.ndarray, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities along the programs `actions`, and the logit that each item is used."""
        (count, length), batch = actions.shape, on_device(problem.batch, self.device)
        found = situation_of(prefixes.reshape(count * length, -1), problem, np.arange(count).repeat(length))
        situation = Situation(
            *(torch.from_numpy(a).to(self.device).unflatten(0, (count, length)) for a in found)
        )
        owners, forms = torch.from_numpy(problem.offered).to(self.device).unbind(-1)

        question, summary, items = self.encoder(batch)
        used, width = self.used(items), items.size(-1)
        weights = used.masked_fill(~batch.item_mask[..., None], FORBIDDEN).softmax(1)
        summary = self.begin(torch.cat([summary, (weights * items).sum(1)], -1))[:, None]
        keys = items.take_along_dim(owners[..., None], 1) + nn.functional.embedding(forms, self.forms)
        previous = nn.functional.pad(actions[:, :-1], (1, 0), value=END)
        picked = torch.cat([self.fixed.expand(count, -1, -1), keys], 1).take_along_dim(previous[..., None], 1)
        states = self.recurrence(self.read(torch.cat([picked, situation.prefix], -1)) + summary)[0]

        looks = self.look(states).unflatten(-1, (3, width)) * width**-0.5
        on_words = looks[:, :, :2].flatten(1, 2) @ question.transpose(1, 2) * 4
        on_words = on_words.masked_fill(~batch.word_mask[:, None], FORBIDDEN).softmax(-1)
        on_items = looks[:, :, 2] @ items.transpose(1, 2)
        on_items = on_items.masked_fill(~batch.item_mask[:, None], FORBIDDEN).softmax(-1)
        heard = (on_words @ question).reshape(count, length, -1)
        seen = [states, heard, on_items @ items, summary.expand_as(states)]
        query, by_relation, by_flag, by_link, fixed = self.point(self.think(torch.cat(seen, -1))).split(
            [width, 2 * RELATIONS, ACTION_FEATURES - 2 * RELATIONS, 2 * len(Link), FIRST_ITEM], -1
        )
        # An item scores for its links to the very words that the decoder is attending to.
        wanted = on_words.unflatten(1, (-1, 2)).transpose(2, 3) @ by_link.unflatten(-1, (2, -1))
        wanted = wanted.flatten(2).take_along_dim(batch.links.routes[:, None], 2)
        by_item = 3 * wanted @ batch.links.weights.transpose(1, 2)
        by_item = by_item + (by_relation[:, :, None] @ situation.related)[:, :, 0]
        offered = query @ keys.transpose(1, 2) * 2 * width**-0.5 + by_item.take_along_dim(owners[:, None], 2)
        scores = torch.cat([fixed, offered], -1) + (by_flag[:, :, None] @ situation.flags)[:, :, 0]
        return scores.float().masked_fill(~situation.allowed, FORBIDDEN).log_softmax(-1), used[..., 0]


def _array(values: Tensor) -> np.ndarray:
    return values.detach().float().cpu().numpy()
