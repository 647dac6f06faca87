"""A page: the table and sentences that the generator reads at once."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

Table = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Page:
    """At most one table with the sentences around it: all that a model sees of a report at once.

    Row 0 of the table holds the column headers and column 0 the row labels. A fact is a row or a
    sentence, and is named as in FinQA: `table_<row>` or `text_<index into sentences>`.
    """

    id: str
    table: Table = ()
    pre_text: tuple[str, ...] = ()
    post_text: tuple[str, ...] = ()
    # For each row, the label of the group that it stands under ("Net sales"), or "". May be empty.
    sections: tuple[str, ...] = ()

    @property
    def sentences(self) -> tuple[str, ...]:
        return self.pre_text + self.post_text

    @cached_property
    def digest(self) -> str:
        """Identifies the content, whatever the page is called."""
        return hashlib.sha256(json.dumps([self.table, self.sentences]).encode()).hexdigest()[:16]


def page_from_dict(page: dict[str, Any]) -> Page:
    return Page(
        page["id"],
        tuple(map(tuple, page["table"])),
        tuple(page["pre_text"]),
        tuple(page["post_text"]),
        tuple(page["sections"]),
    )
