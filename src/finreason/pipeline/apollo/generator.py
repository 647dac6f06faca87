"""Train the generator, which writes a program from the retrieved facts."""

from typing import Any

from finreason.ops.project import MODELS, settings_of
from finreason.pipeline.apollo.training import job, with_start
from finreason.training.objectives.generator import GeneratorSettings, train_generator


def run(params: dict[str, Any]) -> None:
    settings = with_start(settings_of(GeneratorSettings, "generator", params))
    with job("generator", params, settings, uses=["retriever"]) as j:
        train_generator(j.train, j.holdout, MODELS / "retriever", settings, j.out, j.checkpoints, j.listener)
