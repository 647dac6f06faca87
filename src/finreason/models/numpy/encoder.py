"""The compact encoder's forward pass. models/torch/encoder.py explains it."""

import numpy as np

from finreason.features.items import Link
from finreason.models.batch import RELATIONS, Batch
from finreason.models.design import HEADS, EncoderSettings
from finreason.models.numpy.layers import Weights, lstm_step, penalty, relu, softmax

Encoded = tuple[np.ndarray, np.ndarray, np.ndarray]  # the question's words, its summary, the items
_DIRECTIONS = ("text.forwards", "text.backwards")
_CHUNK = 256  # words whose windows fit the processor's cache


class CompactEncoder:
    def __init__(self, settings: EncoderSettings, weights: Weights) -> None:
        self.settings, self.weights = settings, weights
        size, mix = settings.word_width, weights["text.mix.weight"]
        self._mixed_words = weights["text.embedding.weight"] @ mix[:, :size].T + weights["text.mix.bias"]
        self._mixed_flags = np.ascontiguousarray(2 * mix[:, size:].T)
        self._lstm_in, self._lstm_back = (
            np.stack([weights[f"{direction}.weight_{part}_l0"].T for direction in _DIRECTIONS]).copy()
            for part in ("ih", "hh")
        )
        biases = [weights[f"{name}.bias_ih_l0"] + weights[f"{name}.bias_hh_l0"] for name in _DIRECTIONS]
        self._lstm_bias = np.stack(biases)[:, None]
        self._routes = [weights[f"route.{kind}.weight"].T for kind in range(len(Link))]

    def _question(self, batch: Batch) -> np.ndarray:
        count, length = batch.words.shape
        words = np.concatenate([self.weights["text.embedding.weight"][batch.words], batch.word_features], -1)
        rows, flip = (
            np.arange(count)[:, None],
            (batch.word_mask.sum(1)[:, None] - 1 - np.arange(length)) % length,
        )
        order = np.argsort(
            -batch.word_mask.sum(1)
        )  # longest first, so that the finished ones drop off the end
        places, ranks = batch.word_mask[order].T.nonzero()
        fed = np.stack([words, words[rows, flip]])[:, order[ranks], places] @ self._lstm_in + self._lstm_bias
        states = np.zeros((2, count, length, self.settings.width // 2), np.float32)
        output, cell, start = states[:, :, 0], states[:, :, 0], 0
        for place, live in enumerate(np.bincount(places).tolist()):
            gates = fed[:, start : start + live] + output[:, :live] @ self._lstm_back
            output, cell = lstm_step(gates, cell[:, :live])
            states[:, order[:live], place], start = output, start + live
        return np.concatenate([states[0], states[1][rows, flip]], -1)

    def _stream(self, batch: Batch) -> np.ndarray:
        gaps = ~batch.stream_mask
        stream = self._mixed_words.take(batch.stream, 0)
        stream += batch.stream_features @ self._mixed_flags
        relu(stream)[gaps] = 0
        for index in range(self.settings.convolutions):
            gap = 3 if index % 2 else 1
            padded = np.pad(stream, ((2 * gap, 2 * gap), (0, 0)))
            windows = np.lib.stride_tricks.sliding_window_view(padded, 4 * gap + 1, 0)[..., ::gap]
            for start in range(0, len(stream), _CHUNK):
                part = windows[start : start + _CHUNK].transpose(0, 2, 1).copy()
                stream[start : start + _CHUNK] += relu(
                    self.weights.linear(f"text.convolutions.{index}", part.reshape(len(part), -1))
                )
            stream[gaps] = 0
        return stream

    def _layer(self, name: str, items: np.ndarray, batch: Batch, padding: np.ndarray) -> None:
        w, (count, size, width) = self.weights, items.shape
        projected = w.linear(f"{name}.project", w.norm(f"{name}.norm", items))
        query, key, value = projected.reshape(count, size, 3, HEADS, -1).transpose(2, 3, 0, 1, 4)
        scores = query @ key.swapaxes(-1, -2)
        scores *= (width // HEADS) ** -0.5
        scores += (3 * w[f"{name}.bias"] @ batch.relations.reshape(RELATIONS, -1)).reshape(scores.shape)
        scores += padding
        items += w.linear(
            f"{name}.merge", (softmax(scores) @ value).transpose(1, 2, 0, 3).reshape(items.shape)
        )
        items += w.linear(f"{name}.feed.3", relu(w.linear(f"{name}.feed.1", w.norm(f"{name}.feed.0", items))))

    def _cross(self, items: np.ndarray, question: np.ndarray, batch: Batch) -> None:
        w, (count, size, width), length = self.weights, items.shape, question.shape[1]
        query = w.linear("cross.query", w.norm("cross.norm", items)).reshape(count, size, HEADS, -1)
        projected = w.linear("cross.project", question).reshape(count, length, 2, HEADS, -1)
        key, value = projected.transpose(2, 3, 0, 1, 4)
        scores = query.transpose(2, 0, 1, 3) @ key.swapaxes(-1, -2)
        scores *= (width // HEADS) ** -0.5
        words = (batch.links.routes[..., None] // len(Link) == np.arange(length)).astype(np.float32)
        scores += w["cross.bias"][:, None, None, None] * np.minimum(batch.links.weights @ words, 1)
        scores += penalty(batch.word_mask)[:, None]
        items += w.linear("cross.merge", (softmax(scores) @ value).transpose(1, 2, 0, 3).reshape(items.shape))

    def __call__(self, batch: Batch) -> Encoded:
        w, question, stream = self.weights, self._question(batch), self._stream(batch)
        count, width = len(question), question.shape[-1]
        attention = softmax(w.linear("attend", question).swapaxes(1, 2) + penalty(batch.word_mask)[:, None])
        summary = w.linear("summarise", (attention @ question).reshape(count, -1))

        starts = np.flatnonzero(np.diff(batch.segments, prepend=0) > 0)  # a gap's words are all zero
        sizes = np.bincount(batch.segments)[1:, None].astype(np.float32)
        pooled = np.pad(np.add.reduceat(stream, starts) / sizes**0.75, ((1, 0), (0, 0)))
        own_word = stream[batch.anchors[..., 0] - 1]  # for none, the last word: a gap
        own_text = pooled[batch.anchors[..., 1:]].reshape(*own_word.shape[:2], -1)
        items = w.linear("describe", np.concatenate([batch.features, own_word, own_text], -1))

        links = batch.links
        sources = question.reshape(-1, width)[links.sources]
        routed, start = np.zeros((len(sources) + 1, width), np.float32), 0
        for route, size in zip(self._routes, links.counts, strict=True):
            routed[start : start + size] = sources[start : start + size] @ route
            start += size
        items += links.weights @ routed[links.slots]
        gate = w.linear("gate", summary)[:, None]
        gated = items * (1 + gate[..., :width]) + gate[..., width:]
        items += w.linear("blend.3", relu(w.linear("blend.1", w.norm("blend.0", gated))))

        padding = penalty(batch.item_mask)[:, None]
        for layer in range(self.settings.layers):
            if self.settings.cross_attention and layer == self.settings.layers - 1:
                self._cross(items, question, batch)
            self._layer(f"layers.{layer}", items, batch, padding)
        return question, summary, w.norm("norm", items)
