"""Questions about one report, answered from working tables."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from finreason.answering.answer import Answer
from finreason.answering.explanation import display, evidence_of, explained
from finreason.answering.working.fit import COUNTS_PERIODS, WANTS_NAME, without_threshold
from finreason.answering.working.follow_ups import made_whole
from finreason.answering.working.formulas import mentions
from finreason.answering.working.lines import Finder, Unanswerable
from finreason.answering.working.naming import Namer
from finreason.answering.working.question.reader import read_question
from finreason.answering.working.question.reading import Reading, strange_words
from finreason.answering.working.ranking import ranked_lines
from finreason.answering.working.solving import Generator, Solution, Solver
from finreason.answering.working.tokens import wanted_places, wanted_power
from finreason.answering.working.values import Evaluator, in_power
from finreason.documents.figures import Unit
from finreason.documents.report import Report
from finreason.errors import ProgramError
from finreason.features.lines.index import LineIndex
from finreason.features.lines.matching import mention_of
from finreason.models.design import load_design
from finreason.models.line_retriever import LineRetriever
from finreason.models.numpy.loading import load_pointers
from finreason.program import Program, execute

LEAST_CONFIDENCE = 0.65  # below it, about every second answer on the dev companies was wrong
_SKIPPED = 0.78  # of the confidence, for each word that is not known and seems to narrow nothing


@dataclass(frozen=True)
class LineModels:
    """The part of a bundle under lines/."""

    retriever: LineRetriever
    generator: Generator

    @classmethod
    def load(cls, folder: Path) -> "LineModels":
        design = load_design(folder / "generator")
        generator = Generator(load_pointers(folder / "generator", design), design.vocabulary)
        return cls(LineRetriever.load(folder / "retriever"), generator)

    def namer(self, report: Report) -> Namer:
        """All that is worked out once for a report."""
        return Namer(Finder(self.retriever, LineIndex(report, self.retriever.classify)))


class Conversation:
    def __init__(self, models: LineModels, namer: Namer) -> None:
        self._generator, self._namer = models.generator, namer
        self._evaluate = Evaluator(namer.finder)
        self._turns: list[Reading] = []  # those that were understood, each with its periods settled
        # Whether the last question named a standard line, for which a whole report's tables were searched.
        self.searched_tables = False
        self._last: tuple[Solver, Solution] | None = None

    def ask(self, question: str) -> tuple[Answer, Program]:
        """Raises Unanswerable."""
        self._last = None
        reading = read_question(self._namer, question)
        standard = any(one.line for token in reading.terms for one in mentions(token.term))
        self.searched_tables = standard and not self._namer.finder.index.is_sheet
        if COUNTS_PERIODS.search(reading.text):
            raise Unanswerable("it does not count periods")
        try:
            solution = ranked_lines(reading, self._evaluate) or self._solve(
                made_whole(reading, self._turns, self._namer)
            )
            if WANTS_NAME.search(reading.text) and not solution.label:
                raise Unanswerable("it asks for a name, and only a figure was found")
            power, value = wanted_power(question), solution.value
            if power is not None and value.unit and (value.unit.power or value.unit.currency):
                value = in_power(value, power)
            program = value.program.pruned()
            result = execute(program, allow_bare=True)
        except Unanswerable as refusal:  # the text of a report gives figures, and never a name
            raise replace(refusal, final=refusal.final or bool(WANTS_NAME.search(reading.text))) from None
        except ProgramError as error:
            raise Unanswerable(f"the calculation fails at {error}") from error
        if solution.probability < LEAST_CONFIDENCE:
            offered = tuple(dict.fromkeys(line.series.label for line in value.lines))
            final = not self._namer.finder.index.is_sheet
            raise Unanswerable("too unsure of any answer in this report", offered, final)
        answer, unit = explained(question, result, program, ()), value.unit or Unit()
        wording = (
            " ".join([self._turns[-1].text, *re.findall(r"(?i)percent|%", question)])
            if self._last
            else question
        )
        compared = (
            evidence_of(one.source) for other in solution.compared for one in other.program.citations()
        )
        answer = replace(
            answer,
            answer=solution.label or result,
            display=solution.label
            or display(result, unit, wording, bool(program.bare), wanted_places(question)),
            confidence=round(solution.probability, 4),
            evidence=tuple(dict.fromkeys([*answer.evidence, *compared])),
            excerpt=answer.evidence[0].excerpt,
            definition="; ".join(dict.fromkeys(value.definitions)),
            currency=unit.currency,
            power=unit.power,
            follows=bool(self._turns and self._last and self._turns[-1].follows),
        )
        facts = (f"table_{item.row}" for item in answer.evidence if item.excerpt == answer.excerpt)
        return replace(answer, facts=tuple(dict.fromkeys(facts))), program

    def _solve(self, reading: Reading) -> Solution:
        strange, skipped = strange_words(reading._replace(tokens=without_threshold(reading)[0]))
        if strange:
            self._turns = []
            named = [
                t.text for t in reading.tokens if t.term is not None or t.word in ("expense", "expenses")
            ]
            near = self._namer.finder.nearest(mention_of(" ".join([*strange, *named])))
            raise Unanswerable(f"found nothing in this report for “{' '.join(strange)}”", near, final=False)
        solver = Solver(reading, self._evaluate)
        self._turns.append(reading._replace(tokens=solver.frame.tokens))
        self._last = solver, solver.solve(self._generator)
        return self._last[1]._replace(probability=self._last[1].probability * _SKIPPED**skipped)

    def correct(self, program: Program) -> None:
        """If the last turn looked one figure up, later turns use this in its place."""
        if (
            self._last
            and len((solver := self._last[0]).rows) == 1
            and len(solver.frame.periods) < 2
            and solver.looked_up
        ):
            period = (*solver.frame.periods, solver.latest)[0]
            self._evaluate.corrected[solver.rows[0].term, period] = self._last[1].value._replace(
                program=program
            )
