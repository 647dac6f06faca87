"""What the decoder is told about the program so far, and about each action given that program."""

import math
from bisect import bisect
from typing import NamedTuple

import numpy as np

from finreason.models.batch import RELATIONS, Array
from finreason.models.decoding.choices import FIRST_ITEM, WHOLE_ROW, Choices
from finreason.models.decoding.problem import Problem
from finreason.program.grammar import (
    ACTION_OF,
    FIRST_OPERAND,
    FIRST_STEP,
    LOOKUP,
    MAX_STEPS,
    NOTHING,
    OPERATIONS,
    Prefix,
)

_SIZES = (0.001, 0.02, 0.5, 1.0, 2.0, 20.0, 1000.0, 1e6)
_PICKS = 4
# One row of numbers for each prefix, so that a whole batch of them becomes one array.
_OP, _SIZE, _STEPS, _HAS_LEFT, _NEGATIVE, _ON_PAGE, _LOOSE, _LEFT_VALUE, _LAST_LEFT, _LAST_RIGHT, _UNUSED = (
    range(11)
)
_PICKED = slice(_UNUSED + 1, _UNUSED + 1 + _PICKS)
_VALUES = slice(_PICKED.stop, _PICKED.stop + MAX_STEPS)
_ALLOWED = slice(_VALUES.stop, None)
_ONE_HOT = {_OP: LOOKUP + 2, _SIZE: len(_SIZES) + 2, _STEPS: MAX_STEPS + 1}
_ON_NUMBERS = np.array([not operation.on_row for operation in OPERATIONS])
PREFIX_FEATURES = sum(_ONE_HOT.values()) + 4
ACTION_FEATURES = 2 * RELATIONS + 7 + 10


def describe(prefix: Prefix, choices: Choices) -> list[float]:
    values = [max(-1e18, min(value, 1e18)) if math.isfinite(value) else 0.0 for value in prefix.values]
    last = values[-1] if values else 0.0
    picks = [action for action in prefix.picks[::-1] if action >= FIRST_ITEM][:_PICKS]
    return [
        prefix.op + 1,
        bisect(_SIZES, abs(last)) + 1 if values else 0,
        len(values),
        prefix.left != NOTHING,
        last < 0,
        bool(values) and round(abs(last), 6) in choices.query.view.value_counts,
        prefix.unused.bit_count() > 1,
        max(-1e18, min(prefix.left_value, 1e18)) if math.isfinite(prefix.left_value) else 0.0,
        *(prefix.steps[-1][1:] if prefix.steps else (NOTHING, NOTHING)),
        prefix.unused,
        *picks,
        *[NOTHING] * (_PICKS - len(picks)),
        *values,
        *[0.0] * (MAX_STEPS - len(values)),
        *prefix.allowed(),
    ]


def stack(rows: list[list[float]]) -> np.ndarray:
    return np.array(rows, np.float32)


class Situation(NamedTuple):
    """Of N prefixes: the positions of programs in training, or the live hypotheses in search."""

    prefix: Array  # [N, PREFIX_FEATURES]
    related: Array  # [N, 2 * RELATIONS, items] how each item stands to the last two picks
    flags: Array  # [N, the other ACTION_FEATURES, actions]
    allowed: Array  # [N, actions]


def situation_of(prefixes: np.ndarray, problem: Problem, queries: np.ndarray) -> Situation:
    """`queries` holds each prefix's place in the batch."""
    codes = [prefixes[:, column, None] == np.arange(size) for column, size in _ONE_HOT.items()]
    features = np.concatenate([*codes, prefixes[:, _HAS_LEFT : _LOOSE + 1]], -1, dtype=np.float32)
    options = np.full((len(prefixes), FIRST_OPERAND + problem.options.shape[1], 3), -1, np.float32)
    options[:, FIRST_OPERAND:] = problem.options[queries]
    options[:, :FIRST_STEP, 2], options[:, FIRST_STEP:FIRST_OPERAND, 2] = 0, prefixes[:, _VALUES]
    picks = prefixes[:, _PICKED].astype(np.int64)
    recent = options[np.arange(len(picks))[:, None], picks[:, :2].clip(0)]
    items = recent[..., 0].astype(np.int64)
    related = problem.batch.relations.transpose(1, 2, 0, 3)[queries[:, None], items]
    related[items < 0] = 0
    forms = options[..., 1]
    flags = [*_history(prefixes, picks, forms == recent[:, :1, 1]), *_outcomes(prefixes, options[..., 2])]
    return Situation(
        features,
        related.reshape(len(picks), 2 * RELATIONS, -1),
        np.stack(flags, 1, dtype=np.float32),
        _allowed(prefixes, forms[:, FIRST_OPERAND:]),
    )


def _allowed(prefixes: np.ndarray, forms: np.ndarray) -> np.ndarray:
    flags, rows = prefixes[:, _ALLOWED] > 0, forms == WHOLE_ROW
    flags[:, :LOOKUP] &= rows.any(-1, keepdims=True) | _ON_NUMBERS
    operands = np.where(rows, flags[:, -1:], flags[:, -2:-1]) & (forms >= 0)
    return np.concatenate([flags[:, :FIRST_OPERAND], operands], -1)


def _history(prefixes: np.ndarray, picks: np.ndarray, same_form: np.ndarray) -> list[np.ndarray]:
    """How each action stands to the program so far."""
    actions = np.arange(same_form.shape[1])
    step = actions - FIRST_STEP
    is_step, picked = (step >= 0) & (step < MAX_STEPS), actions == picks[..., None]
    return [
        picked[:, 0],
        picked.any(1),
        same_form & (picks[:, :1] >= 0),
        actions == prefixes[:, _LAST_LEFT, None],
        actions == prefixes[:, _LAST_RIGHT, None],
        is_step & (step == prefixes[:, _STEPS, None] - 1),
        is_step & (prefixes[:, _UNUSED, None].astype(np.int64) >> step.clip(0, MAX_STEPS) & 1 > 0),
    ]


def _outcomes(prefixes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """What the step would come to, with each action as its right operand."""
    left, op = prefixes[:, _LEFT_VALUE, None], prefixes[:, _OP, None] - 1
    with np.errstate(all="ignore"):
        ratio = left / values
    ratio[np.isnan(ratio)] = 0
    result = np.where(op == ACTION_OF["divide"], ratio, left * values)
    result = np.where(op == ACTION_OF["add"], left + values, result)
    result = np.where(op == ACTION_OF["subtract"], left - values, result)
    scale, apart = np.abs(result), np.abs(ratio)
    outcomes = [
        result < 0,
        scale < 0.002,
        scale < 1,
        scale < 3,
        scale > 200,
        apart == 1,
        apart < 1,
        (apart > 0.6) & (apart < 1.6),
        (apart > 0.05) & (apart < 20),
        ratio < 0,
    ]
    return np.array(outcomes) & (prefixes[:, _HAS_LEFT, None] > 0)
