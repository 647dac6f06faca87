"""Train ArthModel with the project's present code and settings, then register it for the gate."""

from datetime import UTC, datetime
from typing import Any

from airflow.sdk import dag, task
from finreason_wiring import DAG_SETTINGS, ON_GPU, REGISTERED, final_if_refused, on_the_clock, stage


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

    snapshot = collect()
    for name in ("arith_plan", "arith_data", "arith_validate"):
        snapshot = stage.override(task_id=name)(name, snapshot)
    for name in ("arith_module", "arith_adapters", "arith_evaluate"):
        snapshot = stage.override(task_id=name, **ON_GPU)(name, snapshot)
    arith_register(snapshot)


finreason_arithmodel()
