"""What a person reads of a version in MLflow's pages: its description and its datasets."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from finreason.datasets.records import load_records
from finreason.evaluation.results import FILINGS
from finreason.files import read_json
from finreason.models.bundle import APOLLO, ARITHMODEL, PROMPTED
from finreason.ops import registry
from finreason.ops.registry import lineage

PURPOSES = {
    registry.APOLLO: "Answers numerical questions about financial reports, each with a program to audit.",
    registry.ARITHMODEL: "A small language model that hands its arithmetic to an exact calculator.",
}
_KINDS = {APOLLO: "APOLLO", ARITHMODEL: "ArthModel", PROMPTED: "A prompted language model"}


def _code(text: str) -> str:
    """A name of the user's, which Markdown must leave alone."""
    return "`" + re.sub(r"[`\s]", " ", text) + "`"


def describe(tags: dict[str, str], summary: dict[str, Any]) -> str:
    """In Markdown. The first line is what the list of versions shows."""
    data = "the generated sample" if tags["data"] == "sample" else "real data"
    profile = f" with the profile {_code(tags['profile'])}" if "profile" in tags else ""
    lines = [f"{_KINDS[tags['kind']]}, trained on {data}{profile}.", ""]
    for source, figures in summary.items():
        right = "{value:.1%} right ({low:.1%} to {high:.1%})".format_map(figures["execution_accuracy"])
        lines.append(f"- {_code(source)}: {right} of {figures['questions']:,} held-out questions")
    if tags["uncommitted"] == "true":
        lines += ["", "**Its code had changes that were not committed.**"]
    if "airflow_run" in tags:
        lines += ["", f"Made by [this Airflow run](<{tags['airflow_run']}>)."]
    return "\n".join(lines).strip()


def datasets(files: Path) -> Iterator[Any]:
    """From a version's evidence: one for each source that it trained on, and each that it was scored on."""
    from mlflow.entities import Dataset, DatasetInput, InputTag

    trained = read_json(files / registry.TRAINED_ON)
    scored = lineage.trained_on(load_records(files / registry.GATE_SET))
    if (filings := files / registry.GATE_FILINGS).exists():
        scored["filings"] = lineage.filings_trained_on(filings)
    for context, used, file in (
        ("training", trained, registry.TRAINED_ON),
        ("evaluation", scored, registry.GATE_SET),
    ):
        for source, part in [*used["sources"].items(), (FILINGS, used.get("filings", {}))]:
            if rows := part.get("questions") or part.get("count"):
                place, profile = json.dumps({"uri": file}), json.dumps({"num_rows": rows})
                dataset = Dataset(f"{source} {context}", part["sha256"][:8], "local", place, profile=profile)
                yield DatasetInput(dataset, [InputTag("mlflow.data.context", context)])
