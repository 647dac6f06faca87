"""The DVC remote: the only storage that workers share. A folder by default, or an S3 address."""

import os
import shutil
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import fsspec

from finreason.config import home
from finreason.errors import InputError
from finreason.files import replacing


def address() -> str:
    given = os.environ.get("FINREASON_REMOTE") or str(home() / "remote")
    return given.rstrip("/") if "://" in given else str(Path(given).expanduser().absolute())


@contextmanager
def opened(url: str) -> Iterator[tuple[Any, str]]:
    """The file system of a folder or an S3 prefix, and the path within it."""
    try:
        if "://" in url:
            yield fsspec.url_to_fs(url, use_listings_cache=False)
        else:
            yield fsspec.filesystem("file", auto_mkdir=True), Path(url).absolute().as_posix()
    except Exception as error:
        if isinstance(error, OSError | ValueError | ImportError) or type(error).__module__.startswith(
            "botocore"
        ):
            raise InputError(f"{url}: cannot be used: {error}") from error
        raise


# Beside DVC's own objects, `finreason/` holds what DVC has no place for: snapshots and live checkpoints.


def exists(name: str) -> bool:
    with opened(address()) as (fs, base):
        return bool(fs.exists(f"{base}/finreason/{name}"))


def put(file: Path, name: str) -> None:
    """Readers see the old file or the new one, never a part."""
    with file.open("rb") as source, opened(address()) as (fs, base):
        target = f"{base}/finreason/{name}"
        draft = target if "://" in address() else f"{target}.{uuid.uuid4().hex[:8]}.part"
        with fs.open(draft, "wb") as stream:
            shutil.copyfileobj(source, stream)
        if draft != target:
            os.replace(draft, target)


def get(name: str, file: Path) -> None:
    with replacing(file) as draft, opened(address()) as (fs, base):
        fs.get_file(f"{base}/finreason/{name}", str(draft))


def copy_folder(url: str, folder: Path) -> None:
    """Copy every finished, visible file under a folder or an S3 prefix."""
    with opened(url) as (fs, base):
        for path in fs.find(base):
            name = Path(path.removeprefix(base).lstrip("/"))
            hidden = any(part.startswith(".") for part in name.parts)
            if name.parts and not (hidden or path.endswith(("/", ".part"))):
                with replacing(folder / name) as draft:
                    fs.get_file(path, str(draft))


def get_folder(name: str, folder: Path) -> None:
    copy_folder(f"{address()}/finreason/{name}", folder)


def remove(name: str) -> None:
    with opened(address()) as (fs, base):
        if fs.exists(f"{base}/finreason/{name}"):
            fs.rm(f"{base}/finreason/{name}", recursive=True)


@contextmanager
def dvc_project(folder: Path) -> Iterator[Any]:
    """DVC's view of a project folder, with this remote as its default. DVC wants it as working directory."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    config = {"core": {"remote": "finreason"}, "remote": {"finreason": {"url": address()}}}
    try:
        with chdir(folder), Repo(config=config, _wait_for_lock=True) as repo:
            yield repo
    except DvcException as error:
        raise InputError(f"DVC remote {address()}: {error}") from error
    except sqlite3.OperationalError as error:
        raise InputError(f"{folder}: DVC cannot write its index, so the disk may be full: {error}") from error
