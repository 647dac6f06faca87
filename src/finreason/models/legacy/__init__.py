"""What differs in older bundles. Each function gives a stored part as today's code would have stored it.

Format 1 has no reranker. Format 2 calls it the judge, and its features marks. Neither names its item
features: item_features.json lists the columns that both had.
"""

import re
from pathlib import Path
from typing import Any

from finreason.files import read_json

_ITEM_FEATURES: list[str] = read_json(Path(__file__).with_name("item_features.json"))


def design(fields: Any) -> Any:
    return {"item_features": _ITEM_FEATURES, **fields} if isinstance(fields, dict) else fields


def reranker_folder(version: int) -> str:
    return "reranker" if version >= 3 else "judge"


def reranker(version: int, names: dict[str, Any], weights: dict[str, Any]) -> None:
    """In place."""
    if version < 3:
        weights["features"] = weights.pop("marks")
        names["features"] = [
            re.sub(r"(?<=^pick \d trait )\d+", lambda column: _ITEM_FEATURES[int(column[0])], name)
            for name in names.pop("marks")
        ]
