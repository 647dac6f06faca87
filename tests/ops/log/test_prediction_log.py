from datetime import UTC, datetime, timedelta

import pytest

from finreason.answering.answer import Answer, Evidence
from finreason.errors import InputError
from finreason.ops.log.prediction_log import ANSWERS, REPORTS, NotLogged, PredictionLog
from finreason.readers import read_report_bytes

REPORT = read_report_bytes("café.csv", b'(in millions)\nItem,2024,2023\nRevenue,"$1,250",(980)\n')
CELL = Evidence("1250", "cell", "Revenue, 2024", "line 3, column 2", 0, 1, 1)
ANSWER = Answer(
    "Revenue'); DROP TABLE answers; --\0", 1250.0, "$1,250 million", "1250", 0.9, (CELL,), (), ("table_1",), 0
)


def age(log, days):
    then = datetime.now(UTC).replace(tzinfo=None) - timedelta(days=days)
    with log.engine.begin() as connection:
        connection.execute(ANSWERS.update().values(created_at=then))
        connection.execute(REPORTS.update().values(stored_at=then))


def test_what_was_stored_comes_back_whole():
    first, second = PredictionLog().record(REPORT, [ANSWER, ANSWER], "3", seconds=0.5)
    log = PredictionLog()
    assert log.answers() == [first, second] == [log.get(first.id), log.get(second.id)]
    assert (second.earlier, second.history, second.seconds) == ((first.id,), (ANSWER.question,), 0.25)
    assert (log.report(first.report_id), log.page(first)) == (REPORT, REPORT.excerpts[0].page)


def test_the_latest_verdict_counts():
    log = PredictionLog()
    (logged,) = log.record(REPORT, [ANSWER], "1")
    log.add_feedback(logged.id, True)
    latest = log.add_feedback(logged.id, False, value="270", candidates=[(0, "add(1250, -980)")])
    assert log.feedback() == [latest] and latest.candidates == ((0, "add(1250, -980)"),)


def test_pruning_keeps_what_is_recent_and_what_feedback_needs():
    log = PredictionLog()
    (forgotten,) = log.record(read_report_bytes("other.csv", b"Item,2024\nCosts,5\n"), [ANSWER], "1")
    first, judged, _ = log.record(REPORT, [ANSWER] * 3, "1")
    log.add_feedback(judged.id, True)
    age(log, 100)
    (recent,) = log.record(read_report_bytes("new.csv", b"Item,2024\nCosts,7\n"), [ANSWER], "1")
    assert log.prune(90) == 2
    assert [item.id for item in log.answers()] == [first.id, judged.id, recent.id]
    assert log.report(judged.report_id) == REPORT
    with pytest.raises(NotLogged):
        log.report(forgotten.report_id)


def test_a_newer_format_is_refused():
    log = PredictionLog()
    (logged,) = log.record(REPORT, [ANSWER], "1")
    with log.engine.begin() as connection:
        connection.execute(ANSWERS.update().values(format_version=3))
    with pytest.raises(InputError, match="format version 3 needs a newer finreason"):
        log.get(logged.id)
