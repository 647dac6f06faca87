"""What a filing's tags say of the whole company."""

from finreason.documents.report import Report
from finreason.documents.tags import Tag

Facts = dict[tuple[str, str, str], float]  # by concept without its prefix, start and end


def tags_of(report: Report) -> list[Tag]:
    return [tag for excerpt in report.excerpts for _, _, tag in excerpt.tags]


def company_facts(report: Report) -> Facts:
    """The us-gaap figures without a dimension. Of one that a second table rounds, the exact one."""
    tags = [tag for tag in tags_of(report) if not tag.dimensions and tag.concept.startswith("us-gaap:")]
    tags.sort(key=lambda tag: len(f"{tag.value:.6f}".rstrip("0").replace(".", "").strip("-0")))
    return {(tag.concept.removeprefix("us-gaap:"), tag.start, tag.end): tag.value for tag in tags}


def report_date(facts: Facts) -> str:
    """The day of the latest balance sheet, else the end of the latest span, else empty."""
    balances = [end for concept, _, end in facts if concept == "Assets"]
    return max(balances or [end for _, start, end in facts if start], default="")
