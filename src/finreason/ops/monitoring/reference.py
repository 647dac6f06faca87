"""What traffic is compared with: a window that the user adopted, or else the model's held-out questions."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from finreason.answering import load
from finreason.datasets.benchmarks import read_dataset
from finreason.datasets.fetch import FILES, data_folder
from finreason.evaluation import load_results
from finreason.evaluation.filings.questions import DETAIL
from finreason.files import sha256
from finreason.models.bundle import read_manifest
from finreason.ops import project, registry
from finreason.ops.log.prediction_log import ANSWERS, PredictionLog
from finreason.ops.monitoring import state
from finreason.ops.monitoring.judged import check_tags
from finreason.ops.monitoring.observations import Observation
from finreason.ops.monitoring.quality import samples
from finreason.ops.monitoring.quality.samples import FEEDBACK, TAGS, Mark, Sample
from finreason.ops.monitoring.windows import Span, Window, dataset_window


@dataclass(frozen=True)
class Reference:
    name: str
    observations: list[Observation]
    adopted: bool = False
    samples: Sequence[Sample] = ()  # what accuracy is compared with, in order of preference
    span: Span | None = None  # of the log, if it was adopted from there

    def answered_by(self, version: str) -> bool:
        return any(one.model == version for one in self.observations)


def adopt(window: Window, log: PredictionLog, model: registry.ResolvedModel, max_rows: int) -> None:
    """It stays the reference, whichever model is the champion, until another window is adopted."""
    content: dict[str, Any] = {
        "name": f"{window.name}, adopted on {datetime.now(UTC):%Y-%m-%d}",
        "observations": [asdict(one) for one in window.observations],
    }
    if span := window.span:
        content["span"] = span.since.isoformat(), span.until.isoformat()
        content["traffic"] = samples.drawn(log, span.since, span.until, None, max_rows)
        content["tags"] = samples.from_results(check_tags(log, model.folder, span.since, span.until)).judged
    with state.changing("reference") as stored:
        stored.clear()
        stored |= content


def adopted_reference(log: PredictionLog, max_rows: int) -> Reference | None:
    """Feedback on its answers counts whenever it is given, so that is read from the log."""
    if not (stored := state.read("reference")):
        return None
    observations = [Observation(**one) for one in stored["observations"]]
    own = samples.from_observations(observations)
    if not observations[0].id:  # a data set
        return Reference(stored["name"], observations, True, [own])
    since, until = map(datetime.fromisoformat, stored.get("span") or _times_of(log, observations))
    traffic = [Mark(*mark) for mark in stored.get("traffic", own.traffic)]
    if len(kept := samples.drawn(log, since, until, None, max_rows)) >= len(traffic):
        traffic = kept  # none has been pruned, and these have the later verdicts too
    tags = [Mark(*mark) for mark in stored.get("tags", ())]
    found = (
        Sample(FEEDBACK, samples.feedback_marks(log, since, until, None), traffic),
        Sample(TAGS, tags, tags),
    )
    return Reference(stored["name"], observations, True, found, Span(since, until, stored["name"]))


def _times_of(log: PredictionLog, observations: list[Observation]) -> list[str]:
    """A reference of format version 1 has no span. Its rows give one, which is empty if they are all gone."""
    times = sql.select(sql.func.min(ANSWERS.c.created_at), sql.func.max(ANSWERS.c.created_at))
    first, last = log.rows(times.where(ANSWERS.c.id.in_([one.id for one in observations])))[0]
    ends = (first - timedelta(microseconds=1), last) if first else [datetime(1970, 1, 1)] * 2
    return [end.replace(tzinfo=UTC).isoformat() for end in ends]


def held_out_tags(model: registry.ResolvedModel) -> list[Sample]:
    """How a registered version read its held-out companies' filings, where their tags were hidden."""
    if not model.version.isdecimal():
        return []
    results = load_results(registry.download(registry.get(model.version), registry.RESULTS))
    return [samples.from_results(r for r in results if r.tagged is False and r.kind != DETAIL)]


def held_out_reference(model: registry.ResolvedModel, max_rows: int) -> Reference | None:
    name, files = _held_out(model)
    if not files:
        return None
    # The model answers them once, the first time that it is monitored.
    inputs = (model.version, read_manifest(model.folder)["fingerprint"], max_rows, *map(sha256, files))
    key = f"held out {hashlib.sha256(repr(inputs).encode()).hexdigest()}"
    if not (stored := state.read(key)):
        window = answered(name, files, model, max_rows)
        with state.changing(key) as stored:
            stored["observations"] = [asdict(one) for one in window.observations]
    observations = [Observation(**one) for one in stored["observations"]]
    return Reference(name, observations, samples=[samples.from_observations(observations)])


def answered(name: str, files: Sequence[Path], model: registry.ResolvedModel, max_rows: int) -> Window:
    records = [record for file in files for record in read_dataset(file)]
    return dataset_window(name, records, load(model.folder), model.version, max_rows)


def _held_out(model: registry.ResolvedModel) -> tuple[str, list[Path]]:
    """A registered version keeps its own. The packaged model has none, but never saw the benchmarks' dev."""
    if model.version.isdecimal():
        stored = registry.download(registry.get(model.version), registry.GATE_SET)
        return f"the held-out questions of version {model.version}", [stored]
    prepared = project.root() / project.PREPARED / "dev.jsonl"
    if model.version != registry.PACKAGED_NAME and prepared.is_file():
        return "the project's dev questions", [prepared]
    folder = data_folder()
    files = [folder / file for file in FILES if file.endswith("dev.json")] if folder else []
    return "the benchmarks' dev questions", files
