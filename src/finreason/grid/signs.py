"""The grid's sign convention: a cost or a payment is positive, however its report prints it."""

import re

from finreason.answering.answer import Answer
from finreason.documents.report import Report
from finreason.numeric import cell_value

_COST = re.compile(
    r"\b(costs?|expenses?|capex|expenditures?|purchases?|payments?|paid|repurchases?|buybacks?|dividends"
    r"|depreciation|amorti[sz]ation|tax(es)?|provision|cogs|r&d|sg&a|research)\b"
)
_NOT_A_COST = re.compile(
    r"\b(income(?! tax)|earnings|profit|loss|before|after|flows?|change|deferred|benefit|assets?)\b"
)
_COST_IN_BRACKETS = re.compile(r"\((expenses?|provision|costs?|charges?)\b")  # "Tax (expense) benefit"
_MAY_BE_A_GAIN = re.compile(r"benefit|credit|gain|recover|refund|\(income")


def sign_for(row: str, answer: Answer, report: Report) -> int:
    """-1 if the answer is a cost that was looked up with the wrong sign. A tax benefit stays negative."""
    asked = row.lower()
    if not _COST.search(asked) or _NOT_A_COST.search(asked) or [e.kind for e in answer.evidence] != ["cell"]:
        return 1
    item = answer.evidence[0]
    excerpt = report.excerpts[item.excerpt]
    label, *cells = excerpt.page.table[item.row or 0]
    printed = cell_value(cells[(item.column or 0) - 1]) or 0.0
    if not isinstance(answer.answer, float) or abs(answer.answer) != abs(printed):
        return 1
    tags = [tag for r, c, tag in excerpt.tags if (r, c) == (item.row, item.column)]
    if _COST_IN_BRACKETS.search(label.lower()):
        cost = -printed
    elif tags:
        cost = abs(printed) if tags[0].value > 0 else printed
    elif all((cell_value(cell) or 0.0) <= 0 for cell in cells) and not _MAY_BE_A_GAIN.search(label.lower()):
        cost = abs(printed)
    else:
        return 1
    return -1 if cost * answer.answer < 0 else 1
