"""Answering with a prompted language model. Its bundle holds a retriever, the address and the prompt."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from finreason.answering.answer import Answer
from finreason.answering.explanation import display, evidence_for, plain_steps, unit_of
from finreason.answering.search import ReportIndex, asked_of
from finreason.config import build
from finreason.datasets.records import Record
from finreason.documents.report import Excerpt, Report
from finreason.features.page_view import PageView
from finreason.features.query import Exchange, Query
from finreason.models.bundle import PROMPTED, read_manifest, verify
from finreason.models.llm import Caller, Endpoint, Prompt, inputs_of, program_in
from finreason.models.numpy.loading import load_scorers
from finreason.models.retrieval import best_first, score_facts
from finreason.numeric import literal_value
from finreason.program import execute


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

    def ask(self, report: Report, questions: str | Sequence[str]) -> list[Answer]:
        """The whole conversation is on the excerpt that matches its first question best."""
        questions = asked_of(report, questions)
        number = int(ReportIndex(report).scores(questions[:1]).argmax())
        return self._converse(report.excerpts[number], number, questions)

    def _converse(self, excerpt: Excerpt, number: int, questions: list[str]) -> list[Answer]:
        view, answers = PageView(excerpt.page), []
        history: tuple[Exchange, ...] = ()
        for question in questions:
            query = Query(view, question, history)
            facts = best_first(score_facts(self._retrievers, [query])[0])
            facts = facts[: self._endpoint.facts]
            program = program_in(self._caller.write(self._prompt, inputs_of(query, facts)), query)
            history += (Exchange.of(question, program, view),)
            names = tuple(map(view.fact_name, facts))
            if program is None:
                reason = "I can't tell: no program executes"
                answers.append(Answer(question, None, reason, None, 0.0, facts=names, excerpt=number))
                continue
            items = {
                item.value: item for fact in facts[::-1] for item in view.operands(fact).items if item.literal
            }
            found = [
                (text, items.get(literal_value(text) or 0.0)) for text in dict.fromkeys(program.literals())
            ]
            evidence = tuple(evidence_for(text, item, excerpt, number) for text, item in found if item)
            result = execute(program, excerpt.page.table, allow_bare=True)
            shown = display(result, program, {e.text: unit_of(e, excerpt, view) for e in evidence}, question)
            steps, confidence = plain_steps(program, excerpt.page.table), self.manifest["accuracy"]
            answers.append(
                Answer(question, result, shown, str(program), confidence, evidence, steps, names, number)
            )
        return answers
