"""The fields that the layouts have in common, each checked as it is read."""

import math
import re
from dataclasses import replace
from typing import Any

from finreason.datasets.records import Turn
from finreason.documents.page import Page, Table

_PAGE_IN_ID = re.compile(r"(?:Single_|Double_)?(.+\.pdf)(?:-\d+)?(?:_\d+)?")
_SENTENCE_END = re.compile(r"(?<= \.)\s+|(?<=[a-z0-9)%][.?!])\s+(?=[A-Z(])|\n+")
_KINDS = {dict: "an object", list: "a list", str: "text", int: "a whole number"}


class Malformed(Exception):
    """One entry of a file lacks a field, or has one of the wrong type."""


def required(entry: Any, name: str, kind: type) -> Any:
    if not isinstance(entry, dict) or entry.get(name) is None:
        raise Malformed(f"`{name}` is missing")
    if not isinstance(entry[name], kind):
        raise Malformed(f"`{name}` must be {_KINDS[kind]}, found {entry[name]!r:.40}")
    return entry[name]


def optional(entry: dict[str, Any], name: str, kind: type) -> Any:
    return kind() if entry.get(name) is None else required(entry, name, kind)


def record_id(entry: dict[str, Any]) -> str:
    return str(entry["id"]) if type(entry.get("id")) is int else required(entry, "id", str)


def cell(value: Any) -> str:
    if isinstance(value, dict | list):
        raise Malformed(f"a table cell must be text or a number, found {value!r:.40}")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def table(rows: Any) -> Table:
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        raise Malformed("`table` must be a list of rows, each a list of cells")
    return tuple(tuple(map(cell, row)) or ("",) for row in rows)


def sentences(entry: dict[str, Any], name: str) -> tuple[str, ...]:
    """A list is taken as it is, since evidence labels count its items. Running text is split."""
    text = entry.get(name) or []
    if isinstance(text, str):
        return tuple(part.strip() for part in _SENTENCE_END.split(text) if part.strip())
    if not isinstance(text, list) or not all(isinstance(sentence, str) for sentence in text):
        raise Malformed(f"`{name}` must be text or a list of sentences")
    return tuple(text)


def page(entry: dict[str, Any], grid: Table, text: dict[str, Any]) -> Page:
    """The page is named by `filename`, else by the page in a benchmark's id, else by its content."""
    content = Page("", grid, sentences(text, "pre_text"), sentences(text, "post_text"))
    if not content.table and not content.sentences:
        raise Malformed("the page is empty: expected `table`, `pre_text` or `post_text`")
    in_id = _PAGE_IN_ID.fullmatch(record_id(entry))
    return replace(content, id=optional(entry, "filename", str) or (in_id[1] if in_id else content.digest))


def standard_page(entry: dict[str, Any]) -> Page:
    return page(entry, table(entry.get("table") or []), entry)


def turn(question: Any, program: Any = None, answer: Any = None, stated: Any = None) -> Turn:
    if not isinstance(question, str) or not question.strip():
        raise Malformed(f"a question must be text that is not blank, found {question!r:.40}")
    if isinstance(program, dict | list | bool):
        raise Malformed(f"a program must be text, found {program!r:.40}")
    return Turn(question, _text(program), _answer(answer), _text(stated))


def evidence(labels: Any, on: Page) -> tuple[str, ...]:
    """The names in `gold_inds`, without the few that name no fact of the page."""
    if not isinstance(labels, dict | list):
        return ()
    facts = {f"table_{i}" for i in range(len(on.table))} | {f"text_{i}" for i in range(len(on.sentences))}
    return tuple(name for name in labels if isinstance(name, str) and name in facts)


def _text(value: Any) -> str | None:
    return None if value is None else str(value).strip() or None


def _answer(value: Any) -> float | str | None:
    if value is None:
        return None
    if isinstance(value, str) and value.strip().lower() in ("yes", "no"):
        return value.strip().lower()
    try:
        if not isinstance(value, bool) and math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise Malformed(f"an executed answer must be a plain number, yes or no, found {value!r:.40}")
