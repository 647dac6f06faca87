"""What a filing's inline XBRL says of its figures and of itself."""

from typing import NamedTuple


class Tag(NamedTuple):
    concept: str  # "us-gaap:Revenues"
    start: str  # an ISO date; empty for an instant
    end: str
    dimensions: str  # "axis=member" pairs with spaces between; empty for the whole company
    value: float  # in whole units, with the concept's own sign


class Cover(NamedTuple):
    """Every field is empty in a file without tags."""

    company: str = ""
    cik: str = ""  # the SEC's number for the company, without leading zeros
    ticker: str = ""
    form: str = ""  # "10-K"
    fiscal_year: str = ""  # in the filer's own naming
    fiscal_period: str = ""  # "FY", "Q2"
