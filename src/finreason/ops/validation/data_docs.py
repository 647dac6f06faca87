"""Data Docs that open with no network. Great Expectations' own pages take styles and scripts from CDNs.

It renders the results as ever, into the frames in templates/. It imports this module by name.
"""

import re
from pathlib import Path
from typing import Any

import jinja2
from great_expectations.render.view import DefaultJinjaPageView


class PageView(DefaultJinjaPageView):
    def __init__(self) -> None:
        super().__init__()
        own = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
        self.env.loader = jinja2.ChoiceLoader([own, self.env.loader])  # type: ignore[list-item]

    def render(self, *args: Any, **kwargs: Any) -> str:
        """A frame's index holds its records' ids."""
        return re.sub(r"(<th\s*>\s*)Index\b", r"\1Record", super().render(*args, **kwargs))


class IndexView(PageView):
    _template = "index.j2"

    def _validate_document(self, document: Any) -> None:
        """It takes the links as they are."""


class IndexRenderer:
    @staticmethod
    def render(links: dict[str, Any]) -> dict[str, Any]:
        return links
