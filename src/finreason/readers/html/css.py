"""The elements that a page's own style sheets hide."""

import re
from collections.abc import Iterator
from typing import Any

import cssselect2
import tinycss2

_HIDING = {"display": ("none",), "visibility": ("hidden", "collapse")}
_ON_SCREEN = re.compile(r"\s*(only )?(screen|all)\s*(,.*)?|.*, ?(screen|all)\s*", re.I)


def _is_for_screens(rule: Any) -> bool:
    media = rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content
    return bool(media and _ON_SCREEN.fullmatch(tinycss2.serialize(rule.prelude)[:200]))


def _rules(sheet: str) -> Iterator[Any]:
    for rule in tinycss2.parse_stylesheet(sheet):
        if rule.type == "qualified-rule":
            yield rule
        elif _is_for_screens(rule):
            yield from (r for r in tinycss2.parse_rule_list(rule.content) if r.type == "qualified-rule")


def _settings(declarations: Any) -> list[tuple[bool, str, bool]]:
    """For each that shows or hides: whether it is important, its property, and whether it hides."""
    return [
        (item.important, name, tinycss2.serialize(item.value).strip().lower() in _HIDING[name])
        for item in tinycss2.parse_blocks_contents(declarations)
        if item.type == "declaration" and (name := item.lower_name) in _HIDING
    ]


def apply_hiding(root: Any, sheets: list[str]) -> None:
    """Write the hiding into each element's own style, where the reader looks for it."""
    matcher = cssselect2.Matcher()
    for rule in (rule for sheet in sheets for rule in _rules(sheet)):
        if settings := _settings(rule.content):
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:  # a browser drops such a rule too
                continue
            for selector in selectors:
                matcher.add_selector(selector, settings)
    for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
        found = [item for _, _, pseudo, settings in matcher.match(wrapper) if not pseudo for item in settings]
        if any(hides for _, _, hides in found):
            element = wrapper.etree_element
            found += _settings(element.get("style", ""))
            last = {name: hides for _, name, hides in sorted(found, key=lambda item: item[0])}
            hiding = [f"{name}:{_HIDING[name][0]}" for name, hides in last.items() if hides]
            element.set("style", ";".join(hiding) or element.get("style", ""))
