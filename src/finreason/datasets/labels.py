"""What can be wrong with a label. The Great Expectations suites decide what follows from it."""

import contextlib
from dataclasses import dataclass, replace

from finreason.datasets.evidence import missing_operands
from finreason.datasets.records import Record
from finreason.datasets.stated import agrees
from finreason.errors import ProgramError
from finreason.program import execute, parse


@dataclass(frozen=True)
class LabelProblems:
    """Each field says what is wrong, or is None."""

    program_error: str | None = None
    wrong_result: str | None = None
    missing_operands: str | None = None
    other_stated_answer: str | None = None


def label_problems(record: Record, index: int) -> LabelProblems:
    turn = record.turns[index]
    if turn.program is None:
        only_context = turn.answer is None and index < len(record.turns) - 1
        return LabelProblems(None if only_context else "there is no program")
    try:
        program = parse(turn.program)
        result = execute(program, record.page.table, allow_bare=record.conversational)
    except ProgramError as error:
        return LabelProblems(str(error))
    labelled = round(turn.answer, 5) if isinstance(turn.answer, float) else turn.answer
    missing = missing_operands(record.page, [t.question for t in record.turns[: index + 1]], program)
    differs = turn.stated_answer is not None and agrees(turn.stated_answer, result) is False
    return LabelProblems(
        wrong_result=None if labelled in (None, result) else f"it gives {result}, not {turn.answer}",
        missing_operands=", ".join(dict.fromkeys(missing)) or None,
        other_stated_answer=f"{turn.stated_answer!r:.60} against {result}" if differs else None,
    )


def with_answers(record: Record) -> Record:
    """A label may give the program alone: its answer is then what the program gives."""
    turns = list(record.turns)
    for index, turn in enumerate(turns):
        if turn.program and turn.answer is None:
            with contextlib.suppress(ProgramError):  # validation reports it
                turns[index] = replace(turn, answer=execute(parse(turn.program), record.page.table, True))
    return replace(record, turns=tuple(turns))
