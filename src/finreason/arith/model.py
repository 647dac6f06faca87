"""ArthModel whole: decide, write the expression, calculate, word the reply. And its bundle.

manifest.json          as any bundle's, with `kind: arithmodel` and the language settings
weights/module.safetensors, weights/adapters.safetensors
weights/base/          only the tiny base; any other is named, with its revision
"""

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from finreason.arith.calculator import calculate, to_text
from finreason.arith.converter import Converter
from finreason.arith.language import CHAT, Language, LanguageSettings
from finreason.arith.weights import load_weights, save_weights
from finreason.arith.writing import ReplyWriter, likeliest, write
from finreason.config import build
from finreason.errors import ProgramError
from finreason.models.bundle import ARITHMODEL, read_manifest, verify, write_manifest
from finreason.numeric import PLAIN_SIGNS
from finreason.training.loop import LoopSettings

TINY = "tiny"
MODULE, ADAPTERS, BASE = "weights/module.safetensors", "weights/adapters.safetensors", "weights/base"


@dataclass(frozen=True)
class Calculation:
    used_calculator: bool
    expression: str | None  # in postfix
    answer: float | None  # None without the calculator, and where the expression has no value
    reply: str
    confidence: float  # the auxiliary adapter's probability of what it wrote; not calibrated


class ArthModel:
    """Safe to share between threads, which take turns."""

    def __init__(self, language: Language, converter: Converter, manifest: dict[str, Any]) -> None:
        self.language, self.converter, self.manifest = language, converter, manifest
        self._lock = threading.Lock()

    @classmethod
    def load(cls, folder: Path) -> "ArthModel":
        manifest = read_manifest(folder, ARITHMODEL)
        verify(folder, manifest)
        settings = build(LanguageSettings, manifest["language"], f"{folder / 'manifest.json'}: language")
        device = LoopSettings().pick_device()
        language = Language(settings, str(folder / BASE) if settings.base == TINY else settings.base, device)
        converter = Converter()
        load_weights(folder / ADAPTERS, language.weights)
        load_weights(folder / MODULE, converter.state_dict())
        return cls(language, converter, manifest)

    def save(self, folder: Path, lineage: dict[str, Any]) -> None:
        settings = self.language.settings
        if Path(settings.base).is_dir() and settings.base != TINY:
            settings = replace(settings, base=str(Path(settings.base).absolute()))
        save_weights(folder / ADAPTERS, self.language.weights)
        save_weights(folder / MODULE, self.converter.state_dict())
        write_manifest(folder, {"kind": ARITHMODEL, "language": asdict(settings)}, lineage)

    def calc(self, questions: Sequence[str], reply_to_others: bool = True) -> list[Calculation]:
        """Without `reply_to_others`, a question that needs no calculator gets an empty reply."""
        questions = [q.encode(errors="replace").decode().translate(PLAIN_SIGNS).strip() for q in questions]
        with self._lock:
            plans = likeliest(self.language, questions)
            results: dict[int, str] = {}
            replies: dict[int, str] = {}
            for i, slots in enumerate(self.converter.convert([plan.expression or "" for plan in plans])):
                try:
                    if plans[i].expression:
                        results[i] = to_text(calculate(slots))
                except ProgramError as error:
                    replies[i] = f"That has no answer: {error}."
            writers = {
                i: ReplyWriter(self.language, question, results.get(i))
                for i, question in enumerate(questions)
                if i in results or (reply_to_others and i not in replies)
            }
            write(self.language, CHAT, list(writers.values()))
        replies |= {i: writer.reply for i, writer in writers.items()}
        return [
            Calculation(
                bool(plan.expression),
                plan.expression,
                float(results[i]) if i in results else None,
                replies.get(i, ""),
                round(plan.confidence, 4),
            )
            for i, plan in enumerate(plans)
        ]
