"""A table's title, from the lines above it."""

import re

from finreason.readers.wording import names_period

QUALIFIER = r"(?:un-?)?audited|continued|restated|(?:accrual|cash) basis"
_STATEMENT = re.compile(
    r"(?:(?:unaudited|condensed|consolidated|consolidating|combined|interim|standalone|group) )*"
    r"(?:balance sheets?|statements? of (?!the\b|\w+ accounting)\w|(?:comprehensive )?income statements?"
    r"|cash flows? statements?|profit (?:and|&) loss)",
    re.I,
)
RUNNING = re.compile(r"\(|table of contents|(see (the )?(accompanying )?)?notes to .*statements", re.I)
_LEGAL_FORM = r"\b(?:inc|corp|corporation|co|company|companies|subsidiaries|ltd|limited|llc|plc|l\.?p)\b\.?"
_COMPANY_FIRST = re.compile(rf".*{_LEGAL_FORM}[ ,:–—-]+", re.I)
_AFTER_NAME = re.compile(
    rf"[ –—-]*\((?:{QUALIFIER}|[^)]*(?:illions|ousands))[^)]*\)| - USD\b.*|[ –—-]+(?:{QUALIFIER})$", re.I
)
_SAYS_NOTHING = re.compile(rf".*{_LEGAL_FORM}|assets|liabilities\b.*", re.I)


def statement_name(line: str) -> str:
    """ "Balance Sheets" from "Acme Inc. Balance Sheets (Unaudited)"; empty unless it names a statement."""
    if len(line) > 200 or line.endswith("."):
        return ""
    if not _STATEMENT.match(line) and (company := _COMPANY_FIRST.match(line)):
        line = line[company.end() :]
    return _AFTER_NAME.sub("", line).rstrip(": ") if _STATEMENT.match(line) else ""


def statement_title(lines: list[str], dated: bool) -> str:
    """The last statement that the lines name, with any later line that narrows it, such as a segment.

    `dated` is whether the table's own headers give the years, so that a line of dates adds nothing.
    """
    for at in reversed(range(len(lines))):
        if name := statement_name(lines[at]):
            later = (line for line in lines[at + 1 :] if not _SAYS_NOTHING.fullmatch(line))
            return " — ".join([name, *(line for line in later if not (dated and names_period(line)))])
    return ""
