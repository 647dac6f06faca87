"""Train the retriever, which ranks a page's rows and sentences for a question."""

from typing import Any

from finreason.ops.project import settings_of
from finreason.pipeline.apollo.training import job, with_start
from finreason.training.objectives.retriever import RetrieverSettings, train_retriever


def run(params: dict[str, Any]) -> None:
    settings = with_start(settings_of(RetrieverSettings, "retriever", params))
    with job("retriever", params, settings) as j:
        train_retriever(j.train, j.holdout, settings, j.out, j.checkpoints, j.listener)
