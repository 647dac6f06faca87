"""Airflow and MLflow on this machine, on loopback, until Ctrl-C. `./run up` calls this."""

import argparse
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil
import requests
from filelock import FileLock, Timeout
from services import new_secrets, write_private

from finreason.config import home
from finreason.errors import FinreasonError, InputError
from finreason.ops import project, registry

HERE = Path(__file__).absolute().parent
AIRFLOW = [sys.executable, "-m", "airflow"]
SERVICES = [sys.executable, str(HERE / "services.py")]
_START_SECONDS = 600


class Processes:
    """Servers that log to files, and that stop together with everything they started."""

    def __init__(self, logs: Path) -> None:
        logs.mkdir(parents=True, exist_ok=True)
        self.logs = logs
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, command: Sequence[str], environment: Mapping[str, str]) -> None:
        with (self.logs / f"{name}.log").open("ab") as log:
            self.running[name] = subprocess.Popen(
                command,
                env=environment,
                cwd=self.logs,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def finish(self, name: str) -> None:
        if self.running[name].wait():
            raise FinreasonError(f"{name} failed; see {self.logs / name}.log")
        del self.running[name]

    def check(self) -> None:
        for name, process in self.running.items():
            if process.poll() is not None:
                raise FinreasonError(f"{name} stopped; see {self.logs / name}.log")

    def wait_for(self, url: str, parts: Sequence[str] = ()) -> None:
        """Until `url` answers, and calls each of `parts` healthy."""
        for _ in range(_START_SECONDS):
            self.check()
            with suppress(requests.RequestException), requests.Session() as session:
                session.trust_env = False  # loopback is not behind a proxy
                reply = session.get(url, timeout=5)
                if reply.ok and all(reply.json()[part]["status"] == "healthy" for part in parts):
                    return
            time.sleep(1)
        raise FinreasonError(f"{url} did not become healthy; see {self.logs}")

    def stop(self, names: Sequence[str] = (), grace: float = 20) -> None:
        roots, family = [self.running.pop(name) for name in names or list(self.running)], []
        for root in roots:
            with suppress(psutil.NoSuchProcess):
                family += [psutil.Process(root.pid), *psutil.Process(root.pid).children(recursive=True)]
        if grace:
            for root in roots:
                root.terminate()
        deadline = time.monotonic() + grace
        for root in roots:
            with suppress(subprocess.TimeoutExpired):
                root.wait(max(0, deadline - time.monotonic()))
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        for root in roots:
            root.wait()


def read_secrets(folder: Path) -> dict[str, str]:
    path = folder / "secrets.env"
    if not path.exists():
        write_private(path, new_secrets())
    return dict(line.split("=", 1) for line in path.read_text(encoding="utf-8").splitlines() if line)


def environment(folder: Path, port: int, given: Mapping[str, str]) -> dict[str, str]:
    """Airflow's settings. One that is already in `given` wins."""
    secrets, address = read_secrets(folder), f"http://127.0.0.1:{port}"
    return {
        **project.QUIET_LIBRARIES,
        "AIRFLOW__API__BASE_URL": address,
        "AIRFLOW__API__SECRET_KEY": secrets["AIRFLOW_API_SECRET"],
        "AIRFLOW__API_AUTH__JWT_SECRET": secrets["AIRFLOW_JWT_SECRET"],
        "AIRFLOW__CORE__DAGS_FOLDER": str(HERE.parent / "dags"),
        "AIRFLOW__CORE__DEFAULT_TASK_RETRY_DELAY": "60",
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{address}/execution/",
        "AIRFLOW__CORE__FERNET_KEY": secrets["AIRFLOW_FERNET_KEY"],
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__PARALLELISM": "2",
        "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "300",
        "AIRFLOW__DAG_PROCESSOR__PARSING_PROCESSES": "1",
        "FINREASON_PROJECT": str(HERE.parent),
        **given,
        **{name: value for name, value in secrets.items() if name.startswith(("AIRFLOW", "MLFLOW"))},
        "AIRFLOW_HOME": str(folder / "airflow"),
        "FINREASON_HOME": str(folder.parent),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{given.get('PATH', '')}",
    }


def _require_free(port: int, option: str) -> None:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            raise InputError(f"port {port} cannot be used ({error}); choose another with {option}") from error


def _serve(processes: Processes, folder: Path, port: int, mlflow_port: int) -> None:
    own_mlflow = not registry.tracking_uri().startswith(("http:", "https:"))
    _require_free(port, "--port")
    given = dict(os.environ)
    for name in ("FINREASON_DATA", "FINREASON_INCOMING", "FINREASON_REMOTE"):  # tasks run in other folders
        if given.get(name) and "://" not in given[name]:
            given[name] = str(Path(given[name]).expanduser().absolute())
    settings = environment(folder, port, given)
    print(f"Starting; the logs are in {processes.logs}", flush=True)
    if own_mlflow:
        _require_free(mlflow_port, "--mlflow-port")
        settings.setdefault("FINREASON_MLFLOW_URL", f"http://127.0.0.1:{mlflow_port}")
        with registry.connect():  # creates the registry, so that the server and a task do not race to
            store = ["--backend-store-uri", registry.tracking_uri(), "--no-serve-artifacts"]
        store += ["--default-artifact-root", (home() / "artifacts").as_uri()]
        processes.start(
            "mlflow",
            [*SERVICES, "mlflow", "--host", "127.0.0.1", "--port", str(mlflow_port), *store],
            settings,
        )
    processes.start("initialise", [*SERVICES, "initialise"], settings)
    processes.finish("initialise")
    processes.start(
        "api-server", [*AIRFLOW, "api-server", "--host", "127.0.0.1", "--port", str(port)], settings
    )
    processes.start("dag-processor", [*AIRFLOW, "dag-processor"], settings)
    processes.wait_for(f"http://127.0.0.1:{port}/api/v2/monitor/health")  # tasks cannot start without it
    processes.start("scheduler", [*AIRFLOW, "scheduler", "--skip-serve-logs"], settings)
    processes.wait_for(f"http://127.0.0.1:{port}/api/v2/monitor/health", ["scheduler", "dag_processor"])
    print(f"Airflow  http://127.0.0.1:{port}  user admin, password {settings['AIRFLOW_PASSWORD']}")
    if own_mlflow:
        processes.wait_for(f"http://127.0.0.1:{mlflow_port}/health")
        print(f"MLflow   http://127.0.0.1:{mlflow_port}  user admin, password {settings['MLFLOW_PASSWORD']}")
    print(
        "Ready. Turn on finreason_data and finreason_monitor in Airflow. Ctrl-C stops everything.", flush=True
    )
    while True:
        processes.check()
        time.sleep(1)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run up", description=__doc__)
    parser.add_argument("--port", type=int, default=8080, help="Airflow's port")
    parser.add_argument("--mlflow-port", type=int, default=5050)
    args = parser.parse_args()
    folder = home() / "platform"
    processes = Processes(folder / "logs")
    stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    for number in stops:
        signal.signal(number, signal.default_int_handler)
    try:
        with FileLock(folder / "running.lock", timeout=0):
            try:
                _serve(processes, folder, args.port, args.mlflow_port)
            finally:
                for number in stops:
                    signal.signal(number, signal.SIG_IGN)
                processes.stop()
    except KeyboardInterrupt:
        print("Stopped.")
    except Timeout:
        print(f"finreason: the platform of {home()} is running already", file=sys.stderr)
        return 2
    except FinreasonError as error:
        print(f"finreason: {error}", file=sys.stderr)
        return error.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main())
