"""Checking a whole profile, so that a slip in a late stage does not wait for the training before it."""

from typing import Any

from finreason.arith.data.sets import DataSettings
from finreason.arith.train_adapters import AdapterSettings
from finreason.arith.train_module import ModuleSettings
from finreason.errors import InputError
from finreason.ops import project
from finreason.ops.project import settings_of
from finreason.ops.validation.checks import ValidationSettings
from finreason.pipeline.arith.plan import sections_of
from finreason.pipeline.data.curriculum import CurriculumSettings
from finreason.pipeline.data.fetch import FetchSettings
from finreason.training.assemble import BundleSettings
from finreason.training.objectives.consistency import ConsistencySettings
from finreason.training.objectives.generator import GeneratorSettings
from finreason.training.objectives.retriever import RetrieverSettings

_SECTIONS = {
    "fetch": FetchSettings,
    "validate": ValidationSettings,
    "curriculum": CurriculumSettings,
    "retriever": RetrieverSettings,
    "generator": GeneratorSettings,
    "consistency": ConsistencySettings,
    "bundle": BundleSettings,
}


def check_profile(params: dict[str, Any]) -> None:
    where = f"{project.PARAMS}: profiles.{params['profile']}"
    for name in params:
        if name not in (*_SECTIONS, "arithmodel", "profile"):
            raise InputError(
                f"{where}: {name} is not a stage with settings; those are {', '.join(_SECTIONS)}"
            )
    for name, kind in _SECTIONS.items():
        if name not in params:  # DVC cannot track a section that is not there
            raise InputError(f"{where}: {name} is missing; write `{name}: {{}}` for its defaults")
        settings_of(kind, name, params)
    for name, arith_kind in zip(
        sections_of(params), (DataSettings, ModuleSettings, AdapterSettings), strict=True
    ):
        settings_of(arith_kind, f"arithmodel.{name}", params)
