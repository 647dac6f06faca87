"""Train the retriever, which ranks a page's rows and sentences for a question."""

from typing import Any

from finreason.stages.training import job, settings_of
from finreason.training.retriever import RetrieverSettings, train_retriever


def run(params: dict[str, Any]) -> None:
    settings = settings_of(RetrieverSettings, "retriever", params)
    with job("retriever", params, settings) as j:
        train_retriever(j.train, j.holdout, settings, j.out, j.checkpoints, j.listener)
