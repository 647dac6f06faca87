"""HTML and inline XBRL."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypeAlias

from lxml import etree

from finreason.documents.numerals import RAISED_DIGITS, SUPERSCRIPTS, is_amount, numeral
from finreason.errors import InputError
from finreason.readers import limits
from finreason.readers.blocks import Block, Cell, Grid, Paragraph, Row, tidy
from finreason.readers.xbrl import Tags

Element: TypeAlias = etree._Element

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "caption"}
_BLOCKS = _HEADINGS | {
    *("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "table", "tr", "td", "th", "hr", "pre", "center"),
    *("blockquote", "section", "article", "header", "footer", "main", "figure", "figcaption"),
}
_UNSEEN = {
    "head",
    "script",
    "style",
    "template",
    "noscript",
    "svg",
    "select",
    "ix:header",
    "del",
    "s",
    "strike",
}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*(hidden|collapse)", re.I)
_RAISED = re.compile(r"vertical-align\s*:\s*super|position\s*:\s*relative;\s*top\s*:\s*-[2-9]", re.I)
_INDENT = re.compile(
    r"(?:padding-left|margin-left|text-indent)\s*:\s*(-?\d+)|padding\s*:(?:\s*[^\s;]+){3}\s+(\d+)"
)


class _Style(NamedTuple):
    hidden: bool
    gone: bool  # and takes no room
    raised: bool
    breaks_page: bool
    indent: int


@lru_cache(maxsize=4096)  # a filing repeats a few hundred styles
def _style(text: str | None) -> _Style:
    text = text or ""
    hiding = [found[0].lower() for found in _HIDDEN.finditer(text)]
    return _Style(
        bool(hiding),
        any(found.startswith("display") for found in hiding),
        _RAISED.search(text) is not None,
        re.search("break-(before|after): ?(always|page)", text) is not None,
        sum(int((a or b)[:4]) for a, b in _INDENT.findall(text)),
    )


def _is_hidden(element: Element) -> bool:
    return element.tag in _UNSEEN or element.get("hidden") is not None or _style(element.get("style")).hidden


def _footnote_mark(element: Element) -> str | None:
    """A raised mark, written so that it cannot be taken for a digit of the number before it."""
    if element.tag != "sup" and not _style(element.get("style")).raised:
        return None
    text = tidy("".join(part[:50] for part in islice(element.itertext(), 10)))
    if re.fullmatch(r"[\d(), ]{1,12}", text):
        return text.replace(",", "").replace(" ", "").translate(RAISED_DIGITS)
    return f"({text})" if re.fullmatch("[a-z]", text) else None


def _text(root: Element, without: Container[Element] = (), unseen: list[Element] | None = None) -> str:
    """`unseen` collects the hidden elements."""
    if not len(root) and not _is_hidden(root):
        return root.text or ""
    parts = []
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if element is not root and (element.tag in _BLOCKS or element.tag == "br"):
            parts.append(" ")
        if event == "end":
            parts.append("" if element is root else element.tail or "")
        elif element in without:
            walker.skip_subtree()
        elif _is_hidden(element):
            if unseen is not None:
                unseen.append(element)
            walker.skip_subtree()
        elif element is not root and (mark := _footnote_mark(element)):
            parts.append(mark)
            walker.skip_subtree()
        else:
            parts.append(element.text or "")
    return "".join(parts)


def _span(cell: Element, name: str) -> int:
    text = cell.get(name, "").strip()
    return max(1, int(text)) if text.isascii() and text.isdigit() and len(text) < 4 else 1


def _indent(cell: Element, text: str) -> float:
    """In hundredths of a column, so that it orders labels within their own column."""
    points = sum(_style(element.get("style")).indent for element in [cell, *cell[:1]])
    spaces = text.lstrip(" \t\r\n")
    return (points + 3 * (len(spaces) - len(spaces.lstrip()))) // 3 / 100


def _own(table: Element, tag: str) -> list[Element]:
    """The rows or tables in it that are not inside another table."""
    found = []
    walker = etree.iterwalk(table, events=("start",), tag=("table", tag))
    for _, element in walker:
        if element is not table:
            found += [element] * (element.tag == tag)
            if element.tag == "table":
                walker.skip_subtree()
    return found


def _is_layout(table: Element) -> bool:
    """Whether it only places other tables on the page. A statement has labelled figures of its own."""
    inner = set(_own(table, "table"))
    if not inner:
        return False
    apart = {other for other in inner if not _is_figure(other)}
    rows = ([tidy(_text(td, apart)) for td in tr.iterchildren("td", "th")] for tr in _own(table, "tr"))
    return not any(any(map(is_amount, row[1:])) and 0 < len(row[0]) < 250 for row in rows)


def _is_figure(table: Element) -> bool:
    """A table that only sets `$` apart from its figure."""
    return len(list(islice(table.iter(), 20))) < 20 and numeral(tidy(_text(table))) is not None


def _is_shown(element: Element, table: Element) -> bool:
    while element is not table and not _is_hidden(element):
        element = element.getparent()
    return element is table


class _Reader:
    def __init__(self, by_line: bool, tags: Tags) -> None:
        self.by_line, self.tags = by_line, tags
        self.blocks: list[Block] = [tags.cover] if any(tags.cover) else []
        self.parts: list[str] = []
        self.heading: bool | None = None
        self.line = ""
        self.tables = self.paragraphs = self.cells = self.depth = 0
        self.apart: set[Element] = set()  # the tables inside the one being read
        self.since_break = 99
        self.unseen: list[Element] = []

    def read(self, root: Element) -> list[Block]:
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            if element.tag in _BLOCKS:
                self.flush()
            if event == "end":
                if element.tag in _HEADINGS or element.tag == "li":
                    self.heading = None
                self.parts.append(element.tail or "")
            elif not self.start(element):
                walker.skip_subtree()
        self.flush()
        return self.blocks

    def start(self, element: Element) -> bool:
        """False if the element's children are dealt with."""
        if _is_hidden(element):
            self.unseen.append(element)
            return False
        self.line = element.get("data-line", self.line)
        if element.tag == "hr" or _style(element.get("style")).breaks_page:
            self.page_break()
        if element.tag == "table" and not _is_layout(element):
            self.table(element)
            return False
        if element.tag == "pre":
            from finreason.readers.text import read_text

            self.blocks += read_text(
                _text(element), int(self.line) + 1 if self.by_line else element.sourceline
            )
            return False
        if mark := _footnote_mark(element):
            self.parts.append(mark)
            return False
        if element.tag in _HEADINGS or element.tag == "li":
            self.heading = element.tag != "li"
        self.parts.append(" " if element.tag == "br" else element.text or "")
        return True

    def page_break(self) -> None:
        self.since_break = 0
        if self.blocks and isinstance(last := self.blocks[-1], Paragraph):
            self.blocks[-1] = replace(last, margin=True)

    def flush(self) -> None:
        if text := tidy("".join(self.parts)):
            self.paragraphs += 1
            self.since_break += 1
            place = f"line {self.line}" if self.by_line else f"paragraph {self.paragraphs}"
            self.blocks.append(Paragraph(text, place, self.heading, self.since_break <= 3))
        self.parts = []

    def table(self, table: Element) -> None:
        for caption in table.findall("caption"):
            self.parts, self.heading = [_text(caption)], True
            self.flush()
            self.heading = None
        self.tables += 1
        rows: list[Row] = []
        hanging: list[tuple[int, Cell]] = []  # cells from above, each with the last row that it reaches
        inner = [other for other in _own(table, "table") if not _is_figure(other)]
        self.apart = set(inner)
        for tr in sorted(_own(table, "tr"), key=lambda tr: tr.getparent().tag == "tfoot"):
            hanging = [(last, cell) for last, cell in hanging if last >= len(rows)]
            if _is_shown(tr, table):
                rows.append(self.row(tr, len(rows), hanging))
            else:
                self.unseen.append(tr)
        place = f"line {self.line}" if self.by_line else f"table {self.tables}"
        filled = [row for row in rows if row]
        if self.since_break < 2 and len(filled) == 1 and not any(numeral(cell.text) for cell in filled[0]):
            self.since_break += 1  # a running head that is set as a table
            self.blocks.append(Paragraph(" ".join(cell.text for cell in filled[0]), place, margin=True))
        else:
            self.blocks.append(Grid(rows, place, spans=not self.by_line or table.get("data-line") is None))
        self.depth += 1
        limits.check(self.depth, limits.NESTED_TABLES, "statements inside each other")
        for other in inner:  # footnotes and breakdowns follow the statement that they stand in
            if _is_shown(other, table):
                other.tail = None
                self.read(other)
        self.depth -= 1

    def row(self, tr: Element, index: int, hanging: list[tuple[int, Cell]]) -> Row:
        above = sorted((cell for _, cell in hanging), key=lambda cell: cell.left)
        taken = {cell.left: cell.right for cell in above}
        self.cells += len(tr) + len(above)
        limits.check(self.cells, limits.SPREAD, "cells, counting empty ones")
        row: Row = []
        left = 0.0
        for td in tr.iterchildren("td", "th"):
            if _style(td.get("style")).gone or td.get("hidden") is not None:
                self.unseen.append(td)
                continue
            while left in taken:
                left = taken[left]
            if not (len(td) or td.text or td.get("rowspan")):  # most of a filing's cells are spacers
                left += _span(td, "colspan")
                continue
            raw = _text(td, self.apart, self.unseen)
            text = tidy(raw)
            place = (
                f"line {tr.get('data-line')}, column {left + 1:.0f}"
                if self.by_line and tr.get("data-line")
                else ""
            )
            cell = Cell(
                text,
                left,
                left + _span(td, "colspan"),
                place,
                _indent(td, raw) if text and not row else 0,
                tag=self.tags.of(td) if text and len(td) else None,
            )
            if text.strip(SUPERSCRIPTS + "⁽⁾"):
                row.append(cell)
            if (down := _span(td, "rowspan")) > 1:
                hanging.append((index + down - 1, cell))
            left = cell.right
        if row:  # a label that spans rows labels each of them
            row += [
                cell for cell in above if cell.text and not ((item := numeral(cell.text)) and not item.year)
            ]
        return sorted(row, key=lambda cell: cell.left)


def read_html(text: str, by_line: bool = False) -> tuple[list[Block], list[str]]:
    """The blocks, and a note if figures are hidden.

    With `by_line`, places are the `data-line` attributes that the Markdown reader sets.
    """
    limits.check_markup(text)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.replace("\0", "").encode(errors="replace"), parser)
    for error in parser.error_log:
        if error.level == etree.ErrorLevels.FATAL:  # the parser has dropped the rest of the file
            cause = "elements are nested too deeply" if "depth" in error.message else error.message.strip()
            raise InputError(f"line {error.line}: not usable HTML: {cause}")
    if root is None:
        return [], []
    sheets = [style.text or "" for style in root.iter("style") if style.get("media") != "print"]
    if any(map(_HIDDEN.search, sheets)):
        from finreason.readers.html.css import apply_hiding

        limits.check(sum(map(len, sheets)), limits.STYLE_CHARACTERS, "characters of style sheets")
        try:
            apply_hiding(root, sheets)
        except RecursionError as error:
            raise InputError("not usable HTML: elements or styles are nested too deeply") from error
    if len(text) > 4 * limits.CELLS:
        _check_size(root, len(text))
    reader = _Reader(by_line, Tags(root))
    blocks = reader.read(root)
    return blocks, ["Figures that the page hides were not read."] * any(map(_has_figures, reader.unseen))


def _check_size(root: Element, length: int) -> None:
    if root.xpath("count(//td)") > limits.CELLS / 2:
        limits.check_shape(_widths(root), "a table")
    if length > limits.TEXT_CHARACTERS:
        text = "".join(
            root.xpath("//body//text()[not(parent::script or parent::style)]", smart_strings=False)
        )
        limits.check(len(" ".join(text.split())), limits.TEXT_CHARACTERS, "characters")


def _widths(root: Element) -> Iterator[int]:
    for element in root.iter("table", "tr"):
        cells = element if element.tag == "tr" else ()
        yield sum(bool((td.text or "").strip() or (len(td) and _has_text(td))) for td in cells)


def _has_text(element: Element) -> bool:
    return any(map(str.strip, islice(element.itertext(), 20)))


def _has_figures(hidden: Element) -> bool:
    """Every filing hides its XBRL header, which is no part of the report."""
    if hidden.tag in _UNSEEN or next(hidden.iter("ix:header"), None) is not None:
        return False
    return any(re.search(r"\d", text) for text in hidden.itertext())
