"""Answering a large data set on every core. Most of the work is Python's, so it takes processes."""

import gc
import multiprocessing
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import chain
from pathlib import Path

from finreason.answering import Answer, AnyAnswerer, load
from finreason.config import cores
from finreason.datasets.records import Record
from finreason.documents.page import Page
from finreason.models.bundle import has_pretrained_encoder, read_manifest

_RECORDS_IN_A_PART = 220


@cache
def _load_once(folder: Path) -> AnyAnswerer:
    from finreason.answering.answerer import Answerer

    return Answerer.load(folder, pages_only=True)


def _predict(folder: Path, records: list[Record]) -> list[list[Answer]]:
    return _load_once(folder).predict(records)


def predict_on_all_cores(folder: Path, records: Sequence[Record]) -> list[list[Answer]]:
    manifest = read_manifest(folder)
    compact = "beam" in manifest and not has_pretrained_encoder(manifest)
    workers = min(cores(), 8, len(records) // _RECORDS_IN_A_PART) if compact else 1
    if workers < 2:
        return load(folder).predict(records)
    by_page: dict[Page, list[int]] = {}
    for index, record in enumerate(records):
        by_page.setdefault(record.page, []).append(index)
    order = list(chain.from_iterable(by_page.values()))
    count = workers * (len(order) // (workers * _RECORDS_IN_A_PART))
    parts = [
        [records[i] for i in order[len(order) * n // count : len(order) * (n + 1) // count]]
        for n in range(count)
    ]
    forking = sys.platform == "linux" and threading.active_count() == 1  # safe, and saves loading again
    if forking:
        _load_once(folder)
    context = multiprocessing.get_context("fork" if forking else "spawn")
    with ProcessPoolExecutor(workers, context, gc.set_threshold, (1_000_000,)) as pool:
        answers = dict(
            zip(order, chain.from_iterable(pool.map(_predict, [folder] * count, parts)), strict=True)
        )
    return [answers[index] for index in range(len(records))]
