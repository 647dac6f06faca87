"""Train ArthModel with the project's present code and settings, then register it for the gate."""

from datetime import UTC, datetime
from typing import Any

from airflow.sdk import dag, task
from finreason_wiring import (
    DAG_SETTINGS,
    on_the_clock,
    run_params,
    train_and_register,
)


@dag(
    schedule=on_the_clock("FINREASON_ARITHMODEL_SCHEDULE", "0 2 * * 0"),
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    params=run_params(),
    doc_md=__doc__,
    **DAG_SETTINGS,
)
def finreason_arithmodel() -> None:
    @task
    def collect(params: Any = None) -> str:
        from finreason.ops.runs import scheduled

        return scheduled.collect(params["profile"], arithmodel=True)

    train_and_register("arith", collect())


finreason_arithmodel()
