"""Which of the package's files a module runs on. DVC's dependencies and checkpoints' fingerprints use it."""

from functools import cache
from pathlib import Path

import grimp

PACKAGE = Path(__file__).parent
# These move and track files. They decide no output, so a change to them reruns nothing.
_PLUMBING = (
    *("config", "errors", "files", "source", "ops.project", "ops.stages"),
    *("ops.registry.lineage", "ops.registry.tracking", "pipeline.apollo.training", "pipeline.arith.training"),
)


@cache
def _imports() -> grimp.ImportGraph:
    graph = grimp.build_graph("finreason", cache_dir=None)
    for name in _PLUMBING:
        graph.remove_module(f"finreason.{name}")
    return graph


def file_of(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if (path / "__init__.py").exists() else path.with_suffix(".py")


def files_used(module: str) -> list[Path]:
    """The module, all that it imports at any remove, and the files beside them that they name."""
    code = {file_of(name) for name in (module, *_imports().find_upstream_modules(module))}
    beside = ((file, other) for file in code for other in file.parent.glob("*.*") if other.suffix != ".py")
    return sorted(code | {other for file, other in beside if other.name.encode() in file.read_bytes()})
