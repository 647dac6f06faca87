"""What cross-validation leaves for the gate. training/folds.py says why."""

from dataclasses import dataclass, field
from pathlib import Path

from finreason.datasets.records import Record, load_records, save_records
from finreason.evaluation.results import Result, load_results, save_results
from finreason.files import read_json, replacing, write_json


@dataclass(frozen=True)
class Folds:
    records: list[Record] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)  # each by a model that never saw its page
    starts: list[str] = field(default_factory=list)  # fingerprints of the bundles that those went on from

    def save(self, folder: Path) -> None:
        with replacing(folder) as draft:
            save_records(draft / "records.jsonl", self.records)
            save_results(draft / "results.jsonl", self.results)
            write_json(draft / "starts.json", self.starts)

    @classmethod
    def load(cls, folder: Path) -> "Folds":
        records, results = load_records(folder / "records.jsonl"), load_results(folder / "results.jsonl")
        return cls(records, results, read_json(folder / "starts.json"))
