"""What the decoder is told about the program so far, and about each action given that program."""

import math
from bisect import bisect

import numpy as np
import torch
from torch import Tensor

from finreason.models.batch import RELATIONS
from finreason.models.choices import FIRST_ITEM, WHOLE_ROW, Choices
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
# One row of numbers for each prefix, so that a whole batch of them becomes one tensor.
_OP, _SIZE, _STEPS, _HAS_LEFT, _NEGATIVE, _ON_PAGE, _LOOSE, _LEFT_VALUE, _LAST_LEFT, _LAST_RIGHT, _UNUSED = (
    range(11)
)
_PICKED = slice(_UNUSED + 1, _UNUSED + 1 + _PICKS)
_VALUES = slice(_PICKED.stop, _PICKED.stop + MAX_STEPS)
_ALLOWED = slice(_VALUES.stop, None)
_ONE_HOT = (LOOKUP + 2, len(_SIZES) + 2, MAX_STEPS + 1)
PREFIX_FEATURES = sum(_ONE_HOT) + 4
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


def prefix_features(prefixes: Tensor) -> Tensor:
    """[B, T, PREFIX_FEATURES]"""
    codes = [
        torch.nn.functional.one_hot(prefixes[..., column].long(), size)
        for column, size in zip((_OP, _SIZE, _STEPS), _ONE_HOT, strict=True)
    ]
    return torch.cat([*codes, prefixes[..., _HAS_LEFT : _LOOSE + 1]], -1)


def allowed_actions(prefixes: Tensor, options: Tensor) -> Tensor:
    """[B, T, actions]. `options` is the padded `Choices.table`, in which padding has form -1."""
    flags = prefixes[..., _ALLOWED] > 0
    form = options[:, None, :, 1]
    rows = form == WHOLE_ROW
    fixed = flags[..., :FIRST_OPERAND].clone()
    fixed[..., :LOOKUP] &= rows.any(-1, keepdim=True) | flags.new_tensor([not o.on_row for o in OPERATIONS])
    return torch.cat([fixed, torch.where(rows, flags[..., -1:], flags[..., -2:-1]) & (form >= 0)], -1)


def action_features(prefixes: Tensor, options: Tensor, relations: Tensor) -> Tensor:
    """[B, T, ACTION_FEATURES, actions]: how an operand stands to earlier picks, and what it would give."""
    size, count = prefixes.shape[:2]
    owners = torch.nn.functional.pad(options[..., 0].long(), (FIRST_OPERAND, 0), value=-1)
    forms = torch.nn.functional.pad(options[..., 1], (FIRST_OPERAND, 0), value=-1)
    actions = torch.arange(owners.size(1), device=owners.device)
    picks = prefixes[..., _PICKED].long()
    picked_items = owners.gather(1, picks.clamp(min=0).flatten(1)).view_as(picks)
    recent = picked_items[..., :2]
    batch = torch.arange(size, device=owners.device)[:, None, None]
    to_items = (relations.permute(1, 2, 0, 3)[batch, recent] * (recent >= 0)[..., None, None]).flatten(1, 3)
    owned = owners[:, None] == torch.arange(relations.size(-1), device=owners.device)[:, None]
    related = (to_items @ owned.to(to_items.dtype)).view(size, count, 2 * RELATIONS, -1)

    def column(index: int) -> Tensor:
        return prefixes[..., index, None]

    step = actions - FIRST_STEP
    is_step = (step >= 0) & (step < MAX_STEPS)
    values = torch.cat(
        [
            prefixes.new_zeros(size, count, FIRST_STEP),
            prefixes[..., _VALUES],
            options[:, None, :, 2].expand(-1, count, -1),
        ],
        -1,
    )
    left, op, has_left = column(_LEFT_VALUE), column(_OP) - 1, column(_HAS_LEFT) > 0
    ratio = (left / values).nan_to_num(0.0, 1e18, -1e18)
    result = torch.where(op == ACTION_OF["divide"], ratio, left * values)
    result = torch.where(op == ACTION_OF["add"], left + values, result)
    result = torch.where(op == ACTION_OF["subtract"], left - values, result)
    scale, apart = result.abs(), ratio.abs()
    history = [
        actions == picks[..., :1],
        (actions[:, None] == picks[:, :, None]).any(-1),
        (forms[:, None] == forms.gather(1, picks[..., 0].clamp(min=0))[..., None]) & (picks[..., :1] >= 0),
        actions == column(_LAST_LEFT),
        actions == column(_LAST_RIGHT),
        is_step & (step == column(_STEPS) - 1),
        is_step & (column(_UNUSED).long() >> step.clamp(0, MAX_STEPS) & 1 > 0),
    ]
    outcome = [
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
    flags = torch.stack([*history, *(flag & has_left for flag in outcome)], 2)
    return torch.cat([related, flags.to(related.dtype)], 2)
