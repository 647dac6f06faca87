"""What `./run` does once it has installed: choose a profile, run the pipeline, answer a question."""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

from finreason.datasets.fetch import real_data_available
from finreason.errors import FinreasonError, InputError
from finreason.files import read_json
from finreason.ops import project, registry
from finreason.ops.registry import lineage
from finreason.ops.runs import remote

CALCULATION = ("calc", "Revenue went from $1,250 to $1,426. What is the percent change?")
EXAMPLE = ("ask", "examples/report.json", "what was the percentage change in net sales from 2022 to 2023?")


def choose_profile(wanted: str | None) -> None:
    here = Path()
    params = project.read_params(project.PARAMS)
    current, profiles = params["profile"], params["profiles"]
    if wanted is not None and wanted not in profiles:
        raise InputError(f"{project.PARAMS} has no profile {wanted}; the profiles are {', '.join(profiles)}")
    profile = wanted or ("cpu" if current == "smoke" else current)
    fetched = project.RAW_MANIFEST.exists() and not lineage.is_sample(here)
    offered = project.uses_sample(profiles.get(profile, {})) or real_data_available()
    if not offered and fetched:
        print(
            "FINREASON_DATA is not set and the download cannot be reached, so the data in data/raw is kept."
        )
    elif not offered and wanted:
        raise InputError(
            f"{wanted} needs FinQA and ConvFinQA: FINREASON_DATA is not set, and the download failed"
        )
    elif not offered:
        print(
            "No real data: FINREASON_DATA is not set, and FinQA and ConvFinQA cannot be downloaded.\n"
            "Running the smoke profile instead, on a generated sample."
        )
        profile = "smoke"
    if profile != current:
        project.set_line(project.PARAMS, "profile", profile)
        print(f"Set `profile: {profile}` in {project.PARAMS}.")
    if offered or not fetched:
        project.note_data_choice(here)


def _configure_dvc() -> None:
    """Let plain `dvc push` and `dvc pull` find the remote, and DVC work in a download with no git."""
    from dvc.config import Config

    with Config(".dvc").edit("local") as config:
        config["core"].setdefault("remote", "finreason")
        config["remote"]["finreason"] = {"url": remote.address()}
        if not Path(".git").exists():
            config["core"]["no_scm"] = True


def _forget_lost_registration() -> None:
    """DVC cannot see that the registry was removed or changed for another."""
    for note in filter(Path.exists, (project.REGISTRATION, project.ARITH_REGISTRATION)):
        registered = read_json(note)
        version = registry.find(registered["version"])
        if version is None or version.run_id != registered["run_id"]:
            note.unlink()


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run")
    parser.add_argument("profile", nargs="?")
    parser.add_argument("--arithmodel", action="store_true")
    args = parser.parse_args()
    os.environ.update(project.QUIET_LIBRARIES)
    try:
        choose_profile(args.profile)
        if args.arithmodel and not project.trains_arithmodel(project.PARAMS):
            project.set_line(project.PARAMS, "arithmodel", "true")
            print(f"Set `arithmodel: true` in {project.PARAMS}.")
        targets, example = (["arith_register"], CALCULATION) if args.arithmodel else ([], EXAMPLE)
        _configure_dvc()
        _forget_lost_registration()
        sys.stdout.flush()
        project.STAGE_ERROR.unlink(missing_ok=True)
        if subprocess.run([sys.executable, "-m", "dvc", "repro", *targets]).returncode:
            return int(read_json(project.STAGE_ERROR)["exit_code"]) if project.STAGE_ERROR.exists() else 1
        print(f"\n$ .venv/bin/finreason {shlex.join(example)}", flush=True)
        return subprocess.run([sys.executable, "-m", "finreason", *example]).returncode
    except FinreasonError as error:
        print(f"finreason: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        print("\nStopped. The same command goes on from the last checkpoint.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
