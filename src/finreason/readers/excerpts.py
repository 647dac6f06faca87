"""Sharing out a document's tables and sentences among excerpts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from finreason.documents.numerals import is_amount
from finreason.documents.page import Page
from finreason.documents.report import Excerpt
from finreason.documents.tags import Cover
from finreason.readers import limits
from finreason.readers.blocks import Block, Grid, Paragraph, Sheet
from finreason.readers.tables import titles, units
from finreason.readers.tables.build import Table, build_table, has_new_title
from finreason.readers.tables.split import Piece, split
from finreason.readers.wording import is_day, looks_like_heading, sentences

BEFORE, AFTER = 4, 8  # sentences kept on each side of a table
PASSAGE = 20  # sentences in an excerpt with no table
ROWS = 200  # a longer table is cut into parts, each under the header
_HEADINGS = 4
_QUALIFIER = re.compile(rf"[(\[]?({titles.QUALIFIER})[)\]]?", re.I)


@dataclass(frozen=True)
class _Sentence:
    text: str
    place: str
    heading: bool = False
    under: tuple["_Sentence", ...] = ()  # the headings in force


def _opens_with_figures(block: Block) -> bool:
    rows = block.rows if isinstance(block, Grid) and block.drawn else []
    return any(is_amount(cell.text) for cell in next(filter(None, rows), []))


def _describes_tables(text: str) -> bool:
    return bool(units.stated(text).scale or titles.statement_name(text))


def _without_furniture(blocks: list[Block]) -> Iterator[Block]:
    """Leave out running heads, footers and page numbers."""

    def shape(paragraph: Paragraph) -> str:
        return re.sub(r"\d+", "0", paragraph.text)

    counts = Counter(shape(block) for block in blocks if isinstance(block, Paragraph) and block.margin)
    # Over a page break inside a table, two pages are enough to show it.
    runs = [
        list(run) for _, run in groupby(blocks, lambda block: isinstance(block, Paragraph) and block.margin)
    ]
    for run, following in pairwise([*runs, []]):
        runs_on = bool(following) and _opens_with_figures(following[0])
        for block in run:
            repeated = isinstance(block, Paragraph) and block.margin and counts[shape(block)] >= 3 - runs_on
            if not (repeated and isinstance(block, Paragraph) and not _describes_tables(block.text)):
                yield block


def _is_aside(text: str) -> bool:
    """A line of a table's heading that is no title: "(in millions)", "(Unaudited)", a date."""
    return units.only_declares_units(text) or is_day(text) or _QUALIFIER.fullmatch(text) is not None


class _Builder:
    def __init__(self, name: str, mark: str) -> None:
        self.name, self.mark = name, mark
        self.excerpts: list[Excerpt] = []
        self.notes: list[str] = []
        self.cells = 0
        self.text: list[_Sentence] = []  # since the last table
        self.headings: tuple[_Sentence, ...] = ()
        self.waiting: tuple[Table, list[_Sentence], str] | None = None  # for the text after it
        self.default = units.Stated()  # "all tabular amounts in thousands"
        self.shared = units.Stated()  # "the following tables show ... (in millions)", until the next topic
        self.over_prose: Counter[units.Stated] = Counter()  # unit lines that stood over no table
        self.caption: list[_Sentence] = []

    def sheet(self, name: str) -> None:
        self.flush(self.text)
        self.text, self.default, self.shared, self.caption = [], units.Stated(), units.Stated(), []
        self.headings = (
            () if re.fullmatch(r"((Sheet|Tabelle|Feuil) ?\d*)?", name) else (_Sentence(name, name, True),)
        )

    def paragraph(self, paragraph: Paragraph) -> None:
        text = paragraph.text
        if _is_aside(text):
            if units.declares_for_every_table(text):
                self.default = units.stated(text)
            self.text.append(_Sentence(text, paragraph.place, False, self.headings))
        elif paragraph.heading or (paragraph.heading is None and looks_like_heading(text)):
            last = next((item for item in reversed(self.text[-4:]) if not _is_aside(item.text)), None)
            run = self.headings if last and last.heading else ()
            self.headings = (*run, _Sentence(text, paragraph.place, True))[-_HEADINGS:]
            self.text.append(_Sentence(text, paragraph.place, True, self.headings))
        else:
            self.note_running_unit()
            for sentence in sentences(text):
                if "following table" in sentence or sentence.endswith(":") or not self.in_footnotes():
                    self.shared = units.stated(sentence) if "following tables" in sentence else units.Stated()
                if units.declares_for_every_table(sentence):
                    self.default = units.stated(sentence)
                self.text.append(_Sentence(sentence, paragraph.place, False, self.headings))

    def in_footnotes(self) -> bool:
        """Whether only a few sentences, and no heading, have followed the last table."""
        return len(self.text) <= AFTER and not any(item.heading for item in self.text)

    def note_running_unit(self) -> None:
        """A unit line that heads page after page of prose holds for every table."""
        for item in takewhile(lambda item: item.heading or _is_aside(item.text), reversed(self.text[-4:])):
            if units.only_declares_units(item.text):
                self.over_prose[said := units.stated(item.text)] += 1
                self.default = said if self.over_prose[said] >= 2 else self.default

    def table(self, piece: Piece) -> None:
        start = next((i + 1 for i in reversed(range(len(self.text))) if self.text[i].heading), 0)
        near = self.text[max(start, len(self.text) - BEFORE) :]
        if self.waiting and not start:  # between two tables, only the last sentence introduces the second
            near = near[max((i for i, item in enumerate(near) if item.text[-1] in ".:"), default=0) :]
        said = units.Stated()
        # A unit line holds across the headings that stand between it and the table.
        block = takewhile(lambda item: item.heading or len(item.text) < 120, reversed(self.text[-8:]))
        lines = [item for item in block if units.only_declares_units(item.text)]
        for sentence in [*reversed(near), *reversed(self.headings), *lines]:
            stated = units.stated(sentence.text)
            if stated.scale or stated.share_scale or sentence.heading or len(sentence.text) < 60:
                said = said.otherwise(stated)
        above = self.waiting[0] if self.waiting and not self.text else None
        if above and not has_new_title(piece, above):
            said = said.otherwise(above.stated)
        table = build_table(piece, self.mark, said.otherwise(self.shared).otherwise(self.default), above)
        if table is None:
            return
        self.notes += table.notes
        self.cells += len(table.rows) * len(table.rows[0])
        limits.check(self.cells, limits.SPREAD, "cells, counting empty ones")
        if self.text:
            self.caption = near[-1:]
        headings = list(self.headings)
        inside = [_Sentence(text, piece.grid.place) for text in table.captions]
        dated = any(re.search(r"(19|20)\d\d", entry.value) for entry in table.rows[0])
        own = next(filter(None, map(titles.statement_name, table.corner)), "")
        if inside and headings and inside[0].text.startswith(headings[-1].text[:20]):
            headings, title = [], own or inside[0].text  # a worksheet's name is its title cut short
        else:
            named = [item.text for item in headings if not titles.RUNNING.match(item.text)]
            title = own or titles.statement_title(named, dated) or " — ".join(named[-2:])
            title = title or next((item.text for item in inside + near[-1:]), "")
        earlier = self.text[: len(self.text) - len(near)]
        self.flush(earlier)
        self.waiting = (table, [*near[:-1], *headings, *self.caption, *inside], title)
        self.text = []

    def flush(self, text: list[_Sentence]) -> None:
        """Finish the waiting table with the start of `text`, and make passages of the rest."""
        if self.waiting:
            count = next((i for i, item in enumerate(text[:AFTER]) if item.heading), AFTER)
            self.add_table(*self.waiting, text[:count])
            self.waiting, text = None, text[count:]
        passage: list[_Sentence] = []
        for sentence in text:
            new_topic = sentence.heading and len(passage) >= PASSAGE // 3 and not passage[-1].heading
            if new_topic or len(passage) >= PASSAGE:
                self.add_passage(passage)
                passage = []
            passage.append(sentence)
        self.add_passage(passage)

    def add_passage(self, passage: list[_Sentence]) -> None:
        if not any(re.search(r"\d", item.text) for item in passage if not item.heading):
            return
        under = next(item for item in passage if not item.heading).under
        if not passage[0].heading:
            passage = [*under[-1:], *passage]
        page = Page(f"{self.name}#{len(self.excerpts)}", pre_text=tuple(item.text for item in passage))
        title = under[-1].text if under else ""
        self.excerpts.append(Excerpt(page, title, sentence_places=tuple(item.place for item in passage)))

    def add_table(self, table: Table, before: list[_Sentence], title: str, after: list[_Sentence]) -> None:
        for start in range(1, len(table.rows), ROWS):
            rows = [table.rows[0], *table.rows[start : start + ROWS]]
            values, shown, places, scales, tags = zip(*(zip(*row, strict=True) for row in rows), strict=True)
            page = Page(
                f"{self.name}#{len(self.excerpts)}",
                values,
                tuple(item.text for item in before),
                tuple(item.text for item in after),
                ("", *table.sections[start : start + ROWS]),
            )
            self.excerpts.append(
                Excerpt(
                    page,
                    title,
                    shown=shown,
                    places=places,
                    units=scales,
                    sentence_places=tuple(item.place for item in before + after),
                    tags=tuple(
                        (r, c, tag)
                        for r, row in enumerate(tags)
                        if any(row)
                        for c, tag in enumerate(row)
                        if tag
                    ),
                )
            )


def make_excerpts(name: str, blocks: list[Block], mark: str) -> tuple[tuple[Excerpt, ...], list[str]]:
    """The excerpts, and notes for the user."""
    builder = _Builder(name, mark)
    for block in _without_furniture(blocks):
        parts: Iterable[Piece | Paragraph | Sheet | Cover] = (
            split(block) if isinstance(block, Grid) else [block]
        )
        for part in parts:
            if isinstance(part, Piece):
                builder.table(part)
            elif isinstance(part, Paragraph):
                builder.paragraph(part)
            elif isinstance(part, Sheet):
                builder.sheet(part.name)
    builder.flush(builder.text)
    return tuple(builder.excerpts), list(dict.fromkeys(builder.notes))
