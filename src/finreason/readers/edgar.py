"""A submission as EDGAR stores it: documents in text or HTML, with encoded attachments between them."""

import re
from dataclasses import replace

from finreason.readers import limits
from finreason.readers.blocks import Block, Grid, Paragraph, Sheet
from finreason.readers.html import read_html
from finreason.readers.text import read_text

_TYPE = re.compile(r"<TYPE>([^\s<]+)", re.I)
_TEXT = re.compile(r"<TEXT>", re.I)
_END = re.compile(r"</TEXT>", re.I)
_NOT_TEXT = re.compile(r"GRAPHIC|ZIP|EXCEL|PDF|XML|JSON|EX-10[014]\..*|EX-27.*", re.I)  # EX-27: for machines
_ENCODED = re.compile(r"\s*(<PDF>|begin [0-7]{3} )", re.I)
_MARKUP = re.compile(r"<(html|body|td|p|div)[\s>]", re.I)


def read_submission(text: str) -> tuple[list[Block], list[str]]:
    """The blocks, and a note on the attachments that were skipped."""
    documents, skipped = [], []
    at, line = 0, 1
    while start := _TEXT.search(text, at):
        kind = "".join(_TYPE.findall(text, at, start.start())[-1:])[:30]
        end = _END.search(text, start.end())
        body = text[start.end() : end.start() if end else None]
        line += text.count("\n", at, start.end())
        if _NOT_TEXT.fullmatch(kind) or _ENCODED.match(body):
            skipped.append(kind)
        else:
            documents.append((kind, body, line, _MARKUP.search(body) is not None))
        limits.check(len(documents) + len(skipped), limits.ARCHIVE_PARTS, "documents")
        at, line = start.end() + len(body), line + body.count("\n")
    limits.check_text("".join(body for _, body, _, html in documents if not html))
    limits.check_markup("".join(body for _, body, _, html in documents if html))
    blocks: list[Block] = []
    notes = [f"Attachments that are not text were skipped: {', '.join(dict.fromkeys(skipped))}."] * bool(
        skipped
    )
    for index, (kind, body, line, html) in enumerate(documents):
        found, hidden = read_html(body) if html else (read_text(body, line), [])
        notes += hidden
        if index and html:  # each counts its tables from one
            found = [
                replace(b, place=f"{kind}, {b.place}") if isinstance(b, Grid | Paragraph) else b
                for b in found
            ]
        blocks += [Sheet(""), *found]
    return blocks, list(dict.fromkeys(notes))
