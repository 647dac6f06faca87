"""Which group each row stands under: "Net sales" for the row "Services"."""

import re
from dataclasses import dataclass
from decimal import Decimal

_NOT_A_GROUP = re.compile(
    r"\[(abstract|line items|roll forward|table)\]$|^contingencies$|^commitments and conting"
    r"|\d,\d{3},\d{3}|\d shares\b.*\b(none|no shares)\b",  # a line of the balance sheet that has no amount
    re.I,
)
_BARE_TOTAL = re.compile(r"(sub-?)?totals?", re.I)
_CASH_TOTAL = re.compile(r"(net |total )?cash\b.* activities|total .*ing activities", re.I)
_ACTIVITIES = re.compile(r"(operating|investing|financing) activities", re.I)
_INSIDE_PART = re.compile(r"non-?cash|reconcil|adjust|^changes|included", re.I)
_AFTER_ACTIVITIES = re.compile(r"effects? of .*exchange|net .*(crease|change)\)? in cash|supplemental", re.I)
_OF_SHARES = re.compile(r"per (\w+ )?share|average .*shares", re.I)
_SIDE = re.compile(r"assets|liabilities\b.*", re.I)  # of a balance sheet
_LONGEST_PARENT = 30  # a section also names the group around it, if that is short


@dataclass
class _Group:
    label: str
    indent: float
    has_rows: bool = False
    sum: Decimal = Decimal(0)
    indented: bool = False  # its first row is indented under it
    until_total: bool = False  # one of a cash flow statement's three parts, whatever the indents inside it


def _words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())} - {"total"}


def _closes(total: str, group: str) -> bool:
    """ "Total current assets" does not close "Assets"."""
    shared = _words(total) & _words(group)
    return bool(shared) and not (_SIDE.fullmatch(group) and "curre" in _words(total) - shared)


class Sections:
    """Fed a table's body from top to bottom. A group ends at its total, at a blank row or with its indent."""

    def __init__(self) -> None:
        self._open: list[_Group] = []
        self._sum = Decimal(0)
        self._after_blank = False
        self._after_group = False

    def blank(self) -> None:
        self._after_blank = True

    def group(self, label: str, indent: float) -> None:
        if _NOT_A_GROUP.search(label):
            return
        part = _ACTIVITIES.search(label) is not None and not _INSIDE_PART.search(label)
        if part or _AFTER_ACTIVITIES.match(label):
            self._leave_activities()
        if self._after_group and self._open:  # the first of two is a parent, and ends the parent before it
            parent = self._open.pop()
            self._open = [g for g in self._open if g.indent < parent.indent or g.until_total]
            if indent >= parent.indent or parent.until_total:
                self._open.append(parent)
        else:
            while self._open and self._open[-1].has_rows and self._open[-1].indent >= indent:
                if self._open[-1].until_total:
                    break
                self._open.pop()
        self._open = [*self._open[-8:], _Group(label, indent, until_total=part)]
        self._after_group, self._after_blank = True, False

    def row(self, label: str, indent: float, amount: Decimal | None) -> tuple[str, str]:
        """The row's label, which an unlabelled total takes from its group, and its section.

        `amount` is the row's first. It tells a group's total from the total of all groups.
        """
        bare = not label or _BARE_TOTAL.fullmatch(label) is not None
        total = bare or label.lower().startswith(("total", "subtotal", "sub-total"))
        cash_total = _CASH_TOTAL.match(label) is not None and not self._after_group
        if cash_total:
            self._open = [group for group in self._open if "activities" in group.label.lower()][:1]
        elif bare and self._open and not self._after_group and amount == self._sum != self._open[-1].sum:
            self._open = [group for group in self._open[:1] if _SIDE.fullmatch(group.label)]
        elif _AFTER_ACTIVITIES.match(label):
            self._leave_activities()
        while self._open and not cash_total and self._has_ended(self._open[-1], indent, total):
            self._open.pop()
        top = self._open[-1] if self._open else None
        parents = [
            group.label
            for group in self._open[-2:-1]
            if len(group.label) <= _LONGEST_PARENT or _OF_SHARES.search(group.label)
        ]
        section = ": ".join([*parents, top.label]) if top else ""
        if top and (cash_total or (total and not self._after_group and (bare or _closes(label, top.label)))):
            self._open.pop()
        elif top and self._after_group:
            top.indented, top.has_rows = indent > top.indent, True
        if amount and not total:
            self._sum += amount
            if top:
                top.sum += amount
        if not label:
            label = "Total" if not top else top.label if self._after_group else f"Total {top.label}"
        self._after_group = self._after_blank = False
        return label, section

    def _leave_activities(self) -> None:
        start = next((at for at, group in enumerate(self._open) if group.until_total), None)
        self._open = self._open[:start]

    def _has_ended(self, group: _Group, indent: float, total: bool) -> bool:
        if not group.has_rows or group.until_total:
            return False
        if total:  # a total may stand as far left as its group's label
            return group.indented and indent < group.indent
        return indent <= group.indent if group.indented else self._after_blank
