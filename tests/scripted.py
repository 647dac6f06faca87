"""Data and results for versions whose skill a test chooses."""

from finreason.datasets.sample import sample_records
from finreason.evaluation import Result

TRAIN, DEV = sample_records("train", 3), sample_records("dev", 30)


def scripted(records, skill):
    """Results that are right for the first `skill` of the pages."""
    pages = list(dict.fromkeys(record.page.id for record in records))
    return [
        Result(
            r.turn_id(i),
            r.id,
            r.source,
            r.page.id,
            pages.index(r.page.id) < skill * len(pages),
            question=turn.question,
        )
        for r in records
        for i, turn in enumerate(r.turns)
    ]
