"""Train ArthModel's arithmetic module alone."""

from typing import Any

from finreason.arith.data.examples import load_sets
from finreason.arith.train_module import ModuleSettings, train_module
from finreason.arith.weights import save_weights
from finreason.files import replacing
from finreason.ops import project
from finreason.pipeline.arith.training import tracked_run


def run(params: dict[str, Any]) -> None:
    settings = project.settings_of(ModuleSettings, "arithmodel.module", params)
    sets = load_sets(project.ARITH_SETS, "dot_place", "symbols", "expressions_dev")
    with tracked_run("arith_module", params, settings, [project.ARITH_SETS]) as this:
        converter = train_module(sets, settings, this)
        with replacing(project.ARITH_MODULE) as out:
            save_weights(out / "module.safetensors", converter.state_dict())
