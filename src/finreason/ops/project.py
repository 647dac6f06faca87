"""The project folder: its parameters, and where the pipeline keeps each thing."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any, TypeVar

from finreason.config import build, read_yaml
from finreason.datasets.fetch import data_choice
from finreason.errors import InputError
from finreason.files import read_bytes, write_text

FORMAT_VERSION = 1
T = TypeVar("T")

# Relative to the project folder, as in dvc.yaml.
PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
INCOMING = Path("data/incoming")
CHOICE = Path("data/choice/source.txt")
PLAN = Path("data/plan")
RAW_MANIFEST = Path("data/raw/manifest.json")
VALIDATED = Path("data/validated")
PREPARED = Path("data/prepared")
FILINGS = Path("data/filings")
LINE_LABELS = FILINGS / "line_labels.jsonl"
MODELS = Path("models")
BUNDLE = MODELS / "bundle"
CHECKPOINTS = Path("checkpoints")
CURVES = Path("reports/training")
EVALUATION = Path("reports/evaluation")
RESULTS = EVALUATION / "results.jsonl"
FOLDS = EVALUATION / "folds"
REGISTRATION = Path("reports/registration.json")
STAGE_ERROR = Path(".dvc/tmp/stage-error.json")
ARITH_PLAN = Path("data/arith/plan")
ARITH_SETS = Path("data/arith/sets")
ARITH_VALIDATION = Path("reports/arith/validation")
ARITH_MODULE = MODELS / "arith/module"
ARITH_BUNDLE = MODELS / "arith/bundle"
ARITH_EVALUATION = Path("reports/arith/evaluation")
ARITH_RESULTS = ARITH_EVALUATION / "results.jsonl"
ARITH_REGISTRATION = Path("reports/arith/registration/version.json")

QUIET_LIBRARIES = {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "EVIDENTLY_DISABLE_TELEMETRY": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "USE_HUB_KERNELS": "0",  # transformers would download code that the lock does not pin
}


def quiet_libraries() -> None:
    """Switch off their telemetry, unless the environment says otherwise. Call it before importing them."""
    for name, value in QUIET_LIBRARIES.items():
        os.environ.setdefault(name, value)


def root() -> Path:
    """FINREASON_PROJECT, else the working directory."""
    return Path(os.environ.get("FINREASON_PROJECT") or ".").absolute()


def read_params(path: Path) -> dict[str, Any]:
    params = read_yaml(path)
    if params.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path}: format_version is {params.get('format_version')!r}; expected {FORMAT_VERSION}"
        )
    profiles = params.get("profiles")
    if not isinstance(profiles, dict) or not all(isinstance(p, dict) for p in profiles.values()):
        raise InputError(f"{path}: profiles: expected a mapping from each profile's name to its settings")
    if str(params.get("profile")) not in profiles:
        raise InputError(
            f"{path}: profile is {params.get('profile')!r}; the profiles are {', '.join(profiles)}"
        )
    return params


def read_profile(path: Path) -> dict[str, Any]:
    """The chosen profile's settings, with its name under `profile`."""
    params = read_params(path)
    return {**params["profiles"][params["profile"]], "profile": params["profile"]}


def settings_of(kind: type[T], section: str, profile: dict[str, Any]) -> T:
    """`section` may be dotted. One that is left out has its defaults."""
    values: Any = profile
    for key in section.split("."):
        values = values.get(key, {})
    return build(kind, values, f"{PARAMS}: profiles.{profile['profile']}.{section}")


def trains_arithmodel(path: Path) -> bool:
    switches = [read_params(path).get("arithmodel", False)]
    switches.append(flatten(read_profile(path)).get("arithmodel.always", False))
    if not all(isinstance(switch, bool) for switch in switches):
        raise InputError(f"{path}: arithmodel, and a profile's arithmodel.always, must be true or false")
    return any(switches)


def set_line(path: Path, key: str, value: str) -> None:
    """Set a top-level key of params.yaml, and keep the rest of the file as it is."""
    text = read_bytes(path).decode()
    changed, count = re.subn(rf"(?m)^{key}:[ \t]*[^\s#]+", lambda _: f"{key}: {value}", text)
    write_text(path, changed if count else f"{text}\n{key}: {value}\n")


def uses_sample(profile: dict[str, Any]) -> bool:
    return flatten(profile).get("fetch.source") == "sample"


def note_data_choice(folder: Path) -> None:
    """Write down which data this machine offers. DVC sees files, and not FINREASON_DATA."""
    wants_sample = uses_sample(read_profile(folder / PARAMS))
    write_text(folder / CHOICE, "sample\n" if wants_sample else f"{data_choice()}\n")


def flatten(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"a": {"b": 1}}` becomes `{"a.b": 1}`."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def commit(folder: Path) -> str:
    """The commit of the code, marked `-dirty` if the code has changed since. Workers are told theirs."""
    if known := os.environ.get("FINREASON_COMMIT"):
        return known
    if not (folder / ".git").exists():
        return "unknown"
    try:
        head, changes = (
            subprocess.run(
                ["git", *words], cwd=folder, capture_output=True, text=True, check=True
            ).stdout.strip()
            for words in (["rev-parse", "HEAD"], ["status", "--porcelain", "src", "expectations", "dvc.yaml"])
        )
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
    return f"{head}-dirty" if changes else head
