"""General instructions in the Alpaca layout, which keep the model able to talk."""

import re
from pathlib import Path

from finreason.arith.data.examples import Example
from finreason.datasets.fetch import Download, data_folder, download
from finreason.datasets.records import page_share
from finreason.errors import InputError
from finreason.files import read_json

FILE = "instructions/general.json"
# From "Build a Large Language Model (From Scratch)" by Sebastian Raschka; Apache 2.0.
_DOWNLOAD = Download(
    "rasbt/LLMs-from-scratch/b80e7804b30830a00eb55d2abc7ac25a07f36fdc/ch07/01_main-chapter-code/instruction-data.json",
    "ffda7284cf1e6d833d704d111f2e78732c727eae",
    {FILE: None},
)
_PLAIN_ARITHMETIC = re.compile(r"\b(?:sum|difference|product|quotient) of \d")


def general_file() -> Path:
    folder = data_folder()
    return folder / FILE if folder and (folder / FILE).is_file() else download(_DOWNLOAD, attempts=4)


def read_general(path: Path) -> dict[str, list[Example]]:
    """By split, each instruction once. One that asks for plain arithmetic is left out."""
    entries = read_json(path)
    if not isinstance(entries, list):
        raise InputError(f"{path}: expected a list of objects with instruction, input and output")
    examples: dict[str, Example] = {}
    for number, entry in enumerate(entries, 1):
        fields = entry if isinstance(entry, dict) else {}
        parts = [fields.get("instruction"), fields.get("input") or "", fields.get("output")]
        if not all(isinstance(part, str) for part in parts):
            raise InputError(f"{path}: entry {number}: instruction, input and output must be text")
        text = f"{parts[0]}\n{parts[1]}".strip()
        if not _PLAIN_ARITHMETIC.search(text):
            examples.setdefault(text, Example("general", text, str(parts[2])))
    splits: dict[str, list[Example]] = {"train": [], "dev": [], "test": []}
    for text, example in examples.items():
        share = page_share(text, "instruction")
        splits["train" if share < 0.7 else "dev" if share < 0.85 else "test"].append(example)
    return splits
