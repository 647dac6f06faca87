"""ArthModel whole: decide, write the expression, calculate, word the reply. And its bundle.

manifest.json          as any bundle's, with `kind: arithmodel`, the language settings and the calibration
weights/module.safetensors, weights/adapters.safetensors
weights/base/          only the tiny base; any other is named, with its revision
"""

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import torch
from torch import nn

from finreason.arith.calculator import calculate, to_text
from finreason.arith.converter import Converter
from finreason.arith.language import CHAT, Language, LanguageSettings
from finreason.arith.quantities import in_digits, plain_text, quantities_in
from finreason.arith.readings import Calibration, Reading
from finreason.arith.side.network import SideNetwork
from finreason.arith.side.search import readings
from finreason.arith.trees import from_postfix, infix
from finreason.arith.weights import load_weights, save_weights
from finreason.arith.writing import ReplyWriter, likeliest, write
from finreason.config import build
from finreason.errors import ProgramError
from finreason.models.bundle import ARITHMODEL, read_manifest, verify, write_manifest
from finreason.training.loop import LoopSettings

TINY = "tiny"
MODULE, ADAPTERS, BASE = "weights/module.safetensors", "weights/adapters.safetensors", "weights/base"
_CANNOT = "I can't tell: the question's numbers do not give that."
_UNSURE = "I can't tell: I am not sure enough of what to calculate. Try other words, or write the expression."
_NO_CALCULATION = "I can't tell: I found no calculation in that, and do not guess at figures."
_GROUPED_FROM = 10_000


@dataclass(frozen=True)
class Calculation:
    used_calculator: bool
    expression: str | None  # in postfix
    answer: float | None  # None without the calculator, and where the expression has no value
    reply: str
    confidence: float  # the chance that the expression is the right one
    formula: str | None = None  # the expression in ordinary notation; if declined, the likeliest one
    percent: bool = False  # the answer is a percentage
    declined: bool = False


class ArthModel:
    """Safe to share between threads, which take turns."""

    def __init__(
        self,
        language: Language,
        converter: Converter,
        manifest: dict[str, Any],
        side: Sequence[SideNetwork] = (),
        calibration: Calibration | None = None,
    ) -> None:
        self.language, self.converter, self.manifest = language, converter, manifest
        self.side, self.calibration = list(side), calibration or Calibration()
        self._lock = threading.Lock()

    @property
    def _adapters(self) -> dict[str, Any]:
        return self.language.weights | nn.ModuleList(self.side).state_dict()

    @classmethod
    def load(cls, folder: Path) -> "ArthModel":
        manifest = read_manifest(folder, ARITHMODEL)
        verify(folder, manifest)
        where = folder / "manifest.json"
        settings = build(LanguageSettings, manifest["language"], f"{where}: language")
        calibration = build(Calibration, manifest.get("calibration", {}), f"{where}: calibration")
        device = LoopSettings().pick_device()
        language = Language(settings, str(folder / BASE) if settings.base == TINY else settings.base, device)
        count = settings.side.members * (settings.adapter == "side")
        side = [SideNetwork(language.state_width, settings.side).to(device).eval() for _ in range(count)]
        model = cls(language, Converter(), manifest, side, calibration)
        load_weights(folder / ADAPTERS, model._adapters)
        load_weights(folder / MODULE, model.converter.state_dict())
        return model

    def save(self, folder: Path, lineage: dict[str, Any]) -> None:
        settings = self.language.settings
        if Path(settings.base).is_dir() and settings.base != TINY:
            settings = replace(settings, base=str(Path(settings.base).absolute()))
        precision = torch.float16 if self.side else torch.float32
        save_weights(folder / ADAPTERS, self._adapters, precision)
        save_weights(folder / MODULE, self.converter.state_dict())
        decoding = {"kind": ARITHMODEL, "language": asdict(settings), "calibration": asdict(self.calibration)}
        write_manifest(folder, decoding, lineage)

    def read(self, questions: Sequence[str]) -> list[Reading]:
        questions = list(map(plain_text, questions))
        with self._lock:
            if self.side:
                return readings(self.language, self.side, questions)
            return likeliest(self.language, list(map(in_digits, questions)))

    def solve(self, questions: Sequence[str]) -> list[Calculation]:
        """`calc` without the chat adapter: a reply is the bare result, or the reason that there is none."""
        found = self.read(questions)
        slots = self.converter.convert([reading.expression or "" for reading in found])
        return [self._calculated(*pair) for pair in zip(found, slots, strict=True)]

    def _calculated(self, reading: Reading, slots: list[Fraction | str]) -> Calculation:
        if reading.expression is None:
            reply = _CANNOT * reading.cannot
            return Calculation(
                False, None, None, reply, round(reading.probability, 4), declined=reading.cannot
            )
        formula, confidence = (
            infix(from_postfix(reading.expression)),
            self.calibration.confidence(reading.probability),
        )
        if confidence < self.calibration.threshold:
            return Calculation(False, None, None, _UNSURE, round(confidence, 4), formula, declined=True)
        made = Calculation(True, reading.expression, None, "", round(confidence, 4), formula, reading.percent)
        try:
            result = to_text(calculate(slots))
        except ProgramError as error:
            return replace(made, reply=f"That has no answer: {error}.")
        shown = f"{Decimal(result):,f}" if abs(float(result)) >= _GROUPED_FROM else result
        return replace(made, answer=float(result), reply=shown + "%" * reading.percent)

    def calc(self, questions: Sequence[str], reply_to_others: bool = True) -> list[Calculation]:
        """Without `reply_to_others`, a question that needs no calculator gets an empty reply."""
        made, questions = self.solve(questions), list(map(plain_text, questions))
        with self._lock:
            writers = {
                i: ReplyWriter(self.language, questions[i], one.reply or None)
                for i, one in enumerate(made)
                if one.answer is not None or (reply_to_others and not one.reply)
            }
            write(self.language, CHAT, list(writers.values()))
        for i, writer in writers.items():
            made[i] = _worded(made[i], questions[i], writer.reply)
        return made


def _worded(made: Calculation, question: str, reply: str) -> Calculation:
    """No reply may lack the result, or state a figure that is neither calculated nor in the question."""
    if made.answer is not None:
        return replace(made, reply=reply if made.reply in reply else made.reply)
    given = {1, *(one.value for one in quantities_in(question))}
    if any(one.value not in given for one in quantities_in(reply)):
        return replace(made, reply=_NO_CALCULATION, declined=True)
    return replace(made, reply=reply)
