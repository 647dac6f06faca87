"""The benchmarks' two measures of a predicted program, and the scorer of leaderboard files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from finreason.datasets.records import Record, Turn
from finreason.errors import InputError, ProgramError
from finreason.files import read_json
from finreason.program import equivalent, execute, parse

Prediction = str | Sequence[str] | None


@dataclass(frozen=True)
class Score:
    total: int
    missing: int  # gold questions with no prediction: they count as wrong
    unknown: int  # predictions for no gold question: they are ignored
    invalid: int  # predictions that do not parse or execute
    execution_correct: int
    program_correct: int
    conversations: int
    conversations_correct: int


def mark(predicted: Prediction, record: Record, index: int) -> tuple[bool, bool] | None:
    """Whether it gives the turn's answer, and whether it is the turn's program; None if it is invalid."""
    turn = record.turns[index]
    try:
        program = parse(predicted or "")
        result = execute(program, record.page.table, allow_bare=record.conversational)
    except ProgramError:
        return None
    answer = round(turn.answer, 5) if isinstance(turn.answer, float) else turn.answer
    try:
        gold = parse(turn.program or "")
        if answer is None:
            answer = execute(gold, record.page.table, allow_bare=True)
    except ProgramError:
        return result == answer, False
    return result == answer, equivalent(gold, program)


def labelled(turn: Turn) -> bool:
    return turn.answer is not None or turn.program is not None


def require_labels(records: Sequence[Record], where: str) -> None:
    """Earlier turns of a conversation may be unlabelled context. They are not scored."""
    for record in records:
        if not labelled(record.turns[-1]):
            raise InputError(f"{where}: {record.id} has no label to score against")


def score(predictions: dict[str, Prediction], records: Sequence[Record]) -> Score:
    scored = [(r, [index for index, turn in enumerate(r.turns) if labelled(turn)]) for r in records]
    names = [record.turn_id(index) for record, indices in scored for index in indices]
    missing = sum(name not in predictions for name in names)
    marks = [
        [mark(predictions.get(r.turn_id(index)), r, index) for index in indices] for r, indices in scored
    ]
    valid = [found for turns in marks for found in turns if found]
    conversations = [turns for record, turns in zip(records, marks, strict=True) if record.conversational]
    return Score(
        total=len(names),
        missing=missing,
        unknown=len(predictions.keys() - set(names)),
        invalid=len(names) - missing - len(valid),
        execution_correct=sum(right for right, _ in valid),
        program_correct=sum(same for _, same in valid),
        conversations=len(conversations),
        conversations_correct=sum(all(found and found[0] for found in turns) for turns in conversations),
    )


def read_predictions(path: Path) -> dict[str, Prediction]:
    """The leaderboard format: a list of `{"id": ..., "predicted": [token, ...]}`."""
    entries = read_json(path)
    if not isinstance(entries, list):
        raise InputError(f"{path}: expected a list of objects with `id` and `predicted`")
    predictions: dict[str, Prediction] = {}
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict) or type(entry.get("id")) not in (str, int) or "predicted" not in entry:
            raise InputError(f"{path}: entry {number}: expected an object with `id` and `predicted`")
        if predictions.setdefault(str(entry["id"]), entry["predicted"]) != entry["predicted"]:
            raise InputError(f"{path}: entry {number}: a second, different prediction for {entry['id']}")
    return predictions
