"""What a model was made from."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from finreason.datasets.filings.pins import cik_in
from finreason.datasets.filings.store import filing_paths
from finreason.datasets.records import Record
from finreason.files import read_json, sha256
from finreason.ops import project, stages


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def is_sample(folder: Path) -> bool:
    return bool(read_json(folder / project.RAW_MANIFEST)["sample"])


def data_hashes(folder: Path, splits: Sequence[str] = ("train", "holdout", "dev")) -> dict[str, str]:
    return {split: sha256(folder / project.PREPARED / f"{split}.jsonl") for split in splits}


def recipe(folder: Path) -> str:
    """Identifies the prepared data with the training settings: while it stays, there is nothing to train."""
    profile = project.read_profile(folder / project.PARAMS)
    data = [data_hashes(folder), sha256(folder / project.FILINGS)]
    return digest([*data, [profile.get(stage) for stage in stages.names("apollo")[:-1]]])


def filings_trained_on(folder: Path) -> dict[str, Any]:
    """Line labels hold no figures, so a company that gave only those is not counted."""
    paths = filing_paths(folder)
    return {
        "count": len(paths),
        "companies": sorted({cik_in(path.name) for path in paths}),
        "sha256": digest([sha256(path) for path in paths]),
    }


def trained_on(records: Sequence[Record]) -> dict[str, Any]:
    """The pages and sources of a training set, from which the gate tells a leak and a new source."""
    labels: dict[str, list[tuple[str, str, str | None]]] = defaultdict(list)
    for record in records:
        labels[record.source] += [(record.page.digest, turn.question, turn.program) for turn in record.turns]
    return {
        "pages": sorted({record.page.id for record in records}),
        "page_digests": sorted({record.page.digest for record in records}),
        "sources": {
            source: {"questions": len(found), "sha256": digest(sorted(found, key=str))}
            for source, found in sorted(labels.items())
        },
    }
