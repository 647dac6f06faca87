import io
import json
import random
import struct
import sys
import tracemalloc
import zipfile
import zlib

import pytest
from report_files import html_table, pdf, pdf_rows, read, workbook

from finreason.errors import InputError
from finreason.readers import limits, read_report

BOOK = workbook([["Item", 2023], ["Sales", 5]])


def with_sheet(*chunks):
    source, stream = zipfile.ZipFile(io.BytesIO(BOOK)), io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            with target.open(name, "w") as part:
                for chunk in chunks if name.endswith("sheet1.xml") else [source.read(name)]:
                    part.write(chunk)
    return stream.getvalue()


def sheet(rows):
    namespace = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    return b'<worksheet xmlns="%s"><sheetData>%s</sheetData></worksheet>' % (namespace, rows)


def entities():
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    return f'<!DOCTYPE a [<!ENTITY e0 "1">{nested}]>'.encode() + sheet(b"<row><c><v>&e9;</v></c></row>")


def other_archive():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
    return stream.getvalue()


REFUSED = {
    "zip bomb": ("a.xlsx", lambda: with_sheet(*[b" " * 10**6] * 101), "100,000,000 bytes when unpacked"),
    "many cells": ("a.xlsx", lambda: with_sheet(sheet(b"<row>" + b"<c />" * 600_000 + b"</row>")), "cells"),
    "many values": (
        "a.xlsx",
        lambda: with_sheet(sheet(b"<row>%s</row>" % (b"<c><v>5</v></c>" * 251) * 1000)),
        "250,000 cells",
    ),
    "entities": ("a.xlsx", lambda: with_sheet(entities()), "damaged"),
    "cut workbook": ("a.xlsx", lambda: BOOK[:-200], "damaged or cut short"),
    "other archive": ("a.docx", other_archive, "not an XLSX workbook"),
    "old workbook": ("a.xls", lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "save it as XLSX"),
    "cut PDF": ("a.pdf", lambda: pdf(pdf_rows([["Sales", "5"]]))[:120], "damaged or cut short"),
    "long PDF": ("a.pdf", lambda: pdf(*[[]] * 1001), "1,000 pages"),
    "not a PDF": ("a.pdf", lambda: b"<html>Access denied (403)", "not a real PDF"),
    "deep HTML": ("a.html", lambda: "<div>" * 100_000 + "5 stores", "nested too deeply"),
    "many elements": ("a.html", lambda: "<p>5" * 1_100_000, "HTML elements"),
    "deep Markdown": (
        "a.md",
        lambda: "5 stores\n\n" + ">" * 100_000 + " 6 more",
        "line 3: .*nested too deeply",
    ),
    "HTML deep in Markdown": ("a.md", lambda: "<div>" * 100_000 + "5 stores", "nested too deeply"),
    "deep JSON": ("a.json", lambda: "[" * 100_000, "nested too deeply"),
    "wide JSON": ("a.json", lambda: json.dumps({"table": [["5"] * 501]}), "500 columns"),
    "long JSON": ("a.json", lambda: json.dumps({"table": [["5"] * 300] * 1000}), "250,000 cells"),
    "wordy JSON": ("a.json", lambda: json.dumps({"pre_text": ["5 " * 5_000_001]}), "10,000,000 characters"),
    "many fields": ("a.csv", lambda: "a,5,4\n" * 90_000, "250,000 cells"),
    "many runs": ("a.txt", lambda: "a  5  4\n" * 90_000, "250,000 cells"),
    "many HTML cells": ("a.html", lambda: html_table(*["a54"] * 90_000), "250,000 cells"),
    "many lines": ("a.csv", lambda: "a,5\n" * 300_000, "250,000 lines"),
    "many columns": ("a.csv", lambda: "a" + ",5" * 2000, "500 columns"),
    "sparse table": ("a.html", lambda: html_table(["a", *"5" * 400], *[["b", "5"]] * 3000), "counting empty"),
    "long line": ("a.txt", lambda: "a" + "  5" * 100_000, "columns in line 1"),
    "long Markdown": ("a.md", lambda: "5 stores " * 300_000, "characters of Markdown"),
    "picture": (
        "a.png",
        lambda: b"\x89PNG" + random.Random(0).randbytes(5000),
        "not a report that can be read",
    ),
}


@pytest.mark.parametrize(("name", "make", "message"), REFUSED.values(), ids=REFUSED)
def test_the_refusal_names_the_file_and_the_cause(name, make, message):
    with pytest.raises(InputError, match=f"^{name}: .*{message}"):
        read(name, make())


def packed_pdf(operators, megabytes):
    """One page of so many megabytes, compressed twice."""
    packer, megabyte = zlib.compressobj(), operators * (10**6 // len(operators))
    first, following = (packer.compress(megabyte) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    stream = zlib.compress(first + following * (megabytes - 1), 1).hex()
    return pdf([stream + ">"]).replace(b"<< /Length", b"<< /Filter [/AHx /Fl /Fl] /Length")


@pytest.mark.usefixtures("pdf_process")
@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not limit a process's memory")
def test_a_small_pdf_that_unpacks_to_gigabytes(monkeypatch):
    monkeypatch.setattr(limits, "PDF_MEMORY_BYTES", 150_000_000)
    with pytest.raises(InputError, match=r"^a.pdf: the PDF unpacks to more than 150,000,000 bytes"):
        read("a.pdf", packed_pdf(b" ", 4000))


@pytest.mark.usefixtures("pdf_process")
def test_a_small_pdf_that_takes_long_to_draw(monkeypatch):
    monkeypatch.setattr(limits, "PDF_SECONDS_AT_MOST", 1)
    with pytest.raises(InputError, match=r"^a.pdf: the PDF takes more than 1 s"):
        read("a.pdf", packed_pdf(b"q Q ", 200))


def test_a_workbook_is_not_unpacked_past_the_size_that_it_states():
    content = bytearray(with_sheet(*[b" " * 10**6] * 20))
    entry = content.rindex(b"xl/worksheets/sheet1.xml") - 46  # in the archive's directory
    struct.pack_into("<I", content, entry + 16, zlib.crc32(b" " * 100))
    struct.pack_into("<I", content, entry + 24, 100)
    read("a.xlsx", BOOK)  # so that imports are not counted
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"^a.xlsx: the workbook is damaged"):
            read("a.xlsx", bytes(content))
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_a_huge_file_is_refused_without_being_read_whole(tmp_path):
    path = tmp_path / "huge.csv"
    with path.open("wb") as stream:
        stream.truncate(2000 * limits.FILE_BYTES)  # sparse, and larger than memory
    with pytest.raises(InputError, match=r"huge.csv: more than 50,000,000 bytes"):
        read_report(path)


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path / "none.csv", tmp_path):
        with pytest.raises(InputError, match="cannot be read"):
            read_report(path)
