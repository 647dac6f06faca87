"""Read a data set in any of the public layouts, labelled or not.

The layout is told from each entry's fields: FinQA, ConvFinQA (original, turn-level or cleaned), TAT-QA
or finreason's own records. Fields that are not needed are never read; the makers' `model_input` and
`*_retrieved` were made with the gold labels.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from finreason.datasets.benchmarks import convfinqa, finqa, native, tatqa
from finreason.datasets.benchmarks.fields import Malformed
from finreason.datasets.records import Record
from finreason.documents.page import Page
from finreason.errors import InputError
from finreason.files import parse_json, read_bytes

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class Unreadable:
    """An entry that could not be made into a record, in a file that is otherwise readable."""

    place: str
    problem: str
    entry: Any


def read_dataset(path: Path, split: str | None = None) -> list[Record]:
    """Every record of the file, with the name of the benchmark whose layout it has as its source.

    The cleaned ConvFinQA layout keeps its splits in one file: `split` picks one, and the default is all.
    """
    return parse_dataset(read_bytes(path), path, split)


def parse_dataset(content: bytes, path: Path, split: str | None = None) -> list[Record]:
    """`read_dataset` for content that is already in memory; `path` only names it in errors."""
    records, unreadable = parse_entries(content, path, split=split)
    if unreadable:
        raise InputError(f"{path}: {unreadable[0].place}: {unreadable[0].problem}")
    if not records:
        raise InputError(f"{path}: the file holds no questions")
    return records


def parse_entries(
    content: bytes, path: Path, source: str | None = None, split: str | None = None
) -> tuple[list[Record], list[Unreadable]]:
    """The records that can be read, and the entries that cannot. `source` renames the records' source."""
    records: list[Record] = []
    unreadable: list[Unreadable] = []
    conversations = convfinqa.TurnCollector()
    for place, entry in _entries(content, path, split):
        try:
            if not isinstance(entry, dict):
                raise Malformed(f"expected an object, found {type(entry).__name__}")
            if convfinqa.is_turn(entry):
                conversations.add(entry)
            else:
                records += _read_entry(entry)
        except Malformed as error:
            name = f" ({entry['id']})" if isinstance(entry, dict) and "id" in entry else ""
            unreadable.append(Unreadable(place + name, str(error), entry))
    return _named(records + conversations.records(), source), unreadable


def _read_entry(entry: dict[str, Any]) -> list[Record]:
    if "format_version" in entry and "turns" in entry:
        return [native.read(entry)]
    if "dialogue" in entry and "doc" in entry:
        return [convfinqa.read_cleaned(entry)]
    if "annotation" in entry:
        return [convfinqa.read_original(entry)]
    if "questions" in entry:
        return tatqa.read(entry)
    if "qa" in entry:
        return [finqa.read(entry)]
    raise Malformed("no question: expected a `qa`, `annotation`, `dialogue` or `questions` field")


def _entries(content: bytes, path: Path, split: str | None) -> Iterator[tuple[str, Any]]:
    if path.suffix.lower() == ".jsonl":
        for number, line in enumerate(content.splitlines(), 1):
            if line.strip():
                yield f"line {number}", parse_json(line, path, number)
        return
    document = parse_json(content, path) if content.strip() else []
    if isinstance(document, dict) and any(isinstance(document.get(name), list) for name in SPLITS):
        parts = [document.get(name) for name in SPLITS if split in (None, name)]
        document = [entry for part in parts if isinstance(part, list) for entry in part]
    for number, entry in enumerate(document if isinstance(document, list) else [document], 1):
        yield f"record {number}", entry


def _named(records: list[Record], source: str | None) -> list[Record]:
    """Set the source, and let records on the same page share one `Page`."""
    pages: dict[Page, Page] = {}
    return [replace(r, source=source or r.source, page=pages.setdefault(r.page, r.page)) for r in records]
