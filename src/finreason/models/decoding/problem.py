"""A batch of queries with the operands on offer: the same for every member of an ensemble."""

from collections.abc import Sequence

import numpy as np

from finreason.features.inputs import Inputs
from finreason.models.batch import collate, pad
from finreason.models.decoding.choices import FIRST_ITEM
from finreason.program.grammar import FIRST_OPERAND


class Problem:
    def __init__(self, inputs: Sequence[Inputs], tables: Sequence[np.ndarray]) -> None:
        self.batch = collate(inputs)
        self.options = pad(tables, -1)  # [B, options, 3] item, form, value; padding has form -1
        # The item and form of each operand that is no constant.
        self.offered = self.options[:, FIRST_ITEM - FIRST_OPERAND :, :2].astype(np.int64).clip(0)
