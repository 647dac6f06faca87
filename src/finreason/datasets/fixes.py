"""Files that replace wrong labels, so that the source is never edited."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from finreason.datasets.records import Record, Turn
from finreason.errors import InputError
from finreason.files import read_json, write_json

FORMAT_VERSION = 1


def read_fixes(paths: Iterable[Path]) -> dict[str, str]:
    """The new program for each question's id. Of two files that fix one question, the later counts."""
    programs = {}
    for path in paths:
        content = read_json(path)
        if not isinstance(content, dict) or not isinstance(content.get("fixes"), list):
            raise InputError(
                f'{path}: expected {{"format_version": 1, "fixes": [{{"id": …, "program": …}}]}}'
            )
        if (version := content.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"{path}: format_version is {version!r}; this finreason reads {FORMAT_VERSION}")
        for number, fix in enumerate(content["fixes"], 1):
            if not isinstance(fix, dict) or not all(
                isinstance(fix.get(key), str) for key in ("id", "program")
            ):
                raise InputError(f"{path}: fix {number}: `id` and `program` must both be text")
            programs[fix["id"]] = fix["program"]
    return programs


def write_fixes(path: Path, programs: dict[str, str]) -> None:
    fixes = [{"id": name, "program": program} for name, program in programs.items()]
    write_json(path, {"format_version": FORMAT_VERSION, "fixes": fixes})


def fixed(record: Record, programs: dict[str, str]) -> Record:
    """The old label's answer and evidence go with its program."""
    turns = (
        Turn(turn.question, programs[name]) if (name := record.turn_id(index)) in programs else turn
        for index, turn in enumerate(record.turns)
    )
    return replace(record, turns=tuple(turns))
