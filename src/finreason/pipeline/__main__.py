"""`python -m finreason.pipeline NAME` runs one stage in the working directory."""

import argparse
import importlib
import os
import sys
from contextlib import suppress

from finreason.errors import FinreasonError, InputError
from finreason.files import clear_drafts, explain, write_json, write_text
from finreason.ops import project


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run stage")
    parser.add_argument("name", choices=(*project.STAGES, *project.ARITH_STAGES))
    name = parser.parse_args().name
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads spin, and stall a busy machine
    project.quiet_libraries()
    try:
        params = project.read_profile(project.PARAMS)
        for path in project.written_by(name, params["profile"]):
            clear_drafts(path)
        if name in project.ARITH_OUTPUTS and not project.trains_arithmodel(project.PARAMS):
            write_text(project.ARITH_OUTPUTS[name] / "switched-off", "")
            if name == "arith_evaluate":  # or `dvc metrics show` complains that it is missing
                write_json(project.ARITH_EVALUATION / "metrics.json", {})
            print("ArthModel is switched off; ./run --arithmodel trains it.")
            return 0
        folder = "data" if name in project.DATA_STAGES else "apollo" if name in project.STAGES else "arith"
        importlib.import_module(f"finreason.pipeline.{folder}.{name.removeprefix('arith_')}").run(params)
    except (FinreasonError, OSError) as failure:
        error = explain(failure) if isinstance(failure, OSError) else failure
        print(f"finreason: {error}", file=sys.stderr)
        with suppress(InputError):  # DVC hides the exit status and the reason from whoever called it
            write_json(project.STAGE_ERROR, {"error": str(error), "exit_code": error.exit_code})
        return error.exit_code
    except KeyboardInterrupt:
        return 130
    return 0


sys.exit(main())
