"""Train what answers on whole files: the line retriever, and the generator that reads working tables."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from finreason.config import cores
from finreason.datasets.filings.store import load_filings, load_line_labels
from finreason.files import copy_folder, replacing, write_text
from finreason.ops import project
from finreason.pipeline.apollo.training import with_start
from finreason.training.lines.generator import WorkingGeneratorSettings, train_working_generator
from finreason.training.lines.retriever import LineRetrieverSettings, train_line_retriever


@dataclass(frozen=True)
class LinesSettings:
    retriever: LineRetrieverSettings = field(default_factory=LineRetrieverSettings)
    generator: WorkingGeneratorSettings = field(default_factory=WorkingGeneratorSettings)
    seed: int = 0
    start: str | None = None  # a bundle whose two models to keep, if it has them


def run(params: dict[str, Any]) -> None:
    settings = with_start(project.settings_of(LinesSettings, "lines", params))
    if settings.start and Path(settings.start, "lines").is_dir():
        return copy_folder(Path(settings.start, "lines"), project.LINES)
    filings = list(load_filings(project.FILINGS / "train"))
    with replacing(project.LINES) as out:
        if not filings:
            print(
                "There are no tagged filings to train on, so this model will answer from one table at a time."
            )
            return write_text(out / "none", "")
        with ProcessPoolExecutor(max(cores() - 1, 1), get_context("spawn")) as pool:
            members = [
                pool.submit(
                    train_working_generator, settings.generator, out / "generator", member, settings.seed
                )
                for member in range(settings.generator.members)
            ]
            statements = load_line_labels(project.LINE_LABELS)
            train_line_retriever(filings, statements, settings.retriever, settings.seed).save(
                out / "retriever"
            )
            for member in members:
                member.result()
