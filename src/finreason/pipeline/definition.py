"""dvc.yaml, made from the table of stages and the code's imports. `./run define` writes it."""

from pathlib import Path
from typing import Any

import yaml

from finreason.files import write_text
from finreason.ops import project, stages
from finreason.source import PACKAGE, file_of, files_used

_HEADING = "# Written by `./run define` from the table in src/finreason/ops/stages.py. Edit that, not this.\n"


def _code(stage: stages.Stage) -> list[str]:
    """A folder stands for its files when the stage uses them all. New code alone registers nothing."""
    used = {file_of(stage.module)} if stage.registers else set(files_used(stage.module))
    for folder in sorted({file.parent for file in used} - {PACKAGE}, reverse=True):
        inside = {path for path in folder.iterdir() if path.suffix == ".py" or any(path.glob("*.py"))}
        if inside - {folder / "__init__.py"} <= used:
            used = {path for path in used if not path.is_relative_to(folder)} | {folder}
    return sorted(f"src/finreason/{path.relative_to(PACKAGE).as_posix()}" for path in used)


def _entry(stage: stages.Stage) -> dict[str, Any]:
    keys = [stage.name] * bool(stage.settings and stage.part != "arith") + stage.also.split()
    deps = [*stage.reads.split(), *(f"{project.PLAN.as_posix()}/{key}.json" for key in keys), *_code(stage)]
    # DVC's run cache leaves persisted outputs alone. It would replay any other in place of registering.
    outs = [{path: {"persist": True}} if stage.registers else path for path in stage.writes.split()]
    return {"cmd": f"./run stage {stage.name}", "deps": deps, "outs": outs + _apart(stage)}


def _apart(stage: stages.Stage) -> list[Any]:
    return [path for path in stage.metrics.split() if str(Path(path).parent) not in stage.writes.split()]


def text() -> str:
    losses = {f"{project.CURVES.as_posix()}/{name}.csv": "loss" for name in stages.TRAINING}
    slices = {"template": "bar_horizontal", "x": "accuracy", "y": {"reports/evaluation/slices.json": "slice"}}
    choice = project.CHOICE.as_posix()
    # It exists only for a profile that needs it, since `dvc status` never calls such a stage up to date.
    watch = {
        "cmd": "./run stage watch",
        "always_changed": True,
        "outs": [{choice: {"cache": False, "persist": True}}],
    }
    pipeline = {
        "vars": [choice],
        "stages": {"watch": {"foreach": "${watch}", "do": watch}}
        | {stage.name: _entry(stage) for stage in stages.TABLE},
        "metrics": [stage.metrics for stage in stages.TABLE if stage.metrics],
        "plots": [
            {"Training loss": {"x": "step", "y": losses}},
            {
                "Accuracy against coverage": {
                    "x": "coverage",
                    "y": {"reports/evaluation/coverage.json": "accuracy"},
                }
            },
            {"Accuracy by slice": slices},
        ],
    }
    return _HEADING + yaml.safe_dump(pipeline, sort_keys=False)


if __name__ == "__main__":
    write_text(PACKAGE.parents[1] / project.PIPELINE, text())
