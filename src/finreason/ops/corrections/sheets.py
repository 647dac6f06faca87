"""Labels in bulk: a CSV or XLSX goes out with questions, and comes back with a `correction` for each."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import openpyxl
from bs4.dammit import UnicodeDammit

from finreason.answering.answer import Answer
from finreason.documents.numerals import numeral
from finreason.errors import InputError
from finreason.files import read_bytes, write_text
from finreason.grid.delimited import as_text
from finreason.ops.corrections import give_feedback, interpret
from finreason.ops.log.prediction_log import Feedback, LoggedAnswer, PredictionLog
from finreason.readers import read_report

IMPORTED = "import"  # the log's channel for questions that came with their label, and are no traffic

_COLUMNS = ("answer_id", "report", "earlier_questions", "question", "answer", "program", "confidence")
_CONFIRMING = ("right", "correct", "ok")


@dataclass
class Imported:
    accepted: int = 0
    held: int = 0
    rejected: list[str] = field(default_factory=list)


def write_sheet(path: Path, rows: Iterable[tuple[LoggedAnswer, Feedback | None]]) -> None:
    """A CSV to fill in and import. No cell of it is run as a formula when it is opened."""
    stream = io.StringIO()
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
    writer.writerow((*_COLUMNS, "stated", "candidates", "correction", "note"))
    for logged, feedback in rows:
        answer = logged.answer
        cells = [logged.report_name, " | ".join(logged.history), answer.question, answer.display]
        cells += [answer.program or "", f"{answer.confidence:.2f}"]
        cells += (
            [feedback.value or "", " | ".join(p for _, p in feedback.candidates)] if feedback else ["", ""]
        )
        # The id is marked as text too: a spreadsheet would read 1234e5 as a number.
        writer.writerow([f"'{logged.id}", *map(as_text, cells), "", ""])
    write_text(path, "\ufeff" + stream.getvalue())


def import_sheet(log: PredictionLog, path: Path) -> Imported:
    """Each row names a logged answer, or a report and a question. A bad row does not stop the others."""
    outcome = Imported()
    cached_report = lru_cache(maxsize=4)(read_report)
    for place, row in _read_rows(path):
        correction, note = row["correction"], row.get("note", "")
        try:
            if row.get("answer_id"):
                right = correction.lower() in _CONFIRMING
                feedback = give_feedback(log, row["answer_id"], right, None if right else correction, note)
            elif row.get("report") and row.get("question"):
                report = cached_report(path.parent / row["report"])
                found = interpret(correction, report, [row["question"]])
                unasked = Answer(row["question"], None, "not asked", None, 0.0)
                (logged,) = log.record(report, [unasked], "none", IMPORTED)
                feedback = log.add_feedback(logged.id, False, note=note, **found)
            else:
                raise InputError("give an answer_id, or a report and a question")
        except InputError as error:
            outcome.rejected.append(f"{path}: {place}: {error}")
            continue
        outcome.accepted += bool(feedback.right or feedback.program)
        outcome.held += not (feedback.right or feedback.program)
    return outcome


def _read_rows(path: Path) -> list[tuple[str, dict[str, str]]]:
    """The rows that hold a correction. The header is the first row with a `correction` column."""
    content = read_bytes(path)
    grid, semicolons = (
        (_workbook(content, path), False) if content.startswith(b"PK") else _delimited(content, path)
    )
    header: list[str] = []
    rows = []
    for number, cells in enumerate(grid, 1):
        cells = [cell.strip().removeprefix("'") for cell in cells]
        names = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
        if "correction" in names:
            header = names
            continue
        if header and any(cells[len(header) :]):
            raise InputError(
                f"{path}: row {number}: more cells than headers; put a value with commas in quotes"
            )
        row = dict(zip(header, cells, strict=False))
        if correction := row.get("correction"):
            if semicolons and (stated := numeral(correction)) and stated.ambiguous:
                raise InputError(
                    f"{path}: row {number}: {correction} could be a decimal or thousands; "
                    "leave the mark out, or add a 0 after the decimals"
                )
            rows.append((f"row {number}", row))
    if not rows:
        raise InputError(f"{path}: no labels; expected a column headed `correction` with something in it")
    return rows


def _delimited(content: bytes, path: Path) -> tuple[list[list[str]], bool]:
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    headers = (
        line for line in text.splitlines() if re.search(r"(^|[,;\t|])\W*correction\W*($|[,;\t|])", line, re.I)
    )
    separator = max(",;\t|", key=next(headers, "").count)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        return list(reader), separator == ";"
    except csv.Error as error:
        raise InputError(f"{path}: line {reader.line_num}: not usable CSV: {error}") from error


def _workbook(content: bytes, path: Path) -> list[list[str]]:
    """The first sheet. A formula is read as typed, since it speaks of the report's cells."""
    try:
        sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True).worksheets[0]
        sheet.reset_dimensions()
        return [[_shown(cell) for cell in row] for row in sheet.iter_rows()]
    except (zipfile.BadZipFile, LookupError, OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path}: not a usable XLSX file: {error}") from error


def _shown(cell: Any) -> str:
    if type(cell.value) not in (int, float):
        return "" if cell.value is None else str(cell.value)
    percent = "%" in cell.number_format
    return f"{cell.value * (100 if percent else 1):.12g}{'%' * percent}"
