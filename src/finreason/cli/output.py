"""What a command hands back for printing."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Outcome:
    data: dict[str, Any]  # printed under --json
    text: str  # printed otherwise
    ok: bool = True  # False for a failed check or gate: exit status 1
