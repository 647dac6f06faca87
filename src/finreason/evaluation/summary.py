"""Results as figures: for each source the headline metrics and their slices, all with intervals."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from finreason.evaluation.calibration import calibration_error
from finreason.evaluation.resampling import interval
from finreason.evaluation.results import CONFIDENT, Result

_SLICERS: dict[str, Callable[[Result], str | None]] = {
    "stage": lambda r: r.stage,
    "steps": lambda r: None if r.on_filing else str(r.steps) if r.steps < 3 else "3_or_more",
    "facts": lambda r: None if r.on_filing else r.facts_from,
    "question": lambda r: r.kind,
    "tags": lambda r: None if r.tagged is None else "given" if r.tagged else "hidden",
    "turn": lambda r: None if r.turn is None else str(r.turn + 1) if r.turn < 4 else "5_or_later",
}


def summarise(results: Sequence[Result]) -> dict[str, dict[str, Any]]:
    return {source: _summary(part) for source, part in _grouped(results, lambda r: r.source).items()}


def slices(results: Sequence[Result]) -> dict[str, list[Result]]:
    """The results by `source=finqa`, `stage=easy`, `steps=2`, `facts=text`, `turn=1` and so on."""
    slicers = {"source": lambda r: r.source, **_SLICERS}
    return {
        f"{by}={name}": part for by, key in slicers.items() for name, part in _grouped(results, key).items()
    }


def flat_metrics(summary: dict[str, dict[str, Any]]) -> dict[str, float]:
    """For a tracker: `finqa.execution_accuracy`, `finqa.execution_accuracy.low`, `finqa.stage.easy`."""
    flat: dict[str, float] = {}
    for source, figures in summary.items():
        prefix = re.sub(r"[^\w-]", "_", source, flags=re.ASCII)
        for name, figure in figures.items():
            if name == "slices":
                for by, parts in figure.items():
                    flat |= {f"{prefix}.{by}.{part}": found["value"] for part, found in parts.items()}
            elif isinstance(figure, dict):
                flat[f"{prefix}.{name}"] = figure["value"]
                flat |= {f"{prefix}.{name}.{end}": figure[end] for end in ("low", "high")}
            else:
                flat[f"{prefix}.{name}"] = float(figure)
    return flat


def _summary(results: list[Result]) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "questions": len(results),
        "pages": len({result.page for result in results}),
        "execution_accuracy": _mean(results, lambda r: r.right),
    }
    if on_pages := [result for result in results if not result.on_filing]:
        summary["program_accuracy"] = _mean(on_pages, lambda r: r.program_right)
    if answered := [result for result in results if not result.declined]:
        summary["calibration_error"] = calibration_error(answered)
    if on_filings := [result for result in results if result.on_filing]:
        summary |= _outcomes(on_filings)
    if conversations := _grouped(results, lambda r: None if r.turn is None else r.record).values():
        whole = [all(result.right for result in turns) for turns in conversations]
        summary["conversation_accuracy"] = interval(whole, [turns[0].page for turns in conversations])
    if with_facts := [result for result in results if result.gold_facts]:
        summary |= _recall(with_facts, 3, lambda r: r.found_at_3)
        summary |= _recall(with_facts, 5, lambda r: r.found_at_5)
    summary["slices"] = {
        by: {name: {"questions": len(part), **_mean(part, lambda r: r.right)} for name, part in parts.items()}
        for by, key in _SLICERS.items()
        if (parts := _grouped(results, key))
    }
    return summary


def _outcomes(results: list[Result]) -> dict[str, Any]:
    """Right, wrong and declined add up to one: declining a question that has no answer counts as right."""
    outcomes = {
        "right": _mean(results, lambda r: r.right),
        "wrong": _mean(results, lambda r: r.wrong),
        "declined": _mean(results, lambda r: r.declined and not r.right),
        "confidently_wrong": _mean(results, lambda r: r.confidently_wrong),
    }
    if confident := [result for result in results if not result.declined and result.confidence >= CONFIDENT]:
        outcomes["right_when_confident"] = _mean(confident, lambda r: r.right)
    return outcomes


def _recall(results: list[Result], k: int, found: Callable[[Result], int]) -> dict[str, Any]:
    """FinQA divides by the number of gold facts, and APOLLO by at most k."""
    return {
        f"recall_at_{k}": _mean(results, lambda r: found(r) / r.gold_facts),
        f"capped_recall_at_{k}": _mean(results, lambda r: found(r) / min(k, r.gold_facts)),
        f"all_gold_at_{k}": _mean(results, lambda r: found(r) == r.gold_facts),
    }


def _mean(results: list[Result], measure: Callable[[Result], float]) -> dict[str, float]:
    return interval([measure(result) for result in results], [result.page for result in results])


def _grouped(results: Iterable[Result], key: Callable[[Result], str | None]) -> dict[str, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        if (name := key(result)) is not None:
            groups[name].append(result)
    return dict(sorted(groups.items()))
