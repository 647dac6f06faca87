"""A page's words and rules, from PDFium."""

import ctypes
import re
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from finreason.data.readers import limits
from finreason.data.readers.figures import SUPERSCRIPTS

_WORD = re.compile(r"(?P<leader>(?:\. ?)+\.|…+)|(?:(?!(?:\. ?){2}\.)[^\s\ufffe\x02…])+[\ufffe\x02]?")
_LIGATURES = str.maketrans(
    {"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ﬃ": "ffi", "ﬄ": "ffl", "\ufffe": "-", "\x02": "-"}
)
_RAISE = str.maketrans("0123456789()", SUPERSCRIPTS + "⁽⁾")

Rule = tuple[float, float, float]  # left, right, height on the page


@dataclass(slots=True)
class Word:
    text: str  # empty for a row of leader dots
    left: float
    right: float
    bottom: float
    top: float
    order: int  # in the file, which keeps the words of one cell together


def raised_mark(text: str) -> str:
    return f"({text})" if re.fullmatch("[a-z]", text) else text.replace(",", "").translate(_RAISE)


def page_words(page: pdfium.PdfPage) -> list[Word]:
    layer = page.get_textpage()
    count = layer.count_chars()
    limits.check(count, limits.TEXT_CHARACTERS // 100, "characters on one page")
    text = layer.get_text_range()
    if len(text) != count:  # positions go by character, and the text leaves some out
        codes = (raw.FPDFText_GetUnicode(layer.raw, index) for index in range(count))
        text = "".join(chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x110000 else " " for code in codes)
    rect, rotation = raw.FS_RECTF(), page.get_rotation()

    def box(index: int) -> tuple[float, float, float, float]:
        raw.FPDFText_GetLooseCharBox(layer.raw, index, ctypes.byref(rect))
        left, right, bottom, top = rect.left, rect.right, rect.bottom, rect.top
        for _ in range(rotation // 90):
            left, right, bottom, top = bottom, top, -right, -left
        return left, right, bottom, top

    words: list[Word] = []
    for match in _WORD.finditer(text):
        start, stop = match.span()
        left, _, bottom, top = box(start)
        _, right, end_bottom, _ = box(stop - 1)
        word = "" if match["leader"] else match[0].translate(_LIGATURES)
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
            words.append(Word(word, left, max(right, left + 0.1), bottom, top, len(words)))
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
