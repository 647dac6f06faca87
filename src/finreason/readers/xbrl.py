"""The inline XBRL tags of an HTML filing."""

import re
from typing import Any

from finreason.documents.tags import Cover, Tag

_COVER = ("EntityRegistrantName", "EntityCentralIndexKey", "TradingSymbol", "DocumentType")
_FOCUS = ("DocumentFiscalYearFocus", "DocumentFiscalPeriodFocus")


def _text(element: Any) -> str:
    return " ".join("".join(element.itertext()).split())


class Tags:
    """Over a document that lxml's HTML parser has read, which writes every name in lower case."""

    def __init__(self, root: Any) -> None:
        self._contexts: dict[str, tuple[str, str, str]] = {}
        for context in root.iter("xbrli:context", "context"):
            parts = [(part.tag.rpartition(":")[2], part) for part in context.iter()]
            dates = {name: _text(part) for name, part in parts if name in ("startdate", "enddate", "instant")}
            members = (
                f"{part.get('dimension')}={_text(part)}" for name, part in parts if name.endswith("member")
            )
            end = dates.get("enddate") or dates.get("instant", "")
            self._contexts[context.get("id")] = dates.get("startdate", ""), end, " ".join(sorted(members))
        facts = {fact.get("name"): fact for fact in list(root.iter("ix:nonnumeric"))[::-1]}
        company, cik, *rest = (
            _text(facts[f"dei:{name}"]) if f"dei:{name}" in facts else "" for name in (*_COVER, *_FOCUS)
        )
        self.cover = Cover(company, cik.lstrip("0"), *rest)

    def of(self, cell: Any) -> Tag | None:
        """None unless the cell holds exactly one tagged figure."""
        facts = [fact for fact in cell.iter("ix:nonfraction") if fact.getparent().tag != "ix:nonfraction"]
        if len(facts) != 1 or (context := self._contexts.get(facts[0].get("contextref"))) is None:
            return None
        fact = facts[0]
        mark = "," if re.search("comma-?decimal", fact.get("format", "")) else "."
        digits = re.sub(rf"[^\d{mark}]", "", _text(fact)).replace(",", ".")
        if not digits and re.search(r"\w", _text(fact)) and "zero" not in fact.get("format", ""):
            return None  # a number in words
        try:
            value = float(f"{fact.get('sign', '')}{digits or 0}e{fact.get('scale', 0)}")
        except ValueError:
            return None
        return Tag(fact.get("name", ""), *context, value)
