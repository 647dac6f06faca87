"""Register the bundle. It becomes the champion if there is none, or if that one knows only the sample."""

from pathlib import Path
from typing import Any

from finreason.data.records import load_records
from finreason.errors import CheckFailed
from finreason.evaluation import load_results
from finreason.files import sha256, write_json
from finreason.ops import lineage, project, promotion, registry, remote, snapshots, tracking
from finreason.ops.registration import Evidence, register


def run(params: dict[str, Any]) -> None:
    here = Path.cwd()
    with remote.dvc_project(here) as repo:
        repo.push(list(project.DATA_STAGES))
    train, holdout, dev = (
        load_records(project.PREPARED / f"{name}.jsonl") for name in ("train", "holdout", "dev")
    )
    tags = {"snapshot": snapshots.save(here, project.commit(here)), "recipe": lineage.recipe(here)}
    version = register(
        project.BUNDLE, Evidence(train + holdout, dev, load_results(project.RESULTS)), params, tags
    )
    for stage in project.TRAINING_STAGES:
        if trained := tracking.find_run(f"made_{stage}", sha256(project.MODELS / stage)):
            registry.set_tag(version, f"run.{stage}", trained.info.run_id)
            if "mlflow.parentRunId" not in trained.data.tags:
                tracking.Run(trained.info.run_id).tag("mlflow.parentRunId", version.run_id)

    verdict = promotion.promote_unopposed(version)
    write_json(
        project.REGISTRATION, {"format_version": 1, "version": version.number, "run_id": version.run_id}
    )
    champion = registry.find(registry.CHAMPION)
    print(
        f"Registered version {version.number}{', trained on the SAMPLE' if version.sample else ''}.", end=" "
    )
    if champion is not None and champion.number == version.number:
        print("It is the champion.")
    elif verdict is not None:
        raise CheckFailed(verdict.summary)
    elif champion is not None and version.sample and not champion.sample:
        print(f"Version {champion.number}, trained on real data, stays the champion.")
    else:
        print(f"To put it through the gate: finreason models promote {version.number}")
