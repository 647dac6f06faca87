"""A prompted language model as a challenger: optimised, scored and registered on the project's data."""

import tempfile
from dataclasses import asdict
from pathlib import Path

from finreason import answering
from finreason.datasets.records import Record, load_records, page_share
from finreason.errors import InputError
from finreason.evaluation import evaluate
from finreason.models.llm import Endpoint
from finreason.ops import project, registry
from finreason.ops.registry import lineage
from finreason.ops.registry.registration import Evidence, register
from finreason.training.prompting import PromptSettings, optimise_prompt


def _share(dev: list[Record], questions: int | None) -> list[Record]:
    """Records in an order fixed by hash, until there are enough questions."""
    chosen: list[Record] = []
    count = 0
    for record in sorted(dev, key=lambda record: page_share(record.id, "challenger")):
        if questions is not None and count >= questions:
            break
        chosen.append(record)
        count += len(record.turns)
    return chosen


def register_challenger(
    endpoint: Endpoint, settings: PromptSettings, questions: int | None
) -> registry.Version:
    """It retrieves with the champion's retriever. `questions` limits its gate set."""
    here = project.root()
    paths = [here / project.PREPARED / f"{split}.jsonl" for split in ("train", "holdout", "dev")]
    if not all(map(Path.exists, paths)):
        raise InputError(f"{here / project.PREPARED}: there is no prepared data; run `dvc repro curriculum`")
    train, holdout, dev = map(load_records, paths)
    origin = {
        "profile": "prompted",
        "sample": lineage.is_sample(here),
        "commit": project.commit(here),
        "sha256": lineage.data_hashes(here, ("train", "holdout")),
    }
    with tempfile.TemporaryDirectory() as scratch:
        bundle, retriever = Path(scratch, "bundle"), registry.resolve_model().folder / "retriever"
        optimise_prompt(train, holdout, retriever, endpoint, settings, origin, bundle)
        held_out = _share(dev, questions)
        evidence = Evidence(train + holdout, held_out, evaluate(answering.load(bundle), held_out))
        return register(bundle, evidence, {**asdict(endpoint), **asdict(settings)})
