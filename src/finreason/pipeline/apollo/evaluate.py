"""Score the bundle on the dev splits, the dev companies' filings and the gate's share of users' sources.

Test splits stay unseen. With `bundle.folds`, also cross-validate on those sources' training pages.
"""

from dataclasses import replace
from typing import Any

from finreason.answering import load
from finreason.datasets.records import load_records
from finreason.evaluation import coverage_curve, evaluate, save_results, summarise
from finreason.evaluation.filings.scoring import evaluate_filings, gate_filings
from finreason.evaluation.folds import Folds
from finreason.evaluation.results import CONFIDENT
from finreason.files import write_json
from finreason.ops import project
from finreason.ops.project import settings_of
from finreason.pipeline.apollo.training import prepared, with_start
from finreason.training.assemble import BundleSettings
from finreason.training.folds import Recipe, cross_validate
from finreason.training.objectives.consistency import ConsistencySettings
from finreason.training.objectives.generator import GeneratorSettings
from finreason.training.objectives.retriever import RetrieverSettings

_OUTCOMES = ("right", "declined", "wrong", "confidently_wrong")
_HEADLINES = (
    *("execution_accuracy", "program_accuracy", "conversation_accuracy", "recall_at_3", "recall_at_5"),
    *(*_OUTCOMES, "right_when_confident"),
)


def _folds(params: dict[str, Any]) -> Folds:
    bundle = settings_of(BundleSettings, "bundle", params)
    if not bundle.folds:
        return Folds()
    recipe = Recipe(
        with_start(settings_of(RetrieverSettings, "retriever", params)),
        with_start(settings_of(GeneratorSettings, "generator", params)),
        settings_of(ConsistencySettings, "consistency", params),
        replace(bundle, reranker=with_start(bundle.reranker)),
    )
    train, holdout = prepared("train", "holdout")
    return cross_validate(train, holdout, recipe)


def run(params: dict[str, Any]) -> None:
    answerer = load(project.BUNDLE)
    on_pages = evaluate(answerer, load_records(project.PREPARED / "dev.jsonl"))
    results = on_pages + evaluate_filings(project.BUNDLE, gate_filings(project.FILINGS / "dev"))
    summary = summarise(results)
    mark = "sample_" if answerer.manifest["lineage"]["sample"] else ""
    save_results(project.RESULTS, results)
    write_json(project.EVALUATION / "summary.json", {mark + source: part for source, part in summary.items()})
    write_json(project.EVALUATION / "coverage.json", coverage_curve(on_pages))
    write_json(
        project.EVALUATION / "slices.json",
        [
            {"slice": f"{mark}{source} {by} {name}", "accuracy": part["value"]}
            for source, figures in summary.items()
            for by, parts in figures["slices"].items()
            for name, part in parts.items()
        ],
    )
    write_json(
        project.EVALUATION / "metrics.json",
        {
            mark + source: {name: round(figures[name]["value"], 4) for name in _HEADLINES if name in figures}
            for source, figures in summary.items()
        },
    )
    for source, figures in summary.items():
        value, low, high = (figures["execution_accuracy"][key] for key in ("value", "low", "high"))
        print(f"{mark}{source}: {value:.1%} right ({low:.1%} to {high:.1%}) of {figures['questions']}")
        if "wrong" in figures:
            shares = (f"{figures[key]['value']:.1%} {key.replace('_', ' ')}" for key in _OUTCOMES[1:])
            print(f"  {', '.join(shares)} (at {CONFIDENT:.0%} or more)")
    _folds(params).save(project.FOLDS)
