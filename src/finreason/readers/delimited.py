"""CSV and TSV, with whichever separator the file uses."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice, pairwise

from finreason.documents.numerals import is_amount, numeral
from finreason.errors import InputError
from finreason.readers import limits
from finreason.readers.blocks import Block, Cell, Row, tidy
from finreason.readers.sheets import sheet_grids

_SEPARATORS = "\t;|,"  # the comma last, since it also stands inside figures
_SAMPLE = 200


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # Spaces that open a line are an indent, and the reader would skip them.
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for fields in reader:
            yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: not usable CSV: {error}; is a quote left open?") from error


def find_separator(text: str) -> tuple[str, float]:
    """The separator, and the share of the first lines in which it sets a figure apart."""
    if declared := re.match(r'"?sep=(.)"?\s', text):
        return declared[1], 1.0
    shares = {}
    for separator in _SEPARATORS:
        rows = [fields for _, fields in islice(_records(text[:100_000], separator), _SAMPLE) if any(fields)]
        split = [
            fields for fields in rows if len(fields) > 1 and any(numeral(tidy(field)) for field in fields)
        ]
        shares[separator] = len(split) / max(len(rows), 1)
    best = max(shares.values())
    return next((item for item in shares.items() if best and item[1] >= best / 2), (",", 0.0))


def _counted(records: Iterator[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    kept, cells = [], 0
    for line, fields in records:
        filled = len(fields) - fields.count("")
        cells += filled
        if filled > limits.COLUMNS or cells > limits.CELLS:
            limits.check(filled, limits.COLUMNS, f"columns in line {line}")
            limits.check(cells, limits.CELLS, "cells")
        kept.append((line, fields))
    limits.check_shape((len(fields) - fields.count("") for _, fields in kept), "the table")
    return kept


def read_delimited(text: str, separator: str) -> list[Block]:
    limits.check(text.count(separator), 4 * limits.SPREAD, "cells, counting empty ones")
    lines = re.split(r"\r\n?|\n", text)
    rows: list[Row] = []
    header_width = 0
    for line, fields in _counted(_records(text, separator)):
        source = lines[line - 1]
        if re.match(r'"?sep=.|```', source):
            continue
        if (
            fields
            and source.count('"') % 2
            and len(re.findall(rf"[\r\n].*{re.escape(separator)} ?\d", fields[-1]))
        ):
            raise InputError(f"line {line}: a quote is opened and never closed")
        row = [
            Cell(shown, at, at + 1, f"line {line}, column {at + 1}", 0 if at else _indent(source))
            for at, field in enumerate(fields)
            if (shown := _shown(field))
        ]
        if not any(is_amount(cell.text) for cell in reversed(row)):
            header_width = max(header_width, len(fields))
        elif separator == "," and row[-1].right > header_width > 1:
            _refuse_split_figure(line, fields, header_width)
        rows.append(row)
    return list(sheet_grids(rows, "line 1"))


def _shown(field: str) -> str:
    if field.isdigit() and field.isascii():
        return field
    text = tidy(field)
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text  # how exports protect text


def _indent(line: str) -> float:
    line = line.removeprefix('"')
    spaces = len(line) - len(line.lstrip(" \xa0"))
    return min(spaces, 90) / 100 if spaces > 1 else 0


def _refuse_split_figure(line: int, fields: list[str], width: int) -> None:
    for first, second in pairwise(fields):
        if re.search(r"\d$", first) and re.match(r"\d{3}\b", second) and numeral(f"{first.strip()},{second}"):
            raise InputError(
                f"line {line}: {len(fields)} fields under a header of {width}; "
                f'if {first},{second} is one figure, put it in quotes: "{first},{second}"'
            )
