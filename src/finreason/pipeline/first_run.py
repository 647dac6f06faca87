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
from finreason.ops.runs import remote

CALCULATION = ("calc", "Revenue went from $1,250 to $1,426. What is the percent change?")
EXAMPLE = ("ask", "examples/report.json", "what was the percentage change in net sales from 2022 to 2023?")


def choose_profile(wanted: str | None) -> None:
    here = Path()
    current = wanted or project.read_profile(project.PARAMS)["profile"]
    profile = wanted or ("cpu" if current == "smoke" else current)
    settings = project.read_profile(project.PARAMS, profile)
    fetched = project.RAW_MANIFEST.exists() and read_json(project.RAW_MANIFEST)["origin"] in (
        "folder",
        "download",
    )
    offered = not project.uses_benchmarks(settings) or real_data_available()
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
    project.choose_profile(here, profile)
    if offered or not fetched:
        project.note_data_choice(here)


def _check_devices() -> None:
    """Before the data is fetched, and not when the first model is about to train."""
    settings = project.flatten(project.read_profile(project.PARAMS))
    for device in {str(value) for key, value in settings.items() if key.endswith(".device")}:
        from finreason.training.loop import LoopSettings

        LoopSettings(device=device).pick_device()


def _forget_lost_registration() -> None:
    """DVC cannot see that the registry was removed or changed for another, or that an experiment ran last."""
    for note in filter(Path.exists, (project.REGISTRATION, project.ARITH_REGISTRATION)):
        registered = read_json(note)
        version = registered["version"] and registry.find(registered["version"])
        if not version or version.run_id != registered["run_id"]:
            note.unlink()


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run")
    parser.add_argument("profile", nargs="?")
    parser.add_argument("--arithmodel", action="store_true")
    args = parser.parse_args()
    os.environ.update(project.QUIET_LIBRARIES)
    try:
        choose_profile(args.profile)
        if args.arithmodel:
            project.choose(Path(), with_arithmodel=True)
        _check_devices()
        project.require_labels(Path())
        targets, example = (["arith_register"], CALCULATION) if args.arithmodel else ([], EXAMPLE)
        remote.tell_dvc(Path())
        _forget_lost_registration()
        project.INCOMING.mkdir(exist_ok=True)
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
