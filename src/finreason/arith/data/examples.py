"""One example of any of ArthModel's sets, and the sets as files."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from finreason.config import build
from finreason.datasets.records import Record, Turn
from finreason.documents.page import Page
from finreason.errors import InputError
from finreason.files import parse_json, read_bytes, write_text

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Example:
    kind: str  # "module", "symbolic", "worded", "financial" or "general"
    instruction: str = ""
    output: str = ""
    postfix: str = ""  # empty where nothing is to be calculated
    answer: str = ""  # the figure in the output; for the module, an exact fraction
    numbers: tuple[str, ...] = ()  # the operands that were drawn

    def as_record(self) -> Record:
        """For the registry and the gate, to which each question is a page of its own."""
        name = hashlib.sha256(self.instruction.encode()).hexdigest()[:16]
        turn = Turn(self.instruction, self.postfix or None, stated_answer=self.answer or None)
        return Record(name, self.kind, Page(name, pre_text=(self.instruction,)), (turn,))


def save_sets(folder: Path, sets: dict[str, list[Example]]) -> None:
    for name, examples in sets.items():
        lines = (json.dumps({"format_version": FORMAT_VERSION, **asdict(example)}) for example in examples)
        write_text(folder / f"{name}.jsonl", "".join(f"{line}\n" for line in lines))


def load_set(path: Path) -> list[Example]:
    examples = []
    for number, line in enumerate(read_bytes(path).splitlines(), 1):
        fields = parse_json(line, path, number)
        if not isinstance(fields, dict) or fields.pop("format_version", None) != FORMAT_VERSION:
            raise InputError(f"{path}: line {number}: not an example of format version {FORMAT_VERSION}")
        examples.append(build(Example, fields, f"{path}: line {number}"))
    return examples


def load_sets(folder: Path, *names: str) -> dict[str, list[Example]]:
    return {name: load_set(folder / f"{name}.jsonl") for name in names}
