"""One result for each question: all that summaries, the gate and comparisons need."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Protocol

from finreason.answering.answer import Answer
from finreason.datasets.records import Record, Turn
from finreason.errors import ProgramError
from finreason.evaluation.scoring import labelled, mark, require_labels
from finreason.files import read_lines, write_lines
from finreason.program import parse

FORMAT_VERSION = 2  # version 1 had no results on whole filings
FILINGS = "filings"  # the source of those
CONFIDENT = 0.8  # from here up, a user is likely to take an answer on trust


class Predictor(Protocol):
    def predict(self, records: Sequence[Record], gold_facts: bool = False) -> list[list[Answer]]: ...


@dataclass(frozen=True)
class Result:
    id: str  # the turn's
    record: str
    source: str
    page: str  # the unit that is resampled: for a whole filing, its company
    right: bool  # by execution
    program_right: bool = False
    confidence: float = 0.0
    stage: str | None = None
    steps: int = 0  # of the gold program
    facts_from: str = "none"  # where the gold facts stand: "table", "text", "both" or "none"
    turn: int | None = None  # from 0; None for a single question
    gold_facts: int = 0
    found_at_3: int = 0  # gold facts among the answer's first 3
    found_at_5: int = 0
    question: str = ""
    program: str | None = None
    gold_program: str | None = None  # for a whole filing, the right figures
    # The rest is for questions on whole filings, the only ones that a model may decline.
    kind: str | None = None  # of question
    tagged: bool | None = None  # the model was given the filing's tags
    declined: bool = False  # which is right if the filing holds no answer

    @property
    def on_filing(self) -> bool:
        return self.kind is not None

    @property
    def wrong(self) -> bool:
        return not (self.right or self.declined)

    @property
    def confidently_wrong(self) -> bool:
        return self.wrong and self.confidence >= CONFIDENT


def evaluate(answerer: Predictor, records: Sequence[Record], gold_facts: bool = False) -> list[Result]:
    """Answer from retrieved facts and the model's own earlier answers, unless `gold_facts` is set."""
    require_labels(records, "evaluation data")
    return results_of(records, answerer.predict(records, gold_facts=gold_facts))


def results_of(records: Sequence[Record], answers: Sequence[Sequence[Answer]]) -> list[Result]:
    results = []
    for record, replies in zip(records, answers, strict=True):
        for index, (turn, reply) in enumerate(zip(record.turns, replies, strict=True)):
            if not labelled(turn):
                continue  # it is there as context for a later turn
            right, program_right = mark(reply.program, record, index) or (False, False)
            gold = set(turn.evidence)
            kinds = {fact.partition("_")[0] for fact in gold}
            results.append(
                Result(
                    id=record.turn_id(index),
                    record=record.id,
                    source=record.source,
                    page=record.page.id,
                    right=right,
                    program_right=program_right,
                    confidence=float(reply.confidence),
                    stage=record.stage,
                    steps=_steps(turn),
                    facts_from="both" if len(kinds) > 1 else next(iter(kinds), "none"),
                    turn=index if record.conversational else None,
                    gold_facts=len(gold),
                    found_at_3=len(gold.intersection(reply.facts[:3])),
                    found_at_5=len(gold.intersection(reply.facts[:5])),
                    question=turn.question,
                    program=reply.program,
                    gold_program=turn.program,
                )
            )
    return results


def _steps(turn: Turn) -> int:
    try:
        return len(parse(turn.program or "").steps)
    except ProgramError:
        return 0


def save_results(path: Path, results: Iterable[Result]) -> None:
    write_lines(path, map(asdict, results), format_version=FORMAT_VERSION)


def load_results(path: Path) -> list[Result]:
    return read_lines(path, FORMAT_VERSION, Result, "an evaluation result")
