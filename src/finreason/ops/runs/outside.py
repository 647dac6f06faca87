"""What the settings only name, so that DVC cannot see it change: the champion, and weights in a folder."""

from pathlib import Path
from typing import Any

from finreason.files import sha256
from finreason.ops import project, registry
from finreason.ops.registry import lineage

_NAMING = ("start", "pretrained", "base")  # the settings that name a model


def models_named(settings: Any) -> dict[str, dict[str, str]]:
    """What each name stands for now. A name of the Hub's is left out, and an unknown alias is empty."""
    found = {}
    for place, name in project.flatten({"": settings}).items():
        key = place.rpartition(".")[2]
        if key not in _NAMING or not name or not isinstance(name, str):
            continue
        if not name.isdecimal() and Path(name).is_dir():
            found[name] = {"sha256": sha256(Path(name))}
        elif key == "start" and name != registry.PACKAGED_NAME:
            version = registry.find(name)
            found[name] = {"version": version.number, "run_id": version.run_id} if version else {}
    return found


def planned(settings: Any) -> dict[str, Any]:
    """All that a stage's outputs owe to a section of the profile."""
    return {"settings": settings, "models": models_named(settings)}


def note(folder: Path) -> dict[str, dict[str, str]]:
    """Write down what the profile's models are now. While it names any, the `watch` stage does this."""
    profile = project.read_profile(folder / project.PARAMS)
    if not project.trains_arithmodel(folder / project.PARAMS):
        profile.pop("arithmodel", None)
    found = models_named(profile)
    project.choose(folder, watch=["models"] * bool(found), models=lineage.digest(found) if found else None)
    return found
