"""Check the chosen profile, and write each of its sections as a file.

DVC cannot track a key that params.yaml leaves out, but it can track these files. And a slip in a late
stage's settings does not wait for the training before it.
"""

from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from finreason.errors import InputError
from finreason.files import replacing, write_json
from finreason.ops import project, stages
from finreason.ops.runs import outside
from finreason.pipeline.arith.plan import sections_of

_SECTIONS = [stage.name for stage in stages.TABLE if stage.settings and stage.part != "arith"]


def check_profile(params: dict[str, Any]) -> None:
    for name in params:
        if name not in (*_SECTIONS, "arithmodel", "profile"):
            raise InputError(
                f"{project.PARAMS}: profiles.{params['profile']}: {name} is not a stage with settings; "
                f"those are {', '.join(_SECTIONS)}"
            )
    sections_of(params)
    resolved(params, "data", "apollo", "arith")


def resolved(params: dict[str, Any], *parts: stages.Part) -> dict[str, Any]:
    """Every setting of these parts' stages, by section, with the defaults of those that are left out."""
    return {
        stage.section: asdict(
            project.settings_of(getattr(import_module(stage.module), stage.settings), stage.section, params)
        )
        for stage in stages.TABLE
        if stage.settings and stage.part in parts
    }


def run(params: dict[str, Any]) -> None:
    check_profile(params)
    here, written = Path(), project.read_params(project.PARAMS)["profile"]
    if params["profile"] != written:
        print(f"The profile is {params['profile']} and not {written}, as {project.CHOICE} says.")
    with replacing(project.PLAN) as out:
        write_json(out / "models.json", outside.note(here))
        write_json(out / "data.json", project.read_choice(here)["data"])
        write_json(out / "profile.json", params["profile"])
        for name in _SECTIONS:
            write_json(out / f"{name}.json", outside.planned(params.get(name, {})))
