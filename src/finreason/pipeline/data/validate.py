"""Check the benchmarks and the users' files, quarantine bad records, and give each page its split."""

import json
import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from finreason.config import build
from finreason.datasets.benchmarks import SPLITS, parse_entries
from finreason.datasets.fetch import FILES
from finreason.datasets.fixes import fixed, read_fixes
from finreason.datasets.records import Record, page_share, save_records
from finreason.errors import CheckFailed, InputError
from finreason.files import read_bytes, read_json, replacing, write_json, write_text
from finreason.ops.project import INCOMING, RAW_MANIFEST, VALIDATED
from finreason.ops.validation.checks import (
    CheckedFile,
    SeenLabels,
    ValidationSettings,
    check_file,
    check_splits,
    content_key,
    read_user_file,
)
from finreason.ops.validation.suites import Suites
from finreason.pipeline.data.incoming import incoming_files

REPORT = Path("reports/validation")
METRICS = Path("reports/validation.json")

Parts = dict[tuple[str, str], list[Record]]  # by file and split


def run(params: dict[str, Any]) -> None:
    settings = build(ValidationSettings, params.get("validate", {}), "validate")
    sample = read_json(RAW_MANIFEST)["sample"]
    incoming = _incoming()
    fixes = read_fixes(incoming.pop("fixes", []))
    shutil.rmtree(REPORT, ignore_errors=True)
    suites = Suites(REPORT)
    checked, parts = _check_benchmarks(suites, fixes, settings, sample)
    sides = {key: split for (_, split), records in parts.items() for r in records for key in _keys(r)}
    labels = SeenLabels()
    for source, paths in incoming.items():
        taken: set[str] = set()
        for path in paths:
            records, unreadable = read_user_file(path, source)
            records = [replace(fixed(record, fixes), incoming=True) for record in records]
            checked.append(
                check_file(
                    suites, path.as_posix(), records, unreadable, settings.max_quarantined, taken, labels
                )
            )
            taken |= _question_ids(records)
            parts |= _split(checked[-1], sides, settings.gate_share)
    failures = [failure for file in checked for failure in file.failures] + check_splits(suites, parts)
    if not {"train", "dev"} <= {split for (_, split), records in parts.items() if records}:
        failures.append(
            f"with no benchmarks, {INCOMING} needs labelled pages both to train on and for the gate"
        )
    _report(suites, checked, sample)
    fixable = [
        record for (name, split), records in parts.items() if _may_fix(name, split) for record in records
    ]
    if unused := sorted(fixes.keys() - _question_ids(fixable)):
        print(f"Fixes that failed the checks or match no question that may be fixed: {', '.join(unused)}")
    if failures:
        raise CheckFailed(f"{'; '.join(failures)}. See {REPORT}/quarantine.jsonl and {REPORT}/index.html")
    with replacing(VALIDATED) as out:
        for split in SPLITS:
            save_records(
                out / f"{split}.jsonl", (r for key, part in parts.items() if key[1] == split for r in part)
            )
        write_json(out / "manifest.json", {"format_version": 1, "sample": sample})


def _incoming() -> dict[str, list[Path]]:
    """The users' files by source: the first folder under data/incoming, or else the file's own name."""
    sources = defaultdict(list)
    reserved = {Path(file).parent.name for file in (*FILES, *read_json(RAW_MANIFEST)["files"])}
    for path in incoming_files(filings=False):
        names = path.relative_to(INCOMING).parts
        if path.suffix.lower() not in (".json", ".jsonl"):
            raise InputError(
                f"{path}: expected .json or .jsonl, or a tagged filing as .htm or .html; "
                "a CSV or XLSX goes through `finreason feedback import`"
            )
        source = names[0] if len(names) > 1 else path.stem
        if source in reserved:
            raise InputError(f"{path}: the source name {source} is a benchmark's; rename it")
        sources[source].append(path)
    return sources


def _check_benchmarks(
    suites: Suites, fixes: dict[str, str], settings: ValidationSettings, sample: bool
) -> tuple[list[CheckedFile], Parts]:
    """Dev and test are checked like any file, but stay whole and unfixed so that scores compare."""
    checked, parts = [], {}
    fixes = read_fixes(RAW_MANIFEST.parent.glob("*/fixes.json")) | fixes
    for file in read_json(RAW_MANIFEST)["files"]:
        path = RAW_MANIFEST.parent / file
        name, split = path.as_posix() + " (sample)" * sample, path.stem
        records, unreadable = parse_entries(read_bytes(path), path, path.parent.name)
        if split == "train":
            records = [fixed(record, fixes) for record in records]
        found = check_file(suites, name, records, unreadable, settings.max_quarantined)
        if split != "train":
            found.failures += [f"{name}: {entry.place}: {entry.problem}" for entry in unreadable[:1]]
            found.quarantine = [{**entry, "still_scored": True} for entry in found.quarantine]
        parts[name, split] = found.passed if split == "train" else found.passed + found.rejected
        checked.append(found)
    return checked, parts


def _split(file: CheckedFile, sides: dict[str, str], gate_share: float) -> Parts:
    """A user's page trains or gates by its hash, unless it already has a side, which `sides` remembers.

    A page of a benchmark's dev or test counts as train, so that the check of the splits stops the run.
    Corrections are exported by a schedule that nobody attends, so there such a record is only left out.
    """
    parts: Parts = {(file.name, "train"): [], (file.name, "dev"): []}
    for record in list(file.passed):
        known = next((sides[key] for key in _keys(record) if key in sides), None)
        if known in ("dev", "test") and record.source == "corrections":
            file.passed.remove(record)
            reasons = [f"the page is in a benchmark's {known} split"]
            file.quarantine.append({"file": file.name, "id": record.id, "reasons": reasons})
            continue
        side = known or ("gate" if page_share(record.page.id, "gate") < gate_share else "train")
        for key in _keys(record):
            sides.setdefault(key, side)
        parts[file.name, "dev" if side == "gate" else "train"].append(record)
    return parts


def _report(suites: Suites, checked: list[CheckedFile], sample: bool) -> None:
    suites.build_docs()
    for name in ("quarantine", "suspects"):
        entries = (entry for file in checked for entry in getattr(file, name))
        write_text(REPORT / f"{name}.jsonl", "".join(json.dumps(entry) + "\n" for entry in entries))
    for file in checked:
        print(file.counts())
    totals = {
        "records": sum(file.records for file in checked),
        "quarantined": sum(len(file.quarantine) for file in checked),
        "suspect": sum(len(file.suspects) for file in checked),
    }
    write_json(METRICS, {"sample": sample, **totals})


def _may_fix(name: str, split: str) -> bool:
    return split == "train" or name.startswith(INCOMING.as_posix())


def _keys(record: Record) -> tuple[str, str]:
    return record.page.id, content_key(record.page)


def _question_ids(records: list[Record]) -> set[str]:
    return {record.turn_id(index) for record in records for index in range(len(record.turns))}
