"""The one shape that every data set and report is read into, and its file format between stages."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from finreason.documents.page import Page, page_from_dict
from finreason.errors import InputError
from finreason.files import parse_json, read_bytes, replacing

FORMAT_VERSION = 1
BENCHMARKS = ("finqa", "convfinqa")  # any other source is a user's own
STAGES = ("easy", "medium", "hard")  # of the curriculum


@dataclass(frozen=True)
class Turn:
    """A question. Every other field is a label, and absent from unlabelled data."""

    question: str
    program: str | None = None
    answer: float | str | None = None  # what the program gives: `exe_ans`
    stated_answer: str | None = None  # what the labeller wrote, such as "14.1%"
    evidence: tuple[str, ...] = ()  # names of the facts that the program draws on


@dataclass(frozen=True)
class Record:
    """A single question or a conversation about one page."""

    id: str
    source: str  # "finqa", "convfinqa", "tatqa", or the name of a user's source
    page: Page
    turns: tuple[Turn, ...]
    conversational: bool = False
    type2: bool = False  # the conversation joins two questions
    duplicate_columns: bool = False
    non_numeric: bool = False
    stage: str | None = None  # "easy", "medium" or "hard", once the curriculum has run

    def turn_id(self, index: int) -> str:
        """The turn's id in the leaderboard format."""
        return f"{self.id}_{index}" if self.conversational else self.id


def page_share(page_id: str, purpose: str) -> float:
    """A number in [0, 1) fixed by the page, so that a page stays on its side of a split as data grows."""
    return int.from_bytes(hashlib.sha256(f"{purpose}:{page_id}".encode()).digest()[:6]) / 2**48


def save_records(path: Path, records: Iterable[Record]) -> None:
    """Write JSON Lines, one record a line, each with the format version."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as stream:
        for record in records:
            stream.write(json.dumps({"format_version": FORMAT_VERSION, **asdict(record)}) + "\n")


def load_records(path: Path) -> list[Record]:
    """Read what `save_records` wrote. Records on the same page share one `Page`."""
    records = []
    pages: dict[Page, Page] = {}
    for number, line in enumerate(read_bytes(path).splitlines(), 1):
        fields = parse_json(line, path, number)
        try:
            if (version := fields.pop("format_version")) != FORMAT_VERSION:
                raise InputError(f"{path}: line {number}: format version {version} needs a newer finreason")
            page = page_from_dict(fields.pop("page"))
            turns = tuple(Turn(**{**t, "evidence": tuple(t["evidence"])}) for t in fields.pop("turns"))
            records.append(Record(page=pages.setdefault(page, page), turns=turns, **fields))
        except (AttributeError, KeyError, TypeError) as error:
            raise InputError(f"{path}: line {number}: not a finreason record ({error!r})") from error
    return records
