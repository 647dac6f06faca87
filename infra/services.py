"""Start-up steps that the local platform and Compose share. Secrets come from the environment.

python infra/services.py secrets            print new secrets in the form of a .env file
python infra/services.py initialise         Airflow's tables, pool and password, and the remote's bucket
python infra/services.py mlflow OPTION...   `mlflow server`, behind a password
"""

import base64
import json
import os
import secrets
import subprocess
import sys
from pathlib import Path

SECRETS = (
    "AIRFLOW_PASSWORD",
    "AIRFLOW_API_SECRET",
    "AIRFLOW_JWT_SECRET",
    "FINREASON_TOKEN",
    "MLFLOW_PASSWORD",
    "MLFLOW_SESSION_SECRET",
    "POSTGRES_PASSWORD",
    "REDIS_PASSWORD",
    "S3_ACCESS_KEY",
    "S3_SECRET_KEY",
)


def new_secrets() -> str:
    made = {name: secrets.token_hex(32 if name.endswith("_SECRET") else 16) for name in SECRETS}
    made["AIRFLOW_FERNET_KEY"] = base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
    return "".join(f"{name}={value}\n" for name, value in made.items())


def write_private(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    path.write_text(text, encoding="utf-8")


def initialise() -> None:
    passwords = Path(os.environ["AIRFLOW_HOME"], "simple_auth_manager_passwords.json.generated")
    write_private(passwords, json.dumps({"admin": os.environ["AIRFLOW_PASSWORD"]}))
    slots = os.environ.get("FINREASON_GPU_SLOTS") or "1"
    for words in (
        ["db", "migrate"],
        ["pools", "set", "finreason_gpu", slots, "Tasks that need a GPU worker"],
    ):
        subprocess.run([sys.executable, "-m", "airflow", *words], check=True)
    remote = os.environ.get("FINREASON_REMOTE", "")
    if remote.startswith("s3://"):
        import s3fs

        storage, bucket = s3fs.S3FileSystem(), remote.split("/")[2]
        if not storage.exists(bucket):
            storage.mkdir(bucket)


def mlflow(options: list[str]) -> None:
    folder = Path(os.environ["FINREASON_HOME"], "platform")
    users = f"sqlite:///{folder / 'mlflow-users.db'}".replace("%", "%%")
    settings = (
        "default_permission = NO_PERMISSIONS",
        f"database_uri = {users}",
        "auth_cache_ttl_seconds = 60",
    )
    write_private(folder / "mlflow-auth.ini", "\n".join(["[mlflow]", *settings, ""]))
    os.environ.update(
        MLFLOW_AUTH_CONFIG_PATH=str(folder / "mlflow-auth.ini"),
        MLFLOW_AUTH_ADMIN_USERNAME="admin",
        MLFLOW_AUTH_ADMIN_PASSWORD=os.environ["MLFLOW_PASSWORD"],
        MLFLOW_FLASK_SERVER_SECRET_KEY=os.environ["MLFLOW_SESSION_SECRET"],
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",  # several more processes, for features not used here
        MLFLOW_DISABLE_TELEMETRY="true",
    )
    command = [sys.executable, "-m", "mlflow", "server", "--app-name", "basic-auth", "--workers", "1"]
    os.execv(sys.executable, [*command, *options])


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["secrets"]:
            print(new_secrets(), end="")
        case ["initialise"]:
            initialise()
        case ["mlflow", *rest]:
            mlflow(rest)
        case _:
            sys.exit(__doc__)
