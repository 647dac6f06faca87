"""The layout of infra/compose.yaml as plain processes on loopback, each worker in its own folder."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import local
from project_copy import eventually, free_port


def _program(name):
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    assert found, f"the cluster test needs {name} on PATH"
    return str(found)


def _wait_for_port(processes, port):
    def listening():
        processes.check()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    eventually(listening, f"port {port}", seconds=120)


def start_postgres(processes, folder, environment):
    port, password, unprivileged = free_port(), secrets.token_hex(8), []
    (folder / "password").write_text(password)
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root
        shutil.chown(folder, "nobody")
        unprivileged = ["setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"]
    data = ["-D", str(folder / "data")]
    login = ["-U", "finreason", "-A", "scram-sha-256", f"--pwfile={folder / 'password'}", "-E", "UTF8"]
    processes.start("initdb", [*unprivileged, _program("initdb"), *data, *login], environment)
    processes.finish("initdb")
    listen = ["-h", "127.0.0.1", "-p", str(port), "-k", ""]
    processes.start("postgres", [*unprivileged, _program("postgres"), *data, *listen], environment)
    server = f"finreason:{password}@127.0.0.1:{port}"
    ready = [_program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
    eventually(lambda: subprocess.run(ready).returncode == 0, "PostgreSQL", seconds=120)
    for name in ("airflow", "mlflow", "finreason"):
        subprocess.run(
            [_program("psql"), f"postgresql://{server}/postgres", "-qc", f"CREATE DATABASE {name}"],
            check=True,
        )
    return server


def _redis(processes, environment):
    port, password = free_port(), secrets.token_hex(8)
    options = ["--bind", "127.0.0.1", "--port", str(port), "--requirepass", password, "--save", ""]
    processes.start("redis", [_program("redis-server"), *options], environment)
    _wait_for_port(processes, port)
    return f"redis://:{password}@127.0.0.1:{port}/0"


def _s3(processes, folder, environment):
    folder.mkdir()
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": secrets.token_hex(8),
        "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16),
    }
    options = [
        *(f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
        *(
            "-master.volumeSizeLimitMB=64",
            "-volume.max=0",
            "-s3",
            "-s3.ip.bind=127.0.0.1",
            "-s3.port.iceberg=0",
        ),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    processes.start("s3", [_program("weed"), "server", *options], environment | settings)
    processes.wait_for(f"{settings['AWS_ENDPOINT_URL']}/healthz")
    return settings


class Cluster:
    def __init__(self, base, processes):
        self.base, self.processes = base, processes

    def start_stores(self, postgres_folder, environment):
        """Returns the variables that point a process at PostgreSQL, Redis, S3 and MLflow."""
        server = start_postgres(self.processes, postgres_folder, environment)
        storage = _s3(self.processes, self.base / "s3", environment)
        port, password = free_port(), secrets.token_hex(16)
        own = {
            "FINREASON_HOME": str(self.base / "mlflow"),
            "MLFLOW_BACKEND_STORE_URI": f"postgresql+psycopg2://{server}/mlflow",
            "MLFLOW_PASSWORD": password,
            "MLFLOW_SESSION_SECRET": secrets.token_hex(32),
        }
        options = [
            "--host",
            "127.0.0.1",
            "--port",
            str(port),
            "--artifacts-destination",
            "s3://finreason/mlflow",
        ]
        self.processes.start("mlflow", [*local.SERVICES, "mlflow", *options], environment | storage | own)
        self.processes.wait_for(f"http://127.0.0.1:{port}/health")
        return storage | {
            "AIRFLOW__CELERY__BROKER_URL": _redis(self.processes, environment),
            "AIRFLOW__CELERY__RESULT_BACKEND": f"db+postgresql+psycopg2://{server}/airflow",
            "AIRFLOW__CORE__EXECUTOR": "CeleryExecutor",
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"postgresql+psycopg2://{server}/airflow",
            "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "40",
            "FINREASON_DATABASE_URL": f"postgresql://{server}/finreason",
            "FINREASON_INCOMING": "s3://finreason/incoming",
            "FINREASON_REMOTE": "s3://finreason/dvc",
            "MLFLOW_TRACKING_URI": f"http://127.0.0.1:{port}",
            "MLFLOW_TRACKING_USERNAME": "admin",
            "MLFLOW_TRACKING_PASSWORD": password,
        }

    def start_workers(self, platform):
        folder = Path(platform.environment["FINREASON_HOME"], "platform")
        shared = local.environment(folder, platform.port, platform.environment)
        for name in ("worker-a", "worker-b"):
            own = {
                "AIRFLOW_HOME": str(self.base / name / "airflow"),
                "AIRFLOW__CORE__DAGS_FOLDER": str(platform.folder / "dags"),
                # Logs alone are shared: a worker's log server would listen on every interface.
                "AIRFLOW__LOGGING__BASE_LOG_FOLDER": str(folder / "airflow/logs"),
                "FINREASON_HOME": str(self.base / name),
                "FINREASON_PROJECT": str(platform.folder),
            }
            options = ["--skip-serve-logs", "--queues", "default,gpu", "--concurrency", "1", "-H", name]
            self.processes.start(name, [*local.AIRFLOW, "celery", "worker", *options], shared | own)

    def kill_the_worker_in(self, stage):
        """As a power cut would, with its disk."""
        (name,) = (
            n for n in ("worker-a", "worker-b") if any((self.base / n).glob(f"work/*/checkpoints/*/{stage}"))
        )
        self.processes.stop([name], grace=0)
        shutil.rmtree(self.base / name)


@contextmanager
def cluster(base, environment):
    processes = local.Processes(base / "logs")
    with tempfile.TemporaryDirectory() as postgres_folder:  # pytest's own folders are closed to other users
        try:
            made = Cluster(base, processes)
            yield made, made.start_stores(Path(postgres_folder), environment)
        finally:
            processes.stop([name for name in processes.running if name.startswith("worker")])
            processes.stop()
