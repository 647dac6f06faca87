import os
import re
import shutil
import subprocess
import sys
import time

import pytest

from finreason.files import read_json, write_json


@pytest.fixture(scope="session")
def bundle(tiny_bundle, tmp_path_factory):
    """The tiny model with no threshold, so that it answers however unsure it is."""
    folder = shutil.copytree(tiny_bundle, tmp_path_factory.mktemp("serving") / "bundle")
    manifest = read_json(folder / "manifest.json")
    manifest["calibration"]["threshold"] = 0.0
    write_json(folder / "manifest.json", manifest)
    return folder


@pytest.fixture
def report():
    rows = ["Item,2024,2023", 'Revenue,"$1,250","$1,100"', "Cost of sales,900,850", "Net income,210,140"]
    return "\n".join(["(in millions)", *rows, ""])


@pytest.fixture
def start_service(tmp_path):
    """Runs `finreason serve` on a free loopback port. Gives the process and its address."""
    processes = []

    def start(*flags, **variables):
        log = tmp_path / f"serve-{len(processes)}.log"
        command = [sys.executable, "-m", "finreason", "serve", "--port", "0", *map(str, flags)]
        environment = {**os.environ, "OMP_NUM_THREADS": "1", **variables}
        with log.open("w") as stream:
            processes.append(subprocess.Popen(command, stdout=stream, stderr=stream, env=environment))
        deadline = time.monotonic() + 180
        while not (found := re.search(r"at (http://\S+)\n", log.read_text())):
            assert processes[-1].poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        return processes[-1], found[1]

    yield start
    for process in processes:
        process.kill()
        process.wait()
