"""Read filings and line labels, as they are kept between stages."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from finreason.documents.report import Report, report_from_dict, report_to_dict
from finreason.errors import InputError
from finreason.files import parse_json, read_bytes, replacing, write_text

FORMAT_VERSION = 1  # of a stored filing, which a registered version keeps


class Statement(NamedTuple):
    """A company's statement without its figures."""

    cik: str
    kind: str  # "IS", "BS" or "CF"
    # Label and concept in printed order. A concept is named as in a `Tag`; a heading has none.
    lines: list[tuple[str, str]]


def unzipped(path: Path) -> bytes:
    try:
        return gzip.decompress(read_bytes(path))
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path}: not a whole gzip file: {error}") from error


def zipped(content: bytes) -> bytes:
    """The same content always gives the same bytes."""
    return gzip.compress(content, compresslevel=6, mtime=0)


def save_filing(path: Path, report: Report) -> None:
    fields = {"format_version": FORMAT_VERSION, **report_to_dict(report)}
    with replacing(path) as draft:
        draft.write_bytes(zipped(json.dumps(fields).encode()))


def filing_paths(folder: Path) -> list[Path]:
    """A folder that is not there holds none."""
    return sorted(folder.glob("*.json.gz"))


def load_filing(path: Path) -> Report:
    fields = parse_json(unzipped(path), path)
    try:
        if (version := fields.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise InputError(f"{path}: format version {version} needs a newer finreason")
        return report_from_dict(fields)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a filing as finreason stores it ({error!r})") from error


def load_filings(folder: Path) -> Iterator[Report]:
    return map(load_filing, filing_paths(folder))


def save_line_labels(path: Path, statements: Iterable[Statement]) -> None:
    write_text(path, "".join(json.dumps(statement._asdict()) + "\n" for statement in statements))


def load_line_labels(path: Path) -> list[Statement]:
    statements = []
    for number, line in enumerate(read_bytes(path).splitlines(), 1):
        fields = parse_json(line, path, number)
        try:
            lines = [(label, concept) for label, concept in fields["lines"]]
            statements.append(Statement(fields["cik"], fields["kind"], lines))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: line {number}: not a statement's labels ({error!r})") from error
    return statements
