"""Put the benchmarks, the filings and the line labels, or the generated sample, in data/raw."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from finreason.config import build, require
from finreason.datasets import written
from finreason.datasets.benchmarks import parse_entries
from finreason.datasets.fetch import FILES, fetch_benchmarks, fetch_filings, fetch_tatqa, filing_files
from finreason.datasets.filings.sample import write_sample
from finreason.datasets.fixes import write_fixes
from finreason.datasets.records import save_records
from finreason.datasets.sample import sample_entries
from finreason.files import read_bytes, replacing, sha256, write_json
from finreason.ops.project import INCOMING


@dataclass(frozen=True)
class FetchSettings:
    source: Literal["auto", "sample", "none"] = (
        "auto"  # auto: FINREASON_DATA, else download; none: only yours
    )
    also: tuple[Literal["tatqa", "finqa_written"], ...] = ()  # beside FinQA and ConvFinQA, with `auto`
    attempts: int = 4
    sample_pages: int = 150  # in train; dev and test have a fifth as many
    seed: int = 0

    def __post_init__(self) -> None:
        require(self.attempts >= 1, "attempts must be at least 1")
        require(self.sample_pages >= 5, "sample_pages must be at least 5")


def run(params: dict[str, Any]) -> None:
    settings = build(FetchSettings, params.get("fetch", {}), "fetch")
    with replacing(Path("data/raw")) as out:
        files = list(FILES)
        if settings.source == "sample":
            origin = "sample"
            _write_sample(out, settings)
            print("Using a generated SAMPLE. Its results say nothing about real reports.")
        elif settings.source == "none":
            origin, files = "none", []
            print(f"Fetching nothing: the only data is yours, in {INCOMING}.")
        else:
            origin = fetch_benchmarks(out, settings.attempts)
            fetch_filings(out, settings.attempts)
            where = "FINREASON_DATA" if origin == "folder" else "FINREASON_DATA_MIRROR"
            if not filing_files(out):
                print(f"{where} has no filings and no line labels; going on without them.")
            if "tatqa" in settings.also:
                files += (fetched := fetch_tatqa(out, settings.attempts))
                if not fetched:
                    print(f"{where} has no TAT-QA; going on without it.")
            if "finqa_written" in settings.also:
                files += _add_written(out)
        hashes = {file: sha256(out / file) for file in files}
        manifest = {"format_version": 1, "sample": origin == "sample", "origin": origin, "files": hashes}
        write_json(out / "manifest.json", manifest)


def _add_written(out: Path) -> list[str]:
    paths = [path for name in ("finqa", "tatqa") if (path := out / name / "train.json").exists()]
    train = [record for path in paths for record in parse_entries(read_bytes(path), path)[0]]
    file = f"{written.SOURCE}/train.jsonl"
    if not (records := written.questions_for(train)):
        return []
    save_records(out / file, records)
    write_fixes(out / written.SOURCE / "fixes.json", written.fixes_for(train))
    return [file]


def _write_sample(out: Path, settings: FetchSettings) -> None:
    write_sample(out, settings.seed)
    for split in ("train", "dev", "test"):
        pages = settings.sample_pages if split == "train" else settings.sample_pages // 5
        singles, conversations = sample_entries(split, pages, settings.seed)
        write_json(out / "finqa" / f"{split}.json", singles)
        if split != "test":  # ConvFinQA's test labels are not public
            write_json(out / "convfinqa" / f"{split}.json", conversations)
