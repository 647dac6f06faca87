"""`python -m finreason.stages NAME` runs one stage in the working directory."""

import argparse
import importlib
import os
import sys

from finreason.errors import FinreasonError
from finreason.files import write_json
from finreason.ops import project


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run stage")
    parser.add_argument("name", choices=project.STAGES)
    name = parser.parse_args().name
    for key, value in project.QUIET_LIBRARIES.items():
        os.environ.setdefault(key, value)
    try:
        importlib.import_module(f"finreason.stages.{name}").run(project.read_profile(project.PARAMS))
    except FinreasonError as error:
        print(f"finreason: {error}", file=sys.stderr)
        # DVC hides the exit status and the reason from whoever called it.
        write_json(project.STAGE_ERROR, {"error": str(error), "exit_code": error.exit_code})
        return error.exit_code
    except KeyboardInterrupt:
        return 130
    return 0


sys.exit(main())
