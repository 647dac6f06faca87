"""Answering with a prompted language model. Its bundle holds a retriever, the address and the prompt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from finreason.answering.answer import Answer
from finreason.answering.explanation import declined, explained, with_figures
from finreason.answering.search import ReportIndex, asked_of
from finreason.config import build
from finreason.datasets.records import Record
from finreason.documents.report import Excerpt, Report
from finreason.features.items import Item
from finreason.features.page_view import PageView
from finreason.features.query import Exchange, Query
from finreason.models.bundle import PROMPTED, read_manifest, verify
from finreason.models.llm import Caller, Endpoint, Prompt, inputs_of, program_in
from finreason.models.numpy.loading import load_scorers
from finreason.models.retrieval import best_first, score_facts
from finreason.numeric import literal_value
from finreason.program import Program, Step, execute, parse
from finreason.program.syntax import cited


def _citing(program: Program, items: dict[float, Item]) -> Program:
    """A language model writes bare numbers, so their places are found by value."""

    def cite(text: str) -> str:
        item = items.get(literal_value(text) or 0.0) if text in program.literals() else None
        return cited(text, item) if item else text

    steps = tuple(Step(op, cite(left), cite(right)) for op, left, right in program.steps)
    return Program(steps, program.bare and cite(program.bare))


class PromptedAnswerer:
    """Its confidence is the same for every answer: its accuracy on held-out pages."""

    threshold = 0.0

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self.manifest, where = manifest, str(folder / "manifest.json")
        self._endpoint = build(Endpoint, manifest["endpoint"], f"{where}: endpoint")
        self._prompt = build(Prompt, manifest["prompt"], f"{where}: prompt")
        self._retrievers, self._caller = load_scorers(folder / "retriever"), Caller(self._endpoint)

    @classmethod
    def load(cls, folder: Path) -> "PromptedAnswerer":
        manifest = read_manifest(folder, PROMPTED)
        verify(folder, manifest)
        return cls(folder, manifest)

    def predict(self, records: Sequence[Record], gold_facts: bool = False) -> list[list[Answer]]:
        return [self._converse(Excerpt(r.page), 0, [turn.question for turn in r.turns]) for r in records]

    def ask(
        self, report: Report, questions: str | Sequence[str], corrected: Mapping[int, str] | None = None
    ) -> list[Answer]:
        """The whole conversation is on the excerpt that matches its first question best."""
        questions = asked_of(report, questions)
        number = int(ReportIndex(report).scores(questions[:1]).argmax())
        return self._converse(report.excerpts[number], number, questions, corrected)

    def _converse(
        self, excerpt: Excerpt, number: int, questions: list[str], corrected: Mapping[int, str] | None = None
    ) -> list[Answer]:
        view, answers = PageView(excerpt.page), list[Answer]()
        history: tuple[Exchange, ...] = ()
        for question in questions:
            query = Query(view, question, history)
            facts = best_first(score_facts(self._retrievers, [query])[0])
            facts = facts[: self._endpoint.facts]
            program = program_in(self._caller.write(self._prompt, inputs_of(query, facts)), query)
            right = (corrected or {}).get(len(answers))
            history += (Exchange.of(question, parse(right) if right else program, view.page.table),)
            names = tuple(map(view.fact_name, facts))
            answer = declined(question, "no program executes")
            if program:
                items = {i.value: i for fact in facts[::-1] for i in view.operands(fact).items if i.literal}
                program = with_figures(_citing(program, items), excerpt, number, view)
                answer = explained(
                    question, execute(program, excerpt.page.table, True), program, excerpt.page.table
                )
                answer = replace(answer, confidence=self.manifest["accuracy"])
            answers.append(replace(answer, facts=names, excerpt=number))
        return answers
