"""One round of monitoring: look at the window, publish, sound the alarm, and decide on retraining."""

import hashlib
import time
from datetime import datetime
from pathlib import Path
from typing import Any

from finreason.config import build
from finreason.datasets.records import Record
from finreason.errors import InputError
from finreason.ops import registry
from finreason.ops.corrections.export import SOURCE, export_labels, labelled_records
from finreason.ops.log.prediction_log import PredictionLog
from finreason.ops.monitoring import state
from finreason.ops.monitoring.alarm import clear_alarm, update_alarm
from finreason.ops.monitoring.assessment import assess, too_few
from finreason.ops.monitoring.publish import publish
from finreason.ops.monitoring.reference import adopt, adopted_reference, answered, held_out_reference
from finreason.ops.monitoring.settings import MonitorSettings
from finreason.ops.monitoring.windows import Window, log_window
from finreason.ops.project import INCOMING


def monitor(
    settings: MonitorSettings,
    model: str | None = None,
    current: Path | None = None,
    until: datetime | None = None,
    alarms: bool = True,
) -> dict[str, Any]:
    """Only the champion's log sounds the alarm: a look at a data set or another model calls nobody."""
    log, resolved = PredictionLog(), registry.resolve_model(model)
    window = _window(log, resolved, current, settings, until)
    reference = adopted_reference()
    if reference is None and not too_few(window, settings):
        reference = held_out_reference(resolved, settings.max_rows)
    found = assess(window, reference, resolved.version, settings)
    summary = publish(found, [log.get(one.id) for one in found.worth_labelling()])
    if alarms and current is None and model is None:
        update_alarm(summary, len(_new_labels(labelled_records(log))) if summary["drift"] else 0)
    return summary


def set_reference(settings: MonitorSettings, model: str | None = None, current: Path | None = None) -> Window:
    window = _window(PredictionLog(), registry.resolve_model(model), current, settings)
    if shortfall := too_few(window, settings):
        raise InputError(f"the reference was not changed. {shortfall}")
    adopt(window)
    clear_alarm()
    return window


def run_cycle(
    project: Path,
    run_id: str | None = None,
    until: datetime | None = None,
    backfill: bool = False,
    **values: Any,
) -> dict[str, Any]:
    """For a scheduler. Exports every label to the project's data/incoming, and says what should follow.

    `values` are the `monitoring` settings. A retry with the same `run_id` is told the same as the first try.
    The window ends at `until`. A backfill, or a window before the last one, is only reported: it is not news.
    """
    settings = build(MonitorSettings, values, "monitoring")
    end = until.timestamp() if until else time.time()
    is_past = backfill or end < state.read("cycle").get("until", 0)
    summary = monitor(settings, until=until, alarms=not is_past)
    found = {name: summary[name] for name in ("drift", "verdict", "rows", "report", "summary")}
    if is_past:
        return found | {"new_alarm": False, "new_labels": 0, "retrain": False}
    records = export_labels(PredictionLog(), project / INCOMING / SOURCE)
    alarm = state.read("alarm").get("id")
    with state.changing("cycle") as past:
        if run_id is None or past.get("run_id") != run_id:
            new = _label_keys(records) - set(past.get("labels", ()))
            rested = time.time() - past.get("retrained_at", 0) >= settings.cooldown_hours * 3600
            past["decision"] = {
                "new_alarm": alarm not in (None, past.get("alarm")),
                "new_labels": len(new),
                "retrain": bool(summary["drift"] and new and rested),
            }
            past |= {"run_id": run_id, "alarm": alarm, "until": min(end, time.time())}
            if past["decision"]["retrain"]:
                past |= {"labels": sorted(_label_keys(records)), "retrained_at": time.time()}
    return found | past["decision"]


def _window(
    log: PredictionLog,
    model: registry.ResolvedModel,
    current: Path | None,
    settings: MonitorSettings,
    until: datetime | None = None,
) -> Window:
    if current is None:
        return log_window(log, settings.days, settings.max_rows, until)
    return answered(str(current), [current], model, settings.max_rows)


def _new_labels(records: list[Record]) -> set[str]:
    return _label_keys(records) - set(state.read("cycle").get("labels", ()))


def _label_keys(records: list[Record]) -> set[str]:
    labels = ((r.page.id, turn.question, turn.program) for r in records for turn in r.turns if turn.program)
    return {hashlib.sha256(repr(label).encode()).hexdigest()[:12] for label in labels}
