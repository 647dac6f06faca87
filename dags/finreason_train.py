"""Train APOLLO on the newest prepared data, then evaluate and register it. A retry resumes its checkpoint."""

from typing import Any

from airflow.sdk import dag, task
from airflow.sdk.exceptions import AirflowSkipException
from finreason_wiring import DAG_SETTINGS, PREPARED, REGISTERED, all_but_last, extras, final_if_refused


@dag(schedule=[PREPARED], is_paused_upon_creation=False, doc_md=__doc__, **DAG_SETTINGS)
def finreason_train() -> None:
    @task
    def choose_data(triggering_asset_events: Any = None) -> str:
        from finreason.ops.runs import scheduled

        offers = [offer for offer in extras(triggering_asset_events, PREPARED) if "snapshot" in offer]
        if not offers:  # started by hand
            return scheduled.latest_prepared()
        if not scheduled.take_up(offers[-1]["recipe"]):  # the newest offer supersedes the others
            raise AirflowSkipException("A version has been trained on this data with these settings.")
        return str(offers[-1]["snapshot"])

    @task(outlets=[REGISTERED])
    def register(snapshot: str, outlet_events: Any = None) -> None:
        from finreason.ops.runs import scheduled

        with final_if_refused():
            outlet_events[REGISTERED].extra = {"version": scheduled.register(snapshot)}

    register(all_but_last("apollo", choose_data()))


finreason_train()
