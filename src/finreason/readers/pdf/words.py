"""A page's words and rules, from PDFium."""

import ctypes
import re
from collections.abc import Iterator
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from finreason.documents.numerals import RAISED_DIGITS
from finreason.readers import limits

_WORD = re.compile(r"(?P<leader>(?:\. ?)+\.|…+)|(?:(?!(?:\. ?){2}\.)[^\s\ufffe\x02…])+[\ufffe\x02]?")
_BOLD = re.compile(b"bold|black|heavy", re.I)
_LIGATURES = str.maketrans(
    {"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ﬃ": "ffi", "ﬄ": "ffl", "\ufffe": "-", "\x02": "-"}
)

Box = tuple[float, float, float, float]  # left, right, bottom, top
Rule = tuple[float, float, float]  # left, right, height on the page


@dataclass(slots=True)
class Word:
    text: str  # empty for a row of leader dots
    left: float
    right: float
    bottom: float
    top: float
    order: int  # in the file, which keeps the words of one cell together
    bold: bool  # as the first word that is drawn on its line is

    @property
    def height(self) -> float:
        return self.top - self.bottom


def raised_mark(text: str) -> str:
    return f"({text})" if re.fullmatch("[a-z]", text) else text.replace(",", "").translate(RAISED_DIGITS)


def page_words(page: pdfium.PdfPage) -> list[Word]:
    layer = page.get_textpage()
    count = layer.count_chars()
    limits.check(count, limits.TEXT_CHARACTERS // 100, "characters on one page")
    text = layer.get_text_range()
    if len(text) != count:  # positions go by character, and the text leaves some out
        codes = (raw.FPDFText_GetUnicode(layer.raw, index) for index in range(count))
        text = "".join(chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x110000 else " " for code in codes)
    rect, rotation = raw.FS_RECTF(), page.get_rotation()

    def box(index: int) -> Box:
        raw.FPDFText_GetLooseCharBox(layer.raw, index, ctypes.byref(rect))
        left, right, bottom, top = rect.left, rect.right, rect.bottom, rect.top
        for _ in range(rotation // 90):
            left, right, bottom, top = bottom, top, -right, -left
        return left, right, bottom, top

    def is_bold(index: int) -> bool:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(layer.raw, index, name, len(name), None)
        return _BOLD.search(name.value) is not None

    def spans() -> Iterator[tuple[int, int, bool, Box, Box]]:
        for match in _WORD.finditer(text):
            (start, stop), leader = match.span(), bool(match["leader"])
            first, last = box(start), box(stop - 1)
            if (first[2] + first[3]) / 2 > last[3]:  # PDFium takes a column of short figures for one word
                for index in range(start + 1, stop):
                    if (first[2] + first[3]) / 2 > (following := box(index))[3]:
                        yield start, index, leader, first, box(index - 1)
                        start, first = index, following
            yield start, stop, leader, first, last

    words: list[Word] = []
    for start, stop, leader, (left, _, bottom, top), (_, right, end_bottom, _) in spans():
        word = "" if leader else text[start:stop].translate(_LIGATURES)
        raised = bottom + 0.2 * (top - bottom)
        if end_bottom > raised and re.search(r"[\w)]$", word):  # a footnote mark set against its figure
            cut = next(index for index in range(start, stop) if box(index)[2] > raised) - stop
            word = word[:cut] + raised_mark(word[cut:])
        last = words[-1] if words else None
        if (
            last
            and last.text
            and word
            and last.bottom == bottom
            and abs(left - last.right) < 0.1 * (top - bottom)
        ):
            last.text, last.right = last.text + word, right  # PDFium took kerning for a space
        elif top > bottom:
            bold = last.bold if last and abs(last.bottom - bottom) < 0.5 * last.height else is_bold(start)
            words.append(Word(word, left, max(right, left + 0.1), bottom, top, len(words), bold))
    layer.close()
    return words


def page_rules(page: pdfium.PdfPage) -> list[Rule]:
    if page.get_rotation():
        return []
    rules = []
    sides = [ctypes.c_float() for _ in range(4)]
    for index in range(min(raw.FPDFPage_CountObjects(page.raw), 5000)):
        item = raw.FPDFPage_GetObject(page.raw, index)
        if raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPageObj_GetBounds(item, *sides):
            left, bottom, right, top = (side.value for side in sides)
            if top - bottom < 3:
                rules.append((left, right, top))
    joined: list[Rule] = []
    for left, right, height in sorted(rules, key=lambda rule: (round(rule[2]), rule[0])):
        if joined and abs(joined[-1][2] - height) < 1 and joined[-1][0] <= left <= joined[-1][1] + 0.5:
            joined[-1] = (joined[-1][0], max(right, joined[-1][1]), height)
        else:
            joined.append((left, right, height))
    return joined
