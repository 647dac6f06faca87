"""Put each new version through the gate. A refusal is an outcome, and not a failure."""

from datetime import timedelta
from typing import Any

from airflow.providers.standard.operators.hitl import ApprovalOperator
from airflow.sdk import Param, dag, task
from airflow.sdk.exceptions import AirflowSkipException
from finreason_wiring import DAG_SETTINGS, REGISTERED, extras


@dag(
    schedule=[REGISTERED],
    is_paused_upon_creation=False,
    params={"version": Param("", type=["null", "string", "integer"], description="A version or an alias.")},
    doc_md=__doc__,
    **DAG_SETTINGS,
)
def finreason_promote() -> None:
    @task(queue="gpu", pool="finreason_gpu", execution_timeout=timedelta(hours=6))
    def gate(params: Any = None, triggering_asset_events: Any = None) -> list[dict[str, Any]]:
        from finreason.ops.runs import scheduled

        versions = [event.get("version") for event in (*extras(triggering_asset_events, REGISTERED), params)]
        return scheduled.gate([str(version) for version in versions if version])

    @task
    def ask(outcomes: list[dict[str, Any]]) -> str:
        waiting = [outcome["summary"] for outcome in outcomes if outcome["outcome"] == "waiting"]
        if not waiting:
            raise AirflowSkipException("No version waits for approval.")
        return "\n\n".join(
            f"    {' '.join(summary.split())}" for summary in waiting
        )  # as a Markdown code block

    @task(queue="gpu", pool="finreason_gpu", execution_timeout=timedelta(hours=6))
    def promote(outcomes: list[dict[str, Any]], reply: Any) -> None:
        from finreason.ops.runs import scheduled

        scheduled.promote_approved(outcomes, reply["responded_by_user"]["name"])

    outcomes = gate()
    approve = ApprovalOperator(
        task_id="approve", subject="Promote to champion?", body=ask(outcomes), execution_timeout=None
    )
    promote(outcomes, approve.output)


finreason_promote()
