"""A generator's score on held-out pages while it trains. Earlier turns are given their labels."""

from collections.abc import Sequence

from finreason.answering.candidates import propose
from finreason.errors import ProgramError
from finreason.models.generator import Generator
from finreason.models.retriever import Retriever
from finreason.models.storage import Design
from finreason.program import Program, Result, execute
from finreason.program.grammar import DECLINE
from finreason.training.lessons import Lesson
from finreason.training.likelihood import offers


def result_of(program: Program | None, lesson: Lesson) -> Result | None:
    try:
        return execute(program, lesson.query.view.page.table, allow_bare=True) if program else None
    except ProgramError:
        return None


class Holdout:
    def __init__(self, lessons: Sequence[Lesson], retrievers: Sequence[Retriever], design: Design) -> None:
        self.choices = offers(lessons, retrievers, design, gold=False)
        self.answers = [result_of(lesson.program, lesson) for lesson in lessons]

    def measure(self, model: Generator) -> dict[str, float]:
        proposals = propose([model], self.choices, 4, [(DECLINE,)] * len(self.choices))
        right = [
            bool(proposal.candidates) and proposal.candidates[0].result == answer
            for proposal, answer in zip(proposals, self.answers, strict=True)
        ]
        return {"holdout_accuracy": sum(right) / len(right)} if right else {}
