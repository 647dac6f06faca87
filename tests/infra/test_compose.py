import json
import re
import shutil
import subprocess

import pytest
import services
import yaml
from project_copy import ROOT, isolated

COMPOSE = ROOT / "infra/compose.yaml"


def test_every_secret_is_required_and_generated_anew():
    first, second = (dict(line.split("=", 1) for line in services.new_secrets().split()) for _ in range(2))
    assert not set(first.values()) & set(second.values())
    used = re.findall(r"\$\{(\w+)([^}]*)\}", COMPOSE.read_text())
    secrets = {(name, rule) for name, rule in used if re.search("PASSWORD|SECRET|KEY|TOKEN", name)}
    assert secrets == {(name, ":?") for name in first}


def test_every_variable_that_a_dag_reads_is_passed_on():
    code = "".join(path.read_text() for path in (ROOT / "dags").glob("*.py"))
    read = set(re.findall(r"FINREASON_\w+", code)) - {"FINREASON_AIRFLOW_RUN_URL"}  # which they set
    assert read and read <= set(re.findall(r"(?m)^  (\w+): \$\{\1:-\}", COMPOSE.read_text()))


def test_workers_reach_params_through_a_mounted_folder_that_shows_no_secrets():
    (linked,) = re.findall(r"ln -s (\S+)/params.yaml params.yaml", (ROOT / "infra/Dockerfile").read_text())
    for worker in ("cpu-worker", "gpu-worker"):
        volumes = yaml.safe_load(COMPOSE.read_text())["services"][worker]["volumes"]
        mounts = {volume["target"]: volume for volume in volumes if isinstance(volume, dict)}
        assert (COMPOSE.parent / mounts[linked]["source"]).samefile(ROOT) and mounts[linked]["read_only"]
        assert mounts[f"{linked}/infra"]["type"] == "tmpfs"
        assert "params.yaml" not in str(volumes)


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="needs docker-compose")
def test_compose_accepts_the_file_only_with_secrets(tmp_path):
    def config(secrets):
        (tmp_path / "env").write_text(secrets)
        command = [
            "docker-compose",
            "-f",
            COMPOSE,
            "--env-file",
            tmp_path / "env",
            "config",
            "--format",
            "json",
        ]
        return subprocess.run(command, env=isolated(tmp_path), capture_output=True, text=True)

    assert "required variable" in config("").stderr
    done = config(services.new_secrets())
    assert done.returncode == 0, done.stderr
    ports = [
        port for service in json.loads(done.stdout)["services"].values() for port in service.get("ports", ())
    ]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
