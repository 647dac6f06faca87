"""A workbook's archive: its sheets, shared strings and styles.

openpyxl's streaming reader gives neither hidden rows nor merged cells, and reads a sheet twice for formulas.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from finreason.errors import InputError
from finreason.readers import limits
from finreason.readers.xlsx import formats

_VALUE = re.compile(rb"<(?:\w+:)?(?:v|is)>")
_CELL = re.compile(rb"<(?:\w+:)?(?:c|si|row|xf)[ >/]")
_TEXT = re.compile(rb"<(?:\w+:)?t(?: [^<>]*)?>([^<]*)")
TRUE = ("1", "true")


class Style(NamedTuple):
    form: formats.Format
    indent: int


class Worksheet(NamedTuple):
    name: str
    visible: bool
    xml: bytes


def elements(xml: bytes, *names: str) -> Iterator[Any]:
    """Each is emptied once it has been looked at."""
    for _, element in etree.iterparse(io.BytesIO(xml), tag=[f"{{*}}{name}" for name in names]) if xml else ():
        yield element
        element.clear()


def string(element: Any) -> str:
    """Plain or in runs of rich text, without phonetic guides."""
    if len(element) == 1 and not len(element[0]):
        text = element[0].text or ""
    else:
        text = "".join(t.text or "" for t in element.iter("{*}t") if not t.getparent().tag.endswith("rPh"))
    return re.sub("_x00[01][0-9A-F]_", " ", text) if "_x" in text else text


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._items = {item.filename: item for item in self._archive.infolist()}
        self._elements = self._cells = 0
        limits.check(len(self._items), limits.ARCHIVE_PARTS, "parts in the archive")
        size = sum(item.file_size for item in self._items.values())
        limits.check(size, limits.UNPACKED_BYTES, "bytes when unpacked")
        if "xl/workbook.xml" not in self._items:
            raise InputError(
                "this archive is not an XLSX workbook; save the report as XLSX, CSV, HTML or PDF"
            )
        book = self._part("workbook.xml")
        links = {
            link.get("Id"): (link.get("Type").rpartition("/")[2], link.get("Target"))
            for link in elements(self._part("_rels/workbook.xml.rels"), "Relationship")
        }
        self.sheets = []
        for sheet in elements(book, "sheet"):
            kind, path = links.pop("".join(value for key, value in sheet.items() if key.endswith("}id")))
            visible = sheet.get("state", "visible") == "visible"
            if kind == "worksheet":
                self.sheets.append(
                    Worksheet(sheet.get("name", ""), visible, self._part(path) if visible else b"")
                )
        rows = (row for sheet in self.sheets for row in sheet.xml.split(b"row>"))
        limits.check_shape((len(_VALUE.findall(row)) for row in rows), "a row")
        parts = {
            kind: self._part(path) for kind, path in links.values() if kind in ("sharedStrings", "styles")
        }
        self.strings = [string(item) for item in elements(parts.get("sharedStrings", b""), "si")]
        self.styles = _styles(parts.get("styles", b""))
        self.stale = b'fullCalcOnLoad="1"' in book
        self.epoch = MAC_EPOCH if re.search(rb'date1904="(1|true)"', book) else WINDOWS_EPOCH

    def _part(self, path: str) -> bytes:
        item = self._items.pop(posixpath.normpath(posixpath.join("/xl", path)).lstrip("/"))
        if item.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile(f"{item.filename} is not compressed as a workbook's parts are")
        with self._archive.open(item) as part:
            xml = part.read(item.file_size)  # with no size, zipfile unpacks past the stated one
        if b"<!DOCTYPE" in xml or b"\0" in xml[:4]:
            raise ValueError(f"{item.filename} is not a workbook's XML")
        self._elements += xml.count(b"<") - xml.count(b"</")
        limits.check(self._elements, 6 * limits.CELLS, "cells, rows and their parts")
        self._cells += len(_CELL.findall(xml))
        limits.check(self._cells, 2 * limits.CELLS, "cells and rows")
        if len(xml) > limits.TEXT_CHARACTERS:
            text = b"".join(_TEXT.findall(xml)).decode(errors="replace")
            limits.check(len(text), limits.TEXT_CHARACTERS, "characters")
        return xml


def _styles(xml: bytes) -> dict[str | None, Style]:
    """By a cell's `s` attribute."""
    codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
    styles: dict[str | None, Style] = {}
    for group in elements(xml, "numFmts", "cellXfs"):
        codes.update((item.get("numFmtId"), item.get("formatCode", "")) for item in group.iter("{*}numFmt"))
        for at, item in enumerate(group.iter("{*}xf")):
            indent = sum(int(float(alignment.get("indent", 0))) for alignment in item.iter("{*}alignment"))
            styles[str(at)] = Style(formats.parse(codes.get(item.get("numFmtId"), "")[:255]), indent)
    styles[None] = styles.setdefault("0", Style(formats.Format(), 0))
    return styles
