"""Train ArthModel with the project's present code and settings, then register it for the gate."""

from datetime import UTC, datetime
from typing import Any

from airflow.sdk import dag, task
from finreason_wiring import DAG_SETTINGS, REGISTERED, all_but_last, final_if_refused, on_the_clock


@dag(
    schedule=on_the_clock("FINREASON_ARITHMODEL_SCHEDULE", "0 2 * * 0"),
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    doc_md=__doc__,
    **DAG_SETTINGS,
)
def finreason_arithmodel() -> None:
    @task
    def collect() -> str:
        from finreason.ops.runs import scheduled

        return scheduled.collect_for_arithmodel()

    @task(outlets=[REGISTERED])
    def arith_register(snapshot: str, outlet_events: Any = None) -> None:
        from finreason.ops.runs import scheduled

        with final_if_refused():
            outlet_events[REGISTERED].extra = {"version": scheduled.register_arithmodel(snapshot)}

    arith_register(all_but_last("arith", collect()))


finreason_arithmodel()
