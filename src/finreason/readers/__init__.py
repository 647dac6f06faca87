"""Users' files as `Report`s. A format's reader gives blocks, and `excerpts` makes the same of them all.

A format's library is imported only when a file needs it.
"""

import contextlib
import gc
import gzip
import hashlib
import io
import logging
import re
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePath

from finreason.documents.numerals import decimal_mark, is_year
from finreason.documents.report import Excerpt, Report
from finreason.documents.tags import Cover
from finreason.errors import InputError
from finreason.readers import limits
from finreason.readers.blocks import Block, Grid, Paragraph
from finreason.readers.delimited import find_separator, read_delimited
from finreason.readers.excerpts import make_excerpts
from finreason.readers.text import read_text

_FORMATS = "CSV, TSV, XLSX, HTML, PDF, Markdown or text"
_NOT_DELIMITED = re.compile(r"\S {2,}[\d$(]|\w\w\w\.\r?$", re.M)  # figures lined up by spaces; sentences
_HTML = re.compile(
    r"<(!doctype html|html|body)\b|<table\b[^>]*>\s*<(tr|thead|tbody|colgroup)\b|</caption>\s*<(t[rhb]|col)",
    re.I,
)
_SUBMISSION = re.compile(r"<DOCUMENT>\s*<TYPE>[^<]*(<(?!TEXT)[^<]*){0,6}<TEXT>", re.I)
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # `_decode` gives its own message


def read_report(path: Path | str) -> Report:
    path = Path(path)
    try:
        with path.open("rb") as stream:
            content = stream.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    return _read(path.name, content, str(path))


def read_report_bytes(name: str, content: bytes) -> Report:
    """The content decides the format where it can, and otherwise the name's extension."""
    return _read(name, content, name)


def _read(name: str, content: bytes, where: str) -> Report:
    name = name.encode(errors="replace").decode()
    notes: list[str] = []
    collecting = gc.isenabled()
    gc.disable()  # searching a sheet's million new objects for cycles takes a third of the time
    try:
        limits.check(len(content), limits.FILE_BYTES, "bytes")
        plain = _unzipped(content) if content.startswith(b"\x1f\x8b") else content
        if not plain.strip():
            raise InputError("the file is empty")
        excerpts, cover = _excerpts(name, plain, notes)
        if not any(excerpt.page.table or _has_figure(excerpt.page.sentences) for excerpt in excerpts):
            raise InputError(" ".join(["holds no figures to ask about" + "." * bool(notes), *notes]))
    except InputError as error:
        raise InputError(f"{where}: {str(error).removeprefix(f'{name}: ')}") from error
    finally:
        if collecting:
            gc.enable()
    return Report(name, hashlib.sha256(content).hexdigest(), excerpts, tuple(notes), cover)


def _unzipped(content: bytes) -> bytes:
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("the gzip file is damaged or cut short") from error
    limits.check(len(plain), limits.FILE_BYTES, "bytes when unpacked")
    return plain


def _has_figure(sentences: tuple[str, ...]) -> bool:
    return any(not is_year(number) for text in sentences for number in re.findall(r"\d+", text))


def _check_size(cells: Sequence[str], prose: Sequence[str]) -> None:
    limits.check(len(cells), limits.CELLS, "cells")
    limits.check(sum(map(len, cells)) + sum(map(len, prose)), limits.TEXT_CHARACTERS, "characters")


def _excerpts(name: str, content: bytes, notes: list[str]) -> tuple[tuple[Excerpt, ...], Cover]:
    suffix, separator = PurePath(name.lower().removesuffix(".gz")).suffix, ""
    if b"%PDF-" in content[:1024]:
        from finreason.readers.pdf import read_pdf

        blocks, gaps = read_pdf(content)
    elif content.startswith(b"PK\x03\x04"):
        from finreason.readers.xlsx import read_xlsx

        blocks, gaps = read_xlsx(content)
    elif content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("an old or password-protected Office file; save it as XLSX without a password")
    elif suffix in (".pdf", ".xlsx", ".xlsm"):
        raise InputError(f"not a real {suffix[1:].upper()} file: it is damaged, or has the wrong extension")
    elif suffix == ".json":
        from finreason.readers.record import read_record

        excerpt = read_record(name, content)
        table, sentences = excerpt.page.table, excerpt.page.sentences
        limits.check(max(map(len, table), default=0), limits.COLUMNS, "columns in the table")
        limits.check(sum(map(len, table)), limits.SPREAD, "cells, counting empty ones")
        _check_size([cell for row in table for cell in row if cell], sentences)
        return (excerpt,), Cover()
    else:
        (blocks, gaps), separator = _text_blocks(suffix, _decode(content))
    notes += gaps
    cells = [cell for block in blocks if isinstance(block, Grid) for row in block.rows for cell in row]
    _check_size([cell.text for cell in cells], [b.text for b in blocks if isinstance(b, Paragraph)])
    mark, assumed = decimal_mark([cell.text for cell in cells if not cell.typed], separator == ";")
    if assumed:
        notes.append(
            f"No figure shows which mark is the decimal one; {assumed.digits} was read as "
            f"{assumed.value(mark)}."
        )
    excerpts, assumptions = make_excerpts(name, blocks, mark)
    notes += assumptions
    return excerpts, next((b for b in blocks if isinstance(b, Cover)), Cover())


def _decode(content: bytes) -> str:
    text = None
    with contextlib.suppress(UnicodeDecodeError):  # spares most files a tenth of a second of imports
        text = content.decode("utf-8-sig")
    if text is None:
        from bs4.dammit import UnicodeDammit

        text = UnicodeDammit(content, user_encodings=["windows-1252"]).unicode_markup
    if not text or len(re.findall("[\x00-\x08\ufffd]", text[:2000])) > len(text[:2000]) / 40 + 1:
        raise InputError(f"not a report that can be read; use {_FORMATS}, in UTF-8, UTF-16 or Windows-1252")
    return text


def _text_blocks(suffix: str, text: str) -> tuple[tuple[list[Block], list[str]], str]:
    """The blocks with notes on what was left out, and the separator if the text is delimited."""
    if _SUBMISSION.search(text[:100_000]):
        from finreason.readers.edgar import read_submission

        return read_submission(text), ""
    markdown = suffix in (".md", ".markdown")
    tabular = suffix in (".csv", ".tsv", ".tab")
    if suffix in (".html", ".htm", ".xhtml") or (
        not markdown and _HTML.search(text[: 200 if tabular else 20_000])
    ):
        from finreason.readers.html import read_html

        return read_html(text), ""
    limits.check_text(text)
    if markdown:
        from finreason.readers.markdown import read_markdown

        return read_markdown(text), ""
    separator, share = find_separator(text)
    if (tabular and share) or (separator != "|" and share >= 0.6 and not _NOT_DELIMITED.search(text)):
        return (read_delimited(text, separator), []), separator
    return (read_text(text), []), ""
