"""ArthModel's replies, and the verdicts on them. They are about no report, so they have their own tables."""

import json
import uuid
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

import sqlalchemy as sql

from finreason.ops.log.prediction_log import (
    CALCULATION_FEEDBACK,
    CALCULATIONS,
    FORMAT_VERSION,
    NotLogged,
    PredictionLog,
    check_version,
    during,
)

if TYPE_CHECKING:
    from finreason.arith.model import Calculation


class Verdict(NamedTuple):
    right: bool
    label: str | None = None  # the question with its right expression, as a line of a file of problems
    note: str = ""


class LoggedCalculation(NamedTuple):
    version: str
    question: str
    expression: str | None  # None without the calculator
    answer: float | None
    reply: str
    confidence: float
    formula: str | None = None
    percent: bool = False
    declined: bool = False
    fingerprint: str = ""  # of the bundle
    id: str = ""
    created_at: datetime | None = None
    verdict: Verdict | None = None  # the latest


def _insert(log: PredictionLog, table: sql.Table, content: dict[str, Any], **row: Any) -> None:
    row |= {"format_version": FORMAT_VERSION, "created_at": datetime.now(UTC).replace(tzinfo=None)}
    with log.writing() as connection:
        connection.execute(table.insert().values(**row, content=json.dumps(content)))


def record_calculation(
    log: PredictionLog, question: str, made: "Calculation", version: str, fingerprint: str = ""
) -> str:
    """Returns its id."""
    content = {name: value for name, value in vars(made).items() if name in LoggedCalculation._fields}
    content |= {"version": version, "question": question, "fingerprint": fingerprint}
    _insert(log, CALCULATIONS, content, id=(name := uuid.uuid4().hex[:20]))
    return name


def record_verdict(log: PredictionLog, logged: LoggedCalculation, verdict: Verdict) -> None:
    _insert(log, CALCULATION_FEEDBACK, verdict._asdict(), calculation_id=logged.id)


def _selected(log: PredictionLog, query: sql.Select[Any]) -> list[LoggedCalculation]:
    """The calculations that `query` selects, each with its latest verdict."""
    if not (rows := log.rows(query)):
        return []
    table, chosen = CALCULATION_FEEDBACK, query.subquery()
    given = log.rows(table.select().join(chosen, chosen.c.id == table.c.calculation_id).order_by(table.c.id))
    for row in (*rows, *given):
        check_version(row)
    verdicts = {row.calculation_id: Verdict(**json.loads(row.content)) for row in given}
    return [
        LoggedCalculation(
            **json.loads(row.content),
            id=row.id,
            created_at=row.created_at.replace(tzinfo=UTC),
            verdict=verdicts.get(row.id),
        )
        for row in rows
    ]


def find_calculation(log: PredictionLog, name: str) -> LoggedCalculation | None:
    found = _selected(log, CALCULATIONS.select().where(CALCULATIONS.c.id == name)) if name.isalnum() else []
    return found[0] if found else None


def get_calculation(log: PredictionLog, name: str) -> LoggedCalculation:
    if found := find_calculation(log, name):
        return found
    raise NotLogged(f"no calculation in the prediction log has the id {name!r}")


def judged_calculations(log: PredictionLog) -> list[LoggedCalculation]:
    """In the order of their latest verdicts."""
    table = CALCULATION_FEEDBACK
    query = CALCULATIONS.select().join(table).group_by(CALCULATIONS.c.id).order_by(sql.func.max(table.c.id))
    return _selected(log, query)


def calculations(
    log: PredictionLog, since: datetime | None, until: datetime | None, most: int
) -> tuple[int, list[LoggedCalculation]]:
    """How many there were, and a random draw of at most `most`."""
    query = CALCULATIONS.select().where(during(CALCULATIONS.c.created_at, since, until))
    counted = log.rows(sql.select(sql.func.count().label("total")).select_from(query.subquery()))
    return sum(row.total for row in counted), _selected(log, query.order_by(CALCULATIONS.c.id).limit(most))
