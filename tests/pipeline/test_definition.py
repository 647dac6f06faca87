"""dvc.yaml, params.yaml and the lock file against the code."""

import re
import tomllib

import grimp
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from project_copy import ROOT

from finreason.config import build
from finreason.errors import InputError
from finreason.ops import project
from finreason.ops.monitoring.settings import MonitorSettings
from finreason.ops.promotion.gate import GateSettings
from finreason.pipeline.settings import check_profile

STAGES = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"]
PARAMS = project.read_params(ROOT / project.PARAMS)
# These move and track files. They decide no output, so a change to them reruns nothing.
PLUMBING = {
    "errors",
    "config",
    "files",
    "ops/project",
    "ops/registry/lineage",
    "ops/registry/tracking",
    "pipeline/apollo/training",
    "pipeline/arith/training",
}


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("finreason", cache_dir=None)


def imported(graph, module, found):
    path = module.removeprefix("finreason.").replace(".", "/")
    if path not in found | PLUMBING:
        found.add(path)
        for other in graph.find_modules_directly_imported_by(module):
            imported(graph, other, found)
    return found


@pytest.mark.parametrize("stage", project.STAGES[:-1] + project.ARITH_STAGES[:-1])
def test_a_stage_depends_on_the_code_it_uses_and_no_other(graph, stage):
    deps = [dep.removeprefix("${src}/") for dep in STAGES[stage]["deps"] if dep.startswith("${src}/")]
    listed = {dep.removesuffix(".py") for dep in deps if not dep.endswith(".html")}
    used = imported(graph, f"finreason.pipeline.{stage}", set())
    pairs = {(dep, path) for dep in listed for path in used if f"{path}/".startswith(f"{dep}/")}
    assert used - {path for _, path in pairs} == set(), "add these to the stage's deps in dvc.yaml"
    assert listed - {dep for dep, _ in pairs} == set(), "remove these from the stage's deps in dvc.yaml"


@pytest.mark.parametrize("name", ["smoke", "cpu", "update", "best", "quick", "gpu"])
def test_every_profile_is_valid(name):
    profile = {**PARAMS["profiles"][name], "profile": name}
    check_profile(profile)
    assert project.uses_sample(profile) == (name == "smoke")


def test_the_shipped_thresholds_are_the_defaults_outside_a_project():
    assert build(GateSettings, PARAMS["gate"], "gate") == GateSettings()
    assert build(MonitorSettings, PARAMS["monitoring"], "monitoring") == MonitorSettings()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"generator": {"loop": {"epoch": 3}}}, r"profiles\.smoke\.generator\.loop: unknown setting epoch"),
        ({"generater": {}}, r"profiles\.smoke: generater is not a stage"),
        ({"bundle": None}, r"profiles\.smoke\.bundle: expected a mapping"),
    ],
)
def test_a_slip_in_a_profile_is_named(change, message):
    with pytest.raises(InputError, match=message):
        check_profile({**PARAMS["profiles"]["smoke"], "profile": "smoke", **change})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format_version: 2", "format_version is 2"),
        ("format_version: 1\nprofile: fast\nprofiles: {cpu: {}}", "the profiles are cpu"),
        ("format_version: 1\nprofiles: [", "not valid YAML"),
    ],
)
def test_unusable_params_are_named(tmp_path, text, message):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(InputError, match=f"params.yaml.*{message}"):
        project.read_params(tmp_path / "params.yaml")


def test_the_lock_pins_every_requirement_and_fits_any_machine():
    lines = [line for line in (ROOT / "requirements.lock").read_text().splitlines() if line[0] != "#"]
    assert [line for line in lines if not re.fullmatch(r"(?!nvidia|cuda|triton)[\w.-]+==[\w.]+", line)] == []
    pins = dict(line.split("==") for line in lines)
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [line for extra in declared["optional-dependencies"].values() for line in extra]
    for requirement in map(Requirement, [*declared["dependencies"], *extras]):
        if requirement.name != "finreason":
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier
