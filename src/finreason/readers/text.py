"""Plain text, with tables lined up by spaces or divided by tabs or bars."""

import re
from dataclasses import replace
from itertools import groupby

from finreason.readers import limits
from finreason.readers.blocks import Block, Cell, Grid, Row, tidy
from finreason.readers.layout import Line, read_lines

_RUN = re.compile(r"\S+(?: \S+)*")
_LEADERS = re.compile(r"(?:\. ?){3,}|</?(?:TABLE|CAPTION|S|C|PAGE|FN)>", re.I)
_ENCODED = re.compile(r"^begin [0-7]{3} .*\n(?:[ -`]*\n)*+(?:end$)?", re.M)  # by uuencode
_GAP = re.compile(r"(?<![.$])(?:  |[\t|│])[ \t|│]*+")  # between two cells
_RULE = re.compile(r"[-=_+|:─━═┼┬┴├┤┌┐└┘ \t]*")


def _divider(line: str) -> str:
    return "\t" if "\t" in line.strip() else "|" if re.search("[|│].*[|│]| [|│] ", line) else ""


def _is_rule(line: str) -> bool:
    return _RULE.fullmatch(line) is not None and re.search("[-=_─━═]{3}", line) is not None


def _divided(lines: list[tuple[int, str]], divider: str) -> Grid:
    rows = []
    for number, line in lines:
        fields = line.split("\t") if divider == "\t" else re.split("[|│]", re.sub(r"^\s*[|│]", "", line))
        texts = enumerate(map(tidy, fields))
        rows.append([Cell(text, at, at + 1, f"line {number}, column {at + 1}") for at, text in texts if text])
    return Grid(rows, f"line {lines[0][0]}")


def _widened(cells: Row, rule: str) -> Row:
    """A rule under a header shows which columns it spans."""
    strokes = [match.span() for match in re.finditer(r"\S+", rule)]
    widened = []
    for cell in cells:
        left, right = next(((a, b) for a, b in strokes if a <= cell.left and cell.right <= b), (0, 0))
        alone = sum(left < other.right and other.left < right for other in cells) == 1
        widened.append(replace(cell, left=left, right=right) if alone and left else cell)
    return widened


def _spaced(lines: list[tuple[int, str]], rules: dict[int, str]) -> list[Block]:
    found, blanks = [], 0
    for number, line in lines:
        line = _LEADERS.sub(lambda match: " " * len(match[0]), line.expandtabs())
        runs = [(tidy(match[0]), match) for match in _RUN.finditer(line)]
        cells = [Cell(text, *match.span(), f"line {number}") for text, match in runs if text]
        if cells:
            cells = _widened(cells, rules[number + 1]) if number + 1 in rules and len(cells) < 50 else cells
            found.append(Line(cells, f"line {number}", blanks))
        blanks = 0 if cells else blanks + 1
    return read_lines(found)


def read_text(text: str, first_line: int = 1) -> list[Block]:
    text = _ENCODED.sub(lambda match: "\n" * match[0].count("\n"), re.sub(r"\r\n?", "\n", text))
    if len(text) > 2 * limits.CELLS:
        gaps = [len(_GAP.findall(line.strip(" \t|│"))) for line in text.split("\n")]
        limits.check_shape((count + bool(count) for count in gaps), "a table")
    lines = list(enumerate(text.split("\n"), first_line))
    rules = {number: line for number, line in lines if _is_rule(line)}
    lines = [(number, line) for number, line in lines if number not in rules and not line.startswith("```")]
    dividers = [_divider(line) for _, line in lines]
    for at in range(1, len(lines) - 1):  # a group's label or a blank line inside a divided table
        if not dividers[at] and len(lines[at][1]) < 80 and dividers[at - 1] == dividers[at + 1]:
            dividers[at] = dividers[at - 1]
    blocks: list[Block] = []
    for divider, run in groupby(zip(dividers, lines, strict=True), key=lambda pair: pair[0]):
        part = [line for _, line in run]
        blocks += [_divided(part, divider)] if divider else _spaced(part, rules)
    return blocks
