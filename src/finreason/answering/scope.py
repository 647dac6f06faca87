"""Whether an answer is about what was asked, and not about a neighbouring year or line."""

from finreason.answering.engine import Attempt
from finreason.answering.search import ReportIndex
from finreason.models.items import Item, Kind
from finreason.models.spelling import sources
from finreason.models.words import loose, years_of


def _operands(attempt: Attempt) -> list[Item]:
    proposal = attempt.proposal
    return [item for best in proposal.candidates[:1] for _, item in sources(best.prefix, proposal.choices)]


def missing_from(attempt: Attempt, index: ReportIndex) -> str:
    """Why the answer cannot stand, whatever the model's confidence; empty if it can."""
    if not attempt.proposal.candidates:
        return "no program executes"
    words, ages = attempt.query.aged_words
    cells = [item for item in _operands(attempt) if item.kind == Kind.CELL]
    if cells and all(cell.year for cell in cells):
        table = attempt.query.view.table
        known = {year for text in (*table.headers, *table.labels, *table.sections) for year in years_of(text)}
        if len(cells) == len(_operands(attempt)) and (
            absent := set(years_of(words[: ages.count(0)])) - known
        ):
            return f"found no such figure for {min(absent)}"
    return ""


def unasked_share(attempt: Attempt) -> float:
    """The share of the operands' labels and sections that the conversation never mentions."""
    asked = {loose(word.key) for word in attempt.query.aged_words[0] if word.key} | {"~total"}
    table = attempt.query.view.table
    shares = []
    for item in _operands(attempt):
        if item.row >= 0:
            keys = {loose(word.key) for word in table.labels[item.row] + table.sections[item.row] if word.key}
            shares.append(len(keys - asked) / max(len(keys), 1))
        elif item.kind == Kind.MENTION:
            shares.append(0.5)
    return sum(shares) / len(shares) if shares else 0.0
