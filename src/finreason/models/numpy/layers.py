"""torch's layers, without gradients."""

from functools import cache

import numpy as np

FORBIDDEN = -1e4


class Weights(dict[str, np.ndarray]):
    """By their names in the torch module."""

    def under(self, prefix: str) -> "Weights":
        return Weights({name.removeprefix(prefix): w for name, w in self.items() if name.startswith(prefix)})

    def linear(self, name: str, values: np.ndarray) -> np.ndarray:
        result = values.reshape(-1, values.shape[-1]) @ self[f"{name}.weight"].T
        result += self[f"{name}.bias"]
        return result.reshape(*values.shape[:-1], -1)

    def norm(self, name: str, values: np.ndarray) -> np.ndarray:
        mean = np.full(values.shape[-1], 1 / values.shape[-1], np.float32)
        centred = values - (values @ mean)[..., None]
        centred *= ((np.square(centred) @ mean + 1e-5) ** -0.5)[..., None]
        centred *= self[f"{name}.weight"]
        centred += self[f"{name}.bias"]
        return centred


def relu(values: np.ndarray) -> np.ndarray:
    """In place."""
    return np.maximum(values, 0, out=values)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Over the last axis, in place. The floor keeps slow denormal numbers out of later products."""
    scores -= scores.max(-1, keepdims=True)
    np.exp(np.maximum(scores, -40, out=scores), out=scores)
    scores /= (scores @ np.ones(scores.shape[-1], np.float32))[..., None]
    return scores


def penalty(mask: np.ndarray) -> np.ndarray:
    """What to add to scores, so that only the masked places count."""
    return np.where(mask, np.float32(0), np.float32(FORBIDDEN))


def lstm_step(gates: np.ndarray, cell: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The new output and cell. One tanh does for all four gates, as sigmoid(x) = (1 + tanh(x / 2)) / 2."""
    width = cell.shape[-1]
    scale = _gate_scale(width)
    gates *= scale
    np.tanh(gates, out=gates)
    gates *= scale
    gates += 1 - scale
    cell = gates[..., width : 2 * width] * cell + gates[..., :width] * gates[..., 2 * width : 3 * width]
    return gates[..., 3 * width :] * np.tanh(cell), cell


@cache
def _gate_scale(width: int) -> np.ndarray:
    return np.array([0.5, 0.5, 1, 0.5], np.float32).repeat(width)
