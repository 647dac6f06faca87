"""Give every record its stage, hold out a share of train's pages, and reproduce the study's splits."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from finreason.config import build, require
from finreason.datasets.curriculum import Curriculum
from finreason.datasets.profile import traits
from finreason.datasets.profile_report import render_profile
from finreason.datasets.records import Record, load_records, page_share, save_records
from finreason.datasets.study import StudySettings, draw_splits
from finreason.errors import CheckFailed
from finreason.files import read_json, replacing, write_json, write_lines, write_text
from finreason.ops.project import PREPARED, VALIDATED


@dataclass(frozen=True)
class CurriculumSettings(StudySettings):
    holdout_share: float = 0.05  # of train's pages, for choosing checkpoints and for calibration

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 < self.holdout_share < 1, "holdout_share must be above 0 and below 1")


def run(params: dict[str, Any]) -> None:
    settings = build(CurriculumSettings, params.get("curriculum", {}), "curriculum")
    sample = read_json(VALIDATED / "manifest.json")["sample"]
    splits = {name: load_records(VALIDATED / f"{name}.jsonl") for name in ("train", "dev", "test")}
    # Users' data has no say in the percentiles, so a benchmark question's stage never moves.
    study = {name: [r for r in splits[name] if r.source == "convfinqa"] for name in ("train", "dev")}
    curriculum = Curriculum.fit([traits(record) for record in study["train"] or splits["train"]])
    staged = {name: [replace(r, stage=curriculum.stage(traits(r))) for r in splits[name]] for name in splits}
    staged["train"], staged["holdout"] = _hold_out(staged["train"], settings.holdout_share)
    drawn, sanity = draw_splits(study["train"], study["dev"], curriculum, settings)

    with replacing(PREPARED) as out:
        for name, records in staged.items():
            save_records(out / f"{name}.jsonl", records)
    with replacing(Path("data/curriculum")) as out:
        for name, ids in drawn.items():
            write_lines(out / f"{name}.jsonl", ({"id": key} for key in ids))
    with replacing(Path("reports/curriculum")) as out:
        counts = {name: Counter(record.stage for record in records) for name, records in staged.items()}
        write_json(out / "sanity.json", {"format_version": 1, "sample": sample, "prepared": counts, **sanity})
        write_text(out / "profile.html", render_profile(_by_source(splits), sample))

    print("Prepared records: " + ", ".join(f"{name} {len(records):,}" for name, records in staged.items()))
    if unfilled := sanity["unfilled"]:
        print(
            f"The data cannot fill {len(unfilled)} of the study's quotas: see reports/curriculum/sanity.json"
        )


def _hold_out(train: list[Record], share: float) -> tuple[list[Record], list[Record]]:
    names: dict[str, str] = {}  # copies of a page go with the first, whatever they are called
    held = [page_share(names.setdefault(r.page.digest, r.page.id), "holdout") < share for r in train]
    if all(held) or not any(held):
        raise CheckFailed(
            f"curriculum.holdout_share of {share} leaves {'train' if any(held) else 'the holdout'} with none "
            f"of {len(names)} pages; change it, or add data"
        )
    pairs = list(zip(train, held, strict=True))
    return [record for record, out in pairs if not out], [record for record, out in pairs if out]


def _by_source(splits: dict[str, list[Record]]) -> dict[str, list[Record]]:
    """Test is left out: nobody should study it."""
    parts: dict[str, list[Record]] = {}
    for name in ("train", "dev"):
        for record in splits[name]:
            parts.setdefault(f"{record.source} {name}", []).append(record)
    return dict(sorted(parts.items()))
