"""A whole PDF as blocks. Run as a program, it takes limits on memory and time, and the file as its input."""

import contextlib
import os
import pickle
import sys

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from finreason.errors import InputError
from finreason.readers import limits
from finreason.readers.blocks import Block
from finreason.readers.layout import read_lines
from finreason.readers.pdf.lines import page_lines
from finreason.readers.pdf.wide import rejoined
from finreason.readers.pdf.words import page_rules, page_words


def read_document(content: bytes) -> tuple[list[Block], list[str]]:
    """With no limit on PDFium, which is also not thread-safe."""
    pages, blank = [], []
    characters = 0
    try:
        with pdfium.PdfDocument(content) as document:
            limits.check(len(document), limits.PDF_PAGES, "pages")
            for index in range(len(document)):
                page = document[index]
                lines = page_lines(page_words(page), page_rules(page), f"page {index + 1}")
                count = sum(len(line.text) for line in lines)
                if count < 20 and next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None):
                    blank.append(index + 1)
                page.close()
                characters += count
                limits.check(characters, limits.TEXT_CHARACTERS, "characters")
                pages.append(lines)
            if not characters or len(blank) == len(document):
                raise InputError("the PDF has no text layer, so it is probably a scan; run OCR on it first")
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise InputError("the PDF needs a password; save a copy without one") from error
        raise InputError("the PDF is damaged or cut short") from error
    pages, unlabelled = rejoined(pages)
    gaps = {
        "Pages with pictures and no text were not read": blank,
        "Pages with figures and no row labels could not be joined to a table": unlabelled,
    }
    notes = [f"{gap}: {', '.join(map(str, numbers))}." for gap, numbers in gaps.items() if numbers]
    return [block for lines in pages for block in read_lines(lines)], notes


def _confine(memory: int, seconds: int) -> None:
    if sys.platform != "win32":
        import resource

        for kind, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_AS, memory),
            (resource.RLIMIT_CPU, seconds),
        ):
            with contextlib.suppress(ValueError):  # a lower limit is in force
                resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def main() -> None:
    _confine(int(sys.argv[1]), int(sys.argv[2]))
    try:
        result = pickle.dumps(read_document(sys.stdin.buffer.read()))
    except InputError as error:
        result = pickle.dumps(error)
    except MemoryError:
        os.abort()  # as PDFium does
    sys.stdout.buffer.write(result)


if __name__ == "__main__":
    main()
