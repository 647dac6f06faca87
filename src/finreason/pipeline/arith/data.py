"""Generate ArthModel's sets."""

from typing import Any

from finreason.arith.data.examples import save_sets
from finreason.arith.data.general import general_file, read_general
from finreason.arith.data.sets import DataSettings, make_sets
from finreason.files import replacing, write_json
from finreason.ops import project


def run(params: dict[str, Any]) -> None:
    settings = project.settings_of(DataSettings, "arithmodel.data", params)
    sample = settings.general == "sample"
    sets = make_sets(settings, {} if sample else read_general(general_file()))
    with replacing(project.ARITH_SETS) as out:
        save_sets(out, sets)
        write_json(out / "manifest.json", {"format_version": 1, "sample": sample})
    print("Examples: " + ", ".join(f"{name} {len(examples):,}" for name, examples in sets.items()))
