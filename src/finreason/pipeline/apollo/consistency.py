"""Tune the generator on whether its programs give the right answer."""

from typing import Any

from finreason.ops.project import MODELS, settings_of
from finreason.pipeline.apollo.training import job
from finreason.training.objectives.consistency import ConsistencySettings, train_consistency


def run(params: dict[str, Any]) -> None:
    settings = settings_of(ConsistencySettings, "consistency", params)
    retriever, generator = MODELS / "retriever", MODELS / "generator"
    with job("consistency", params, settings, uses=["retriever", "generator"]) as j:
        train_consistency(
            j.train, j.holdout, retriever, generator, settings, j.out, j.checkpoints, j.listener
        )
