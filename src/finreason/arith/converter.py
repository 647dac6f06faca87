"""The learned converter from characters to numbers and operators.

It takes one character at a time. From that character, the next one and its own state, a small network
sets the gates, and the gates alone decide what happens to the output. Beyond the paper, the dense
operation can also negate a number and take it as a percentage.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

import torch
from torch import Tensor, nn

from finreason.arith.calculator import OPERATORS

ALPHABET = "".join(map(chr, range(32, 127))) + "−×÷€£"
_CODES = {character: code for code, character in enumerate(ALPHABET, 1)}  # 0 is any other, or none
_WIDTH = 24


class Dense(IntEnum):
    NONE = 0
    SET = 1
    SHIFT = 2  # ten times the number so far, plus the digit
    FRACTION = 3  # plus the digit times the base, which then shrinks tenfold
    NEGATE = 4
    PERCENT = 5


class Held(IntEnum):
    """What the output position holds so far."""

    NOTHING = 0
    WHOLE = 1
    DECIMAL = 2  # the paper's decimal start indicator
    OPERATOR = 3


class Gates(NamedTuple):
    ignore: int = 0
    move: int = 0  # go to the next output position before anything is written
    decimal_start: int = 0
    dense: int = Dense.NONE
    digit: int = 0
    operator: int = 0  # 0 for none, else its place in OPERATORS from 1


GATE_SIZES = (2, 2, 2, len(Dense), 10, len(OPERATORS) + 1)


@dataclass
class Output:
    """The output positions, and how the gates change them."""

    slots: list[Fraction | str] = field(default_factory=list)
    held: Held = Held.NOTHING
    _digits: int = 0
    _base: int = 1  # the number is its digits over this
    _operator: int = 0

    def step(self, gates: Gates) -> None:
        if gates.ignore:
            return
        if gates.move:
            self.close()
        if gates.operator:
            self._operator, self.held = gates.operator, Held.OPERATOR
        elif gates.decimal_start:
            self.held = Held.DECIMAL
        elif gates.dense:
            self.held = max(self.held, Held.WHOLE)
            self._write(gates.dense, gates.digit)

    def _write(self, dense: int, digit: int) -> None:
        if dense == Dense.NEGATE:
            self._base = -self._base
        elif dense == Dense.PERCENT:
            self._base *= 100
        else:
            self._digits = digit if dense == Dense.SET else 10 * self._digits + digit
            self._base *= 10 if dense == Dense.FRACTION else 1

    def close(self) -> None:
        if self.held == Held.OPERATOR:
            self.slots.append(OPERATORS[self._operator - 1])
        elif self.held:
            self.slots.append(Fraction(self._digits, self._base))
        self.held, self._digits, self._base = Held.NOTHING, 0, 1


def situation(text: str, place: int, held: Held) -> tuple[int, int, int]:
    return _CODES.get(text[place], 0), _CODES.get(text[place + 1 : place + 2], 0), held


class Converter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.characters = nn.Embedding(len(ALPHABET) + 1, _WIDTH)
        self.states = nn.Embedding(len(Held), _WIDTH)
        self.network = nn.Sequential(
            nn.Linear(3 * _WIDTH, 4 * _WIDTH), nn.ReLU(), nn.Linear(4 * _WIDTH, sum(GATE_SIZES))
        )

    def forward(self, situations: Sequence[tuple[int, int, int]]) -> tuple[Tensor, ...]:
        """The logits of each gate."""
        codes = torch.tensor(situations, device=self.states.weight.device)
        seen = torch.cat([self.characters(codes[:, :2]).flatten(1), self.states(codes[:, 2])], -1)
        return self.network(seen).split(GATE_SIZES, -1)

    @torch.no_grad()
    def convert(self, texts: Sequence[str]) -> list[list[Fraction | str]]:
        outputs = [Output() for _ in texts]
        for place in range(max(map(len, texts), default=0)):
            live = [(text, output) for text, output in zip(texts, outputs, strict=True) if place < len(text)]
            logits = self([situation(text, place, output.held) for text, output in live])
            chosen = torch.stack([gate.argmax(-1) for gate in logits], -1).tolist()
            for (_, output), gates in zip(live, chosen, strict=True):
                output.step(Gates(*gates))
        for output in outputs:
            output.close()
        return [output.slots for output in outputs]
