"""The benchmarks and the filings: from the folder in FINREASON_DATA, or downloaded with a hash check."""

import hashlib
import os
import sys
import time
import urllib.error
import urllib.request
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path

from tqdm import tqdm

from finreason.config import home
from finreason.datasets.filings.pins import FILINGS, LINE_LABELS, Pin, pins
from finreason.datasets.filings.store import zipped
from finreason.errors import InputError
from finreason.files import read_bytes, replacing, sha256

FILES = (
    "finqa/train.json",
    "finqa/dev.json",
    "finqa/test.json",
    "convfinqa/train.json",
    "convfinqa/dev.json",
)

_HOST = "https://raw.githubusercontent.com"
_FINQA = "czyssrs/FinQA/0f16e2867befa6840783e58be38c9efb9229d742/dataset"
_CONVFINQA = "czyssrs/ConvFinQA/cf3eed2d5984960bf06bb8145bcea5e80b0222a6"
_TATQA = "NExTplusplus/TAT-QA/870accc41953dcde885aabeb963d94aabdc0fbc3/dataset_raw/tatqa_dataset"


@dataclass(frozen=True)
class Download:
    path: str  # under the host
    blob_id: str  # git's: the SHA-1 of "blob <size>\0" and the content
    gives: dict[str, str | None]  # one of FILES, and its name in the archive if the download is one


DOWNLOADS = (
    Download(f"{_FINQA}/train.json", "a6c2c5a60f9abe3fba5a793cc4d9e1dee2e09209", {"finqa/train.json": None}),
    Download(f"{_FINQA}/dev.json", "970f239f591c782b17df420c0d343b780737f3da", {"finqa/dev.json": None}),
    Download(f"{_FINQA}/test.json", "59958c7c3bb3b21f4dff6bc912a0fe0ae710aee0", {"finqa/test.json": None}),
    Download(
        f"{_CONVFINQA}/data.zip",
        "bde03381e2d9ef0043796f2722f7a87633887358",
        {"convfinqa/train.json": "data/train.json", "convfinqa/dev.json": "data/dev.json"},
    ),
)
TATQA = {
    "tatqa/train.json": (f"{_TATQA}_train.json", "ec6a61be61ea7bb92c3278877e46e8488cc5203c"),
    "tatqa/dev.json": (f"{_TATQA}_dev.json", "48075c812af3fe6698b1d5cb50d9dbf358d52784"),
}


class NotOnHost(InputError):
    """The host answers, and says that it has no such file."""


def data_folder() -> Path | None:
    """The folder that FINREASON_DATA names. A wrong one is an error, never a reason to use other data."""
    if not (name := os.environ.get("FINREASON_DATA")):
        return None
    folder = Path(name).expanduser()
    if missing := [file for file in FILES if not (folder / file).is_file()]:
        raise InputError(f"FINREASON_DATA is {folder}, which lacks {', '.join(missing)}")
    return folder


def data_choice() -> str:
    """Changes when, and only when, this module would fetch other files."""
    if folder := data_folder():
        parts = [sha256(folder / file) for file in FILES]
        parts += [f"{file} {sha256(folder / file)}" for file in filing_files(folder) + _tatqa_in(folder)]
    else:
        parts = [item.blob_id for item in DOWNLOADS] + [pin.blob_id for pin in pins()]
        parts += [blob for _, blob in TATQA.values()]
    return ("folder " if folder else "download ") + hashlib.sha256(" ".join(parts).encode()).hexdigest()


def real_data_available() -> bool:
    if data_folder():
        return True
    wanted = [item for item in DOWNLOADS if not _cached(item).is_file()]
    try:
        if wanted:
            urllib.request.urlopen(_address(wanted[0]), timeout=5).close()
    except (OSError, HTTPException):
        return False
    return True


def fetch_benchmarks(out: Path, attempts: int = 4, downloads: Sequence[Download] = DOWNLOADS) -> str:
    """Put the files under `out`, and say where they came from: "folder" or "download"."""
    if folder := data_folder():
        for file in FILES:
            _write(out / file, read_bytes(folder / file))
        return "folder"
    for item in downloads:
        stored = download(item, attempts)
        for file, member in item.gives.items():
            if member is None:
                _write(out / file, read_bytes(stored))
            else:
                with zipfile.ZipFile(stored) as archive:
                    _write(out / file, archive.read(member))
    return "download"


def _tatqa_in(folder: Path) -> list[str]:
    return list(TATQA) if all((folder / file).is_file() for file in TATQA) else []


def fetch_tatqa(out: Path, attempts: int = 4) -> list[str]:
    """Put TAT-QA under `out`, and name its files: none, if the user's folder or mirror lacks it."""
    if folder := data_folder():
        found = {file: folder / file for file in _tatqa_in(folder)}
    else:
        try:
            found = {file: download(Download(*pin, {file: None}), attempts) for file, pin in TATQA.items()}
        except NotOnHost:
            if _mirror():
                return []
            raise
    for file, path in found.items():
        _write(out / file, read_bytes(path))
    return list(found)


def filing_files(folder: Path) -> list[str]:
    """The filings and line labels that a folder holds. It may have none."""
    paths = [*folder.glob(f"{FILINGS}/[!.]*.htm.gz"), *folder.glob(f"{LINE_LABELS}/[!.]*.parquet")]
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def fetch_filings(out: Path, attempts: int = 4, wanted: Sequence[Pin] | None = None) -> None:
    """Put the filings and line labels under `out`. A folder or a mirror may hold the benchmarks alone."""
    if folder := data_folder():
        for file in filing_files(folder):
            _write(out / file, read_bytes(folder / file))
        return
    for number, pin in enumerate(pins() if wanted is None else wanted):
        try:
            content = read_bytes(download(Download(pin.path, pin.blob_id, {pin.file: None}), attempts))
        except NotOnHost:
            if number == 0 and _mirror():
                return
            raise
        _write(out / pin.file, zipped(content) if pin.file.endswith(".gz") else content)


def download(item: Download, attempts: int, pause: float = 1.0) -> Path:
    """The checked file in the download cache. Failures are retried, with a pause that doubles."""
    stored = _cached(item)
    if stored.is_file() and blob_id(read_bytes(stored)) == item.blob_id:
        return stored
    address, failure = _address(item), InputError
    for attempt in range(1, attempts + 1):
        try:
            content = _get(address)
            if (found := blob_id(content)) == item.blob_id:
                _write(stored, content)
                return stored
            problem = f"the content has the hash {found}, not {item.blob_id}"
        except (OSError, HTTPException) as error:
            problem = str(error)
            if (
                isinstance(error, urllib.error.HTTPError)
                and error.code < 500
                and error.code not in (408, 429)
            ):
                failure = NotOnHost if error.code == 404 else failure
                break
        if attempt < attempts:
            print(f"{address}: {problem}; trying again", file=sys.stderr)
            time.sleep(pause * 2 ** (attempt - 1))
    raise failure(
        f"{address}: cannot be downloaded: {problem}. Set FINREASON_DATA to a folder that holds the data, "
        "or FINREASON_DATA_MIRROR to another host"
    )


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def _mirror() -> str:
    return os.environ.get("FINREASON_DATA_MIRROR", "")


def _address(item: Download) -> str:
    host = _mirror() or _HOST
    if not host.startswith(("http://", "https://")):
        raise InputError(f"FINREASON_DATA_MIRROR is {host!r}; expected an http:// or https:// address")
    return f"{host.rstrip('/')}/{item.path}"


def _cached(item: Download) -> Path:
    return home() / "downloads" / item.blob_id


def _get(address: str) -> bytes:
    chunks = []
    with urllib.request.urlopen(address, timeout=30) as response:
        name = address.rpartition("/")[2]
        with tqdm(total=response.length, desc=name, unit="B", unit_scale=True, leave=False) as progress:
            while chunk := response.read(1 << 16):
                chunks.append(chunk)
                progress.update(len(chunk))
    return b"".join(chunks)


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
