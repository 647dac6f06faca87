"""A question in its setting: the page, and the conversation so far."""

from dataclasses import dataclass
from functools import cached_property

from finreason.documents.page import Table
from finreason.errors import ProgramError
from finreason.features.page_view import PageView
from finreason.features.words import Word, split_words
from finreason.numeric import literal_value
from finreason.program import Program, Result, execute, run_steps

MAX_QUESTION_WORDS = 60
MAX_WORDS = 80  # with the earlier questions
MAX_AGE = 6


@dataclass(frozen=True)
class Exchange:
    """An earlier turn. When answering, its program is the model's own; in training it is the label."""

    question: str
    program: Program | None = None
    result: Result | None = None  # not rounded

    @classmethod
    def of(cls, question: str, program: Program | None, table: Table) -> "Exchange":
        if program is None:
            return cls(question)
        try:
            execute(program, table, allow_bare=True)
        except ProgramError:
            return cls(question)
        result = literal_value(program.bare) if program.bare else run_steps(program, table)[-1]
        return cls(question, program.pruned(), result)

    @cached_property
    def words(self) -> list[Word]:
        return split_words(self.question)[:MAX_QUESTION_WORDS]


@dataclass(frozen=True)
class Query:
    view: PageView
    question: str
    history: tuple[Exchange, ...] = ()

    @cached_property
    def recent(self) -> tuple[Exchange, ...]:
        """The earlier turns that are read, latest first: `recent[age - 1]`."""
        return self.history[::-1][:MAX_AGE]

    @cached_property
    def aged_words(self) -> tuple[list[Word], list[int]]:
        """The question's words and then the earlier questions', with the age of each (0 for its own)."""
        words = [word for word in split_words(self.question) if word.form != "?"][:MAX_QUESTION_WORDS]
        words.append(Word("?", ""))
        ages = [0] * len(words)
        for age, exchange in enumerate(self.recent, 1):
            words += exchange.words
            ages += [age] * len(exchange.words)
        return words[:MAX_WORDS], ages[:MAX_WORDS]
