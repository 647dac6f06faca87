"""What the DAGs share. Heavy imports stay inside tasks, so that each file parses quickly."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from airflow.sdk import Asset, CronTriggerTimetable, task
from airflow.sdk.exceptions import AirflowFailException

from finreason.ops import stages

PREPARED = Asset("finreason_prepared_data")
REGISTERED = Asset("finreason_registered_model")
DRIFT = Asset("finreason_drift")
CORRECTIONS = Asset("finreason_corrections")


def report_failure(context: Any) -> None:
    from finreason.ops.webhook import notify

    failed = context["task_instance"]
    where = {"dag": failed.dag_id, "task": failed.task_id, "run": failed.run_id}
    cause = context.get("exception") or "its worker stopped answering"
    notify({"event": "failure", "text": f"{failed.dag_id}.{failed.task_id} failed: {cause}", **where})


DAG_SETTINGS: dict[str, Any] = {
    "catchup": False,
    "max_active_runs": 1,  # a second run waits for the first
    "tags": ["finreason"],
    "default_args": {
        "retries": 2,  # after the delay in Airflow's core.default_task_retry_delay
        "execution_timeout": timedelta(hours=2),
        "on_failure_callback": report_failure,
    },
}
ON_GPU = {
    "queue": "gpu",
    "pool": "finreason_gpu",
    "retries": 3,
    "execution_timeout": timedelta(hours=float(os.environ.get("FINREASON_TRAINING_HOURS") or 24)),
}


def on_the_clock(variable: str, default: str) -> CronTriggerTimetable:
    """A cron line, with one run as soon as the DAG is turned on."""
    return CronTriggerTimetable(os.environ.get(variable) or default, timezone="UTC", run_immediately=True)


@contextmanager
def final_if_refused() -> Iterator[None]:
    """Data that failed a check would only fail it again, so that is not retried."""
    from finreason.errors import CheckFailed

    try:
        yield
    except CheckFailed as error:
        raise AirflowFailException(str(error)) from None


@task
def stage(name: str, snapshot: str) -> str:
    """One stage of dvc.yaml, from a snapshot's id to the next one's."""
    from finreason.ops.runs.workspace import run_stage

    with final_if_refused():
        return run_stage(name, snapshot)


def all_but_last(part: stages.Part, snapshot: Any) -> Any:
    """A task for each of a part's stages, one after another. The DAG itself runs the last."""
    for name in stages.names(part)[:-1]:
        snapshot = stage.override(task_id=name, **(ON_GPU if stages.STAGES[name].gpu else {}))(name, snapshot)
    return snapshot


def extras(events: Any, asset: Asset) -> list[dict[str, Any]]:
    """One run can carry several events. These are their payloads, oldest first."""
    found = events[asset] if events else []
    return [event.extra for event in sorted(found, key=lambda event: event.timestamp)]
