"""An alarm lasts from a window with drift until a window without, or a new reference."""

import uuid
from typing import Any

from finreason.ops import webhook
from finreason.ops.monitoring import state


def update_alarm(summary: dict[str, Any], new_labels: int) -> None:
    """Call the webhook once for each alarm. A message that did not arrive is sent again next time."""
    with state.changing("alarm") as alarm:
        if summary["verdict"] == "no_drift":
            alarm.clear()
        elif summary["drift"]:
            alarm.setdefault("id", uuid.uuid4().hex)
        due = summary["drift"] and not alarm.get("sent")
        if due:
            alarm["sent"] = True  # claimed here, so that two monitors do not both send it
    if not due:
        return
    if new_labels:
        advice = f"New labels to retrain on: {new_labels:,}."
    else:
        advice = "There are no new labels to retrain on. Please label the questions that the report lists."
    details = {name: summary[name] for name in ("model_version", "rows", "report", "to_label")}
    if not webhook.notify({"event": "drift", "text": f"{summary['summary']} {advice}", **details}):
        with state.changing("alarm") as alarm:
            alarm.pop("sent", None)


def clear_alarm() -> None:
    with state.changing("alarm") as alarm:
        alarm.clear()
