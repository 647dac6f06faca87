"""PDF with a text layer: words and their positions, gathered into lines."""

import ctypes
import re
import threading
from dataclasses import dataclass, replace
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from finreason.data.readers import limits
from finreason.data.readers.blocks import Block, Cell, Row, tidy
from finreason.data.readers.figures import CURRENCY, SUPERSCRIPTS, figure, is_nothing
from finreason.data.readers.layout import Line, read_lines
from finreason.errors import InputError

_LOCK = threading.Lock()  # PDFium is not thread-safe, even across documents
_WORD = re.compile(r"(?P<leader>(?:\. ?)+\.|…+)|(?:(?!(?:\. ?){2}\.)[^\s\ufffe\x02…])+[\ufffe\x02]?")
_SIGN = re.compile(rf"{CURRENCY}|[()%]+")
_GAP = 0.6  # in line heights: wider than any space between words
_LIGATURES = str.maketrans(
    {"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ﬃ": "ffi", "ﬄ": "ffl", "\ufffe": "-", "\x02": "-"}
)
_RAISE = str.maketrans("0123456789()", SUPERSCRIPTS + "⁽⁾")

Rule = tuple[float, float, float]  # left, right, height on the page


@dataclass(slots=True)
class _Word:
    text: str  # empty for a row of leader dots
    left: float
    right: float
    bottom: float
    top: float
    order: int  # in the file, which keeps the words of one cell together


def _raised(text: str) -> str:
    return f"({text})" if re.fullmatch("[a-z]", text) else text.replace(",", "").translate(_RAISE)


def _words(page: pdfium.PdfPage) -> list[_Word]:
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

    words: list[_Word] = []
    for match in _WORD.finditer(text):
        start, stop = match.span()
        left, _, bottom, top = box(start)
        _, right, end_bottom, _ = box(stop - 1)
        word = "" if match["leader"] else match[0].translate(_LIGATURES)
        raised = bottom + 0.2 * (top - bottom)
        if end_bottom > raised and re.search(r"[\w)]$", word):  # a footnote mark set against its figure
            cut = next(index for index in range(start, stop) if box(index)[2] > raised) - stop
            word = word[:cut] + _raised(word[cut:])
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
            words.append(_Word(word, left, max(right, left + 0.1), bottom, top, len(words)))
    layer.close()
    return words


def _rules(page: pdfium.PdfPage) -> list[Rule]:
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


def _is_value(text: str) -> bool:
    return bool(figure(text) or is_nothing(text) or _SIGN.fullmatch(text))


def _is_raised(word: _Word, before: _Word) -> bool:
    height = before.top - before.bottom
    return word.bottom > before.bottom + 0.2 * height and word.top - word.bottom < 0.9 * height


def _cells(words: list[_Word]) -> Row:
    height = max(word.top - word.bottom for word in words)
    gaps = [after.left - before.right for before, after in pairwise(words)]
    justified = sum(word.text.islower() for word in words) > 4 and max(gaps) - min(gaps) < 0.3 * height
    widest = max(gaps) + 1 if justified else _GAP * height
    runs: list[list[_Word]] = [[]]
    for word in words:
        last = runs[-1][-1] if runs[-1] else None
        last = last if last and word.left - last.right < widest else None
        if last and _is_raised(word, last) and re.fullmatch(r"[\d(),]{1,8}|[a-z]", word.text):
            last.text += _raised(word.text)
        elif last and word.text and (word.order == last.order + 1 or word.left - last.right < 0.15 * height):
            runs[-1].append(word)
        else:
            runs.append([word] if word.text else [])
    cells = []
    for run in filter(None, runs):
        text = " ".join(word.text for word in run)
        crowded = len(run) > 1 and all(_is_value(word.text) for word in run) and not _is_one_value(text, run)
        for part in [[word] for word in run] if crowded else [run]:
            if shown := tidy(" ".join(word.text for word in part)):
                cells.append(Cell(shown, part[0].left, part[-1].right))
    return cells


def _is_one_value(text: str, run: list[_Word]) -> bool:
    """ "1 250" and "2025 – 2030" are one cell. "52% (24)" is two that stand close."""
    tight = all(b.left - a.right < 0.35 * (a.top - a.bottom) for a, b in pairwise(run))
    return (
        tight
        and not text.endswith("$")
        and (figure(text) is not None or (len(run) == 3 and is_nothing(run[1].text)))
    )


def _widened(cells: Row, bottom: float, rules: list[Rule]) -> Row:
    """A rule under a header shows which columns it spans."""
    under = [rule for rule in rules if -2 < bottom - rule[2] < 5]
    widened = []
    for cell in cells:
        for left, right, _ in under:
            centred = abs((left + right) - (cell.left + cell.right)) < 0.2 * (right - left)
            alone = sum(left < other.right and other.left < right for other in cells) == 1
            if centred and alone and left <= cell.left + 1 and cell.right - 1 <= right:
                cell = replace(cell, left=left, right=right)
                break
        widened.append(cell)
    return widened


def _group(words: list[_Word]) -> list[list[_Word]]:
    lines: list[list[_Word]] = []
    for word in sorted(words, key=lambda word: -(word.top + word.bottom)):
        anchor = lines[-1][0] if lines else None
        if anchor and min(anchor.top, word.top) - max(anchor.bottom, word.bottom) > 0.45 * min(
            anchor.top - anchor.bottom, word.top - word.bottom
        ):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def _in_reading_order(words: list[_Word]) -> list[list[_Word]]:
    """Lines from top to bottom; on a page set in two columns, the left one first."""
    lines = _group(words)
    if len(lines) < 8:
        return lines
    middle = (min(word.left for word in words) + max(word.right for word in words)) / 2

    def crosses(line: list[_Word]) -> bool:
        return any(word.left < middle + 3 and word.right > middle - 3 for word in line)

    def prose(line: list[_Word], right: bool) -> bool:
        return sum(word.text.islower() for word in line if (word.left > middle) == right) >= 4

    clear = [line for line in lines if not crosses(line)]
    if min(sum(prose(line, side) for line in clear) for side in (False, True)) < max(4, len(lines) / 5):
        return lines
    ordered: list[list[_Word]] = []
    band: list[_Word] = []
    for line in [*lines, []]:
        if line and not crosses(line):
            band += line
            continue
        ordered += _group([w for w in band if w.left < middle]) + _group(
            [w for w in band if w.left >= middle]
        )
        ordered += [line] if line else []
        band = []
    return ordered


def _lines(page: pdfium.PdfPage, place: str) -> list[Line]:
    grouped, rules = _in_reading_order(_words(page)), _rules(page)
    lines, above = [], None
    for index, words in enumerate(grouped):
        tallest = max(words, key=lambda word: word.top - word.bottom)
        if cells := _widened(_cells(words), tallest.bottom, rules):
            gap = 0.0 if above is None else abs(above - tallest.top) / (tallest.top - tallest.bottom)
            margin = (index < 2 or index == len(grouped) - 1) and sum(len(cell.text) for cell in cells) < 70
            lines.append(Line(cells, place, gap, margin and not cells[0].text[0].islower()))
            above = tallest.bottom
    return lines


def read_pdf(content: bytes) -> tuple[list[Block], list[int]]:
    """The blocks, and the numbers of the pages that have no text."""
    blocks: list[Block] = []
    blank = []
    characters = 0
    with _LOCK:
        try:
            with pdfium.PdfDocument(content) as document:
                limits.check(len(document), limits.PDF_PAGES, "pages")
                for index in range(len(document)):
                    page = document[index]
                    lines = _lines(page, f"page {index + 1}")
                    count = sum(len(line.text) for line in lines)
                    if count < 20 and next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None):
                        blank.append(index + 1)
                    page.close()
                    characters += count
                    limits.check(characters, limits.TEXT_CHARACTERS, "characters")
                    blocks += read_lines(lines)
                if not characters or len(blank) == len(document):
                    raise InputError(
                        "the PDF has no text layer, so it is probably a scan; run OCR on it first"
                    )
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise InputError("the PDF needs a password; save a copy without one") from error
            raise InputError("the PDF is damaged or cut short") from error
    return blocks, blank
