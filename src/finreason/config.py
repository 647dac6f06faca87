"""Typed settings read from params.yaml. Each dataclass lives beside the code that it configures."""

import dataclasses
import difflib
import os
import types
import typing
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml

from finreason.errors import InputError
from finreason.files import read_bytes

T = TypeVar("T")
_FORMER_NAMES = {"judge": "reranker"}  # keys that a released params.yaml may hold


def home() -> Path:
    """The folder of the registry, the prediction log and the monitoring reports."""
    return Path(os.environ.get("FINREASON_HOME") or "~/.finreason").expanduser().absolute()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(read_bytes(path))
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected a mapping of names to settings")
    return content


def build(kind: type[T], values: Any, where: str) -> T:
    """Make the dataclass `kind` from a mapping. `where` names the mapping in errors.

    An unknown key or a wrong type is an error, and so is a `ValueError` from `__post_init__`.
    """
    if not isinstance(values, dict):
        raise InputError(f"{where}: expected a mapping, found {values!r}")
    hints = typing.get_type_hints(kind)
    values = {_FORMER_NAMES.get(key, key): value for key, value in values.items()}
    for key in values:
        if key not in hints:
            near = difflib.get_close_matches(str(key), hints, n=1)
            remedy = f"did you mean {near[0]}?" if near else f"the settings are {', '.join(hints)}"
            raise InputError(f"{where}: unknown setting {key}; {remedy}")
    try:
        return kind(**{key: _convert(hints[key], value, f"{where}.{key}") for key, value in values.items()})
    except (TypeError, ValueError) as error:
        raise InputError(f"{where}: {error}") from error


def require(condition: bool, problem: str) -> None:
    """For a settings class's `__post_init__`."""
    if not condition:
        raise ValueError(problem)


def _convert(hint: Any, value: Any, where: str) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):  # only `X | None` is used
        return None if value is None else _convert(arguments[0], value, where)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return build(hint, value, where)
    if origin is Literal:
        if value not in arguments:
            raise InputError(f"{where}: expected one of {', '.join(map(str, arguments))}, found {value!r}")
        return value
    if origin is tuple and isinstance(value, list | tuple):
        return tuple(_convert(arguments[0], item, where) for item in value)
    if origin is dict and isinstance(value, dict):
        return {key: _convert(arguments[1], item, f"{where}.{key}") for key, item in value.items()}
    if hint is float and type(value) in (int, str):  # YAML 1.1 reads 1e-5 as text
        try:
            return float(value)
        except ValueError:
            pass
    if type(value) is not hint:
        wanted = "list" if origin is tuple else getattr(hint, "__name__", hint)
        raise InputError(f"{where}: expected {wanted}, found {value!r}")
    return value
