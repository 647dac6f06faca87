"""The one shape that every data set and report is read into, and its file format between stages."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from finreason.documents.page import Page, page_from_dict
from finreason.files import read_lines, write_lines

FORMAT_VERSION = 1
BENCHMARKS = ("finqa", "convfinqa", "tatqa", "finqa_written")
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
    source: str  # one of BENCHMARKS, or the name of a user's source
    page: Page
    turns: tuple[Turn, ...]
    conversational: bool = False
    type2: bool = False  # the conversation joins two questions
    duplicate_columns: bool = False
    non_numeric: bool = False
    stage: str | None = None  # "easy", "medium" or "hard", once the curriculum has run
    incoming: bool = False  # from a user's file, whose source may have the name of a benchmark not fetched

    @property
    def own(self) -> bool:
        """Whether it is a user's, and not public data."""
        return self.incoming or self.source not in BENCHMARKS

    def turn_id(self, index: int) -> str:
        """The turn's id in the leaderboard format."""
        return f"{self.id}_{index}" if self.conversational else self.id


def page_share(page_id: str, purpose: str) -> float:
    """A number in [0, 1) fixed by the page, so that a page stays on its side of a split as data grows."""
    return int.from_bytes(hashlib.sha256(f"{purpose}:{page_id}".encode()).digest()[:6]) / 2**48


def save_records(path: Path, records: Iterable[Record]) -> None:
    """Write JSON Lines, one record a line, each with the format version."""
    write_lines(path, map(asdict, records), format_version=FORMAT_VERSION)


def load_records(path: Path) -> list[Record]:
    """Read what `save_records` wrote. Records on the same page share one `Page`."""
    pages: dict[Page, Page] = {}

    def record(page: dict[str, Any], turns: list[dict[str, Any]], **fields: Any) -> Record:
        read = page_from_dict(page)
        asked = tuple(Turn(**{**turn, "evidence": tuple(turn["evidence"])}) for turn in turns)
        return Record(page=pages.setdefault(read, read), turns=asked, **fields)

    return read_lines(path, FORMAT_VERSION, record, "a finreason record")
