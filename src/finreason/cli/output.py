"""What commands share: their result, common options, and safe printing."""

import argparse
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Outcome:
    data: dict[str, Any]  # printed under --json
    text: str  # printed otherwise
    ok: bool = True  # False for a failed check or gate: exit status 1


def add_answering_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        help="a bundle's folder, a version or an alias (default: the champion, else the packaged model)",
    )
    parser.add_argument(
        "--log",
        action=argparse.BooleanOptionalAction,
        help="keep answers and report for audit, feedback and monitor (default: if there is a registry)",
    )


def printable(line: str) -> str:
    """Without the control characters through which a report's text could drive a terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
