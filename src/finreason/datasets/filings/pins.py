"""The public filings and line labels, by address and hash, and the split that each company belongs to."""

import csv
from functools import cache
from pathlib import Path, PurePath
from typing import NamedTuple

from finreason.datasets.records import page_share

FILINGS, LINE_LABELS = "filings", "line-labels"  # folders, in FINREASON_DATA and in data/raw


class Pin(NamedTuple):
    file: str  # "filings/<CIK>_<form>_<period>.htm.gz" or "line-labels/<quarter>-<table>.parquet"
    split: str  # of a filing's company
    blob_id: str  # of the file as it is published: a filing is not zipped there
    path: str  # under the host


@cache
def pins() -> tuple[Pin, ...]:
    with Path(__file__).with_name("pins.tsv").open(encoding="utf-8") as stream:
        return tuple(Pin(**row) for row in csv.DictReader(stream, delimiter="\t"))


def cik_in(file: str) -> str:
    """The company of a fetched or stored filing, known without opening it."""
    return PurePath(file).name.partition("_")[0]


@cache
def pinned_splits() -> dict[str, str]:
    return {cik_in(pin.file): pin.split for pin in pins() if pin.file.startswith(FILINGS)}


def split_of(cik: str, gate_share: float) -> str:
    """A company without a pinned split trains or gates by its hash, and so stays there as data grows."""
    return pinned_splits().get(cik) or ("dev" if page_share(cik, "company") < gate_share else "train")
