"""Check the chosen profile, and write each of its sections as a file.

DVC cannot track a key that params.yaml leaves out, but it can track these files. And a slip in a late
stage's settings does not wait for the training before it.
"""

from dataclasses import asdict
from importlib import import_module
from typing import Any

from finreason.errors import InputError
from finreason.files import replacing, write_json
from finreason.ops import project, stages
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
    with replacing(project.PLAN) as out:
        for key in (*_SECTIONS, "profile"):
            write_json(out / f"{key}.json", params.get(key, {}))
