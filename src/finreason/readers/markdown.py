"""Markdown, with pipe tables and any HTML inside it."""

from markdown_it import MarkdownIt

from finreason.errors import InputError
from finreason.readers import limits
from finreason.readers.blocks import Block
from finreason.readers.html import read_html


def read_markdown(text: str) -> tuple[list[Block], list[str]]:
    limits.check(len(text), limits.MARKDOWN_CHARACTERS, "characters of Markdown")
    bars = (line.strip("| ").count("|") for line in text.splitlines())
    limits.check_shape((count + bool(count) for count in bars), "a table")
    limits.check(text.count("|"), limits.CELLS, "table cells")
    markdown = MarkdownIt("commonmark", {"maxNesting": limits.MARKDOWN_DEPTH})
    markdown.enable(["table", "strikethrough"])
    tokens = markdown.parse(text)
    for token in tokens:
        line = token.map[0] + 1 if token.map else None
        if token.level >= limits.MARKDOWN_DEPTH - 1:  # the parser has dropped what lies deeper
            raise InputError(f"line {line}: lists or quotations are nested too deeply")
        if token.type in ("html_block", "fence", "code_block"):
            start = f'<div data-line="{(line or 1) - (token.type == "code_block")}"></div>'
            html = (
                token.content
                if token.type == "html_block"
                else markdown.renderer.render([token], markdown.options, {})
            )
            token.type, token.content = "html_block", start + html
        elif line and token.nesting == 1:
            token.attrSet("data-line", str(line))
    return read_html(markdown.renderer.render(tokens, markdown.options, {}), by_line=True)
