"""Train APOLLO, then evaluate and register it. A retry resumes its checkpoint.

Started by hand, it uses the present code, settings and labels, and reuses the stages that are unchanged.
"""

from typing import Any

from airflow.sdk import dag, task
from airflow.sdk.exceptions import AirflowSkipException
from finreason_wiring import (
    DAG_SETTINGS,
    PREPARED,
    extras,
    run_params,
    running_stages,
    train_and_register,
)


@dag(schedule=[PREPARED], is_paused_upon_creation=False, params=run_params(), doc_md=__doc__, **DAG_SETTINGS)
def finreason_train() -> None:
    @task
    def choose_data(triggering_asset_events: Any = None, params: Any = None) -> str:
        from finreason.ops.runs import scheduled

        offers = [offer for offer in extras(triggering_asset_events, PREPARED) if "snapshot" in offer]
        if not offers:  # started by hand
            with running_stages():
                return scheduled.prepare_now(params["profile"], params["force"])
        if not scheduled.take_up(offers[-1]["recipe"]):  # the newest offer supersedes the others
            raise AirflowSkipException("A version has been trained on this data with these settings.")
        return str(offers[-1]["snapshot"])

    train_and_register("apollo", choose_data())


finreason_train()
