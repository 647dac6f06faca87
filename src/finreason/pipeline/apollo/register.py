"""Register the bundle."""

from pathlib import Path
from typing import Any

from finreason.evaluation import load_results
from finreason.evaluation.folds import Folds
from finreason.files import sha256
from finreason.ops import project, registry, stages
from finreason.ops.registry import lineage, tracking
from finreason.ops.registry.registration import Evidence, register
from finreason.pipeline.announce import announce, keep_project
from finreason.pipeline.apollo.training import prepared
from finreason.pipeline.data.plan import resolved


def run(params: dict[str, Any]) -> None:
    train, holdout, dev = prepared("train", "holdout", "dev")
    tags = {"snapshot": keep_project("register"), "recipe": lineage.recipe(Path.cwd())}
    results, folds = load_results(project.RESULTS), Folds.load(project.FOLDS)
    evidence = Evidence(train + holdout, dev, results, folds, project.FILINGS)
    settings = {"profile": params["profile"], **resolved(params, "data", "apollo")}
    version = register(project.BUNDLE, evidence, settings, tags)
    for stage in stages.TRAINING:
        if trained := tracking.find_run(f"made_{stage}", sha256(project.MODELS / stage)):
            registry.set_tag(version, f"run.{stage}", trained.info.run_id)
            if "mlflow.parentRunId" not in trained.data.tags:
                tracking.Run(trained.info.run_id).tag("mlflow.parentRunId", version.run_id)
    announce(version, project.REGISTRATION)
