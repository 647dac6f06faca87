"""Metrics, slices and paired tests. Questions on one page are not independent, so pages are resampled."""

from finreason.evaluation.calibration import calibration_error, coverage_curve
from finreason.evaluation.resampling import Paired, interval, paired
from finreason.evaluation.results import Result, evaluate, load_results, results_of, save_results
from finreason.evaluation.summary import flat_metrics, slices, summarise

__all__ = [
    "Paired",
    "Result",
    "calibration_error",
    "coverage_curve",
    "evaluate",
    "flat_metrics",
    "interval",
    "load_results",
    "paired",
    "results_of",
    "save_results",
    "slices",
    "summarise",
]
