"""Join the retriever and the tuned generator, add a reranker, calibrate, and note what went in."""

import gc
from dataclasses import replace
from pathlib import Path
from typing import Any

from finreason.files import read_json
from finreason.ops import project
from finreason.ops.project import settings_of
from finreason.ops.registry import lineage
from finreason.pipeline.apollo.training import prepared, with_start
from finreason.training.assemble import BundleSettings, assemble_bundle


def run(params: dict[str, Any]) -> None:
    settings = settings_of(BundleSettings, "bundle", params)
    settings = replace(settings, reranker=with_start(settings.reranker))
    gc.set_threshold(100_000)  # the reranker's examples are millions of small objects, with no cycles
    here = Path()
    origin = {
        "profile": params["profile"],
        "sample": lineage.is_sample(here),
        "commit": project.commit(here),
        "sha256": {
            **lineage.data_hashes(here, ("train", "holdout")),
            **read_json(project.RAW_MANIFEST)["files"],
        },
    }
    train, holdout = prepared("train", "holdout")
    retriever, generator = project.MODELS / "retriever", project.MODELS / "consistency"
    assemble_bundle(train, holdout, retriever, generator, settings, origin, project.BUNDLE, project.LINES)
