"""Cross-validation on users' labels.

A few hundred labels leave the gate too few questions to show a real gain. So the whole training is repeated
without each fold of their training pages in turn, and every such model answers the pages that it never saw.
"""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from finreason.answering import load
from finreason.datasets.records import Record, page_share
from finreason.evaluation import evaluate
from finreason.evaluation.folds import Folds
from finreason.models.bundle import read_manifest
from finreason.training.assemble import BundleSettings, assemble_bundle
from finreason.training.objectives.consistency import ConsistencySettings, train_consistency
from finreason.training.objectives.generator import GeneratorSettings, train_generator
from finreason.training.objectives.retriever import RetrieverSettings, train_retriever


@dataclass(frozen=True)
class Recipe:
    retriever: RetrieverSettings
    generator: GeneratorSettings
    consistency: ConsistencySettings
    bundle: BundleSettings

    def starts(self) -> list[str]:
        folders = filter(None, (self.retriever.start, self.generator.start, self.bundle.reranker.start))
        return sorted({read_manifest(Path(folder))["fingerprint"] for folder in folders})

    def train(self, train: Sequence[Record], holdout: Sequence[Record], folder: Path) -> Path:
        """All of the training stages, in `folder`. Returns the bundle."""
        retriever, generator, tuned, bundle, checkpoints = (
            folder / name for name in ("retriever", "generator", "consistency", "bundle", "checkpoints")
        )
        train_retriever(train, holdout, self.retriever, retriever, checkpoints)
        train_generator(train, holdout, retriever, self.generator, generator, checkpoints)
        train_consistency(train, holdout, retriever, generator, self.consistency, tuned, checkpoints)
        assemble_bundle(train, holdout, retriever, tuned, self.bundle, {}, bundle)
        return bundle


def folds_of(records: Sequence[Record], count: int) -> Iterator[list[Record]]:
    """The users' records, by the hash of their page. A fold with none is skipped."""
    own = [record for record in records if record.own]
    for number in range(count):
        if fold := [r for r in own if int(page_share(r.page.id, "fold") * count) == number]:
            yield fold


def without(records: Sequence[Record], fold: Sequence[Record]) -> list[Record]:
    """Those that share no page with the fold, by name or by content."""
    pages = {key for record in fold for key in (record.page.id, record.page.digest)}
    return [record for record in records if pages.isdisjoint((record.page.id, record.page.digest))]


def cross_validate(train: Sequence[Record], holdout: Sequence[Record], recipe: Recipe) -> Folds:
    done = Folds(starts=recipe.starts())
    folds = list(folds_of([*train, *holdout], recipe.bundle.folds))
    for number, fold in enumerate(folds, 1):
        print(f"Fold {number} of {len(folds)}: training again without {len(fold)} of your records.")
        with tempfile.TemporaryDirectory(prefix="finreason-") as scratch:
            bundle = recipe.train(without(train, fold), without(holdout, fold), Path(scratch))
            done.results.extend(evaluate(load(bundle), fold))
        done.records.extend(fold)
    return done
