"""Marking ArthModel. An arithmetic question is right if its reply states the right figure and no other."""

import re
from collections.abc import Sequence

from finreason.arith.model import ArthModel, Calculation
from finreason.datasets.records import Record
from finreason.evaluation import Result

_FIGURE = re.compile(r"-?\d[\d,]*(?:\.\d+)?%?")


def figures_in(reply: str) -> list[str]:
    return [figure.replace(",", "") for figure in _FIGURE.findall(reply)]


def mark(record: Record, calculation: Calculation) -> Result:
    """A general instruction is right if the calculator stays off."""
    (turn,) = record.turns
    right = (
        figures_in(calculation.reply) == [turn.stated_answer] if turn.program else not calculation.expression
    )
    return Result(
        *(record.id, record.id, record.source, record.page.id),
        right=right,
        program_right=calculation.expression == turn.program,
        confidence=calculation.confidence,
        steps=(turn.program or "").count(" ") // 2,
        question=turn.question,
        program=calculation.expression,
        gold_program=turn.program,
    )


def evaluate(model: ArthModel, records: Sequence[Record]) -> list[Result]:
    calculations = model.calc([record.turns[0].question for record in records], reply_to_others=False)
    return [mark(*pair) for pair in zip(records, calculations, strict=True)]


def headlines(results: Sequence[Result]) -> dict[str, float]:
    arithmetic = [result.right for result in results if result.gold_program]
    routed = [bool(result.program) == bool(result.gold_program) for result in results]
    return {"exact": sum(arithmetic) / len(arithmetic), "routing": sum(routed) / len(routed)}
