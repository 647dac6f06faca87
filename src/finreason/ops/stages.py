"""The table of stages. dvc.yaml, the DAGs, the stage runner and the check of the settings all come from it.

After a change here, or to what a stage imports, `./run define` writes dvc.yaml again.
"""

from dataclasses import dataclass
from typing import Literal

Part = Literal["data", "apollo", "arith"]


@dataclass(frozen=True)
class Stage:
    """Its code is `run(params)` in `pipeline/<part>/<name>.py`. Paths are separated by spaces."""

    name: str
    part: Part  # which is also the DAG that runs it
    reads: str
    writes: str
    settings: str = ""  # the name, in its module, of its section's dataclass. A profile may leave it out.
    also: str = ""  # other keys of the profile that it reads
    metrics: str = ""
    gpu: bool = False  # it runs on the GPU queue

    @property
    def module(self) -> str:
        return f"finreason.pipeline.{self.part}.{self.name.removeprefix('arith_')}"

    @property
    def section(self) -> str:
        return self.name.replace("arith_", "arithmodel.")

    @property
    def registers(self) -> bool:
        return self.name.endswith("register")


_TRAIN = "data/prepared/train.jsonl data/prepared/holdout.jsonl"
_SETS = "data/arith/sets"
_WRITTEN = "src/finreason/datasets/written"

# fmt: off
TABLE = (  # in the order in which they run
    Stage("plan", "data", "params.yaml data/choice.yaml src/finreason/ops/stages.py", "data/plan"),
    Stage("fetch", "data", f"data/plan/data.json {_WRITTEN}/questions.jsonl {_WRITTEN}/fixes.jsonl",
          "data/raw", "FetchSettings"),
    Stage("validate", "data", "data/raw data/incoming expectations", "data/validated reports/validation",
          "ValidationSettings", metrics="reports/validation.json"),
    Stage("filings", "data", "data/raw data/incoming expectations", "data/filings reports/filings",
          also="validate", metrics="reports/filings.json"),
    Stage("curriculum", "data", "data/validated", "data/prepared data/curriculum reports/curriculum",
          "CurriculumSettings"),

    Stage("retriever", "apollo", _TRAIN, "models/retriever reports/training/retriever.csv",
          "RetrieverSettings", gpu=True),
    Stage("generator", "apollo", f"{_TRAIN} models/retriever",
          "models/generator reports/training/generator.csv", "GeneratorSettings", gpu=True),
    Stage("consistency", "apollo", f"{_TRAIN} models/retriever models/generator",
          "models/consistency reports/training/consistency.csv", "ConsistencySettings", gpu=True),
    Stage("lines", "apollo", "data/filings src/finreason/packaged/lines/parser",
          "models/lines", "LinesSettings"),
    Stage("bundle", "apollo",
          f"data/raw/manifest.json {_TRAIN} models/retriever models/consistency models/lines",
          "models/bundle", "BundleSettings", also="profile", gpu=True),
    # With bundle.folds it trains as well.
    Stage("evaluate", "apollo", f"{_TRAIN} data/prepared/dev.jsonl data/filings models/bundle",
          "reports/evaluation", also="retriever generator consistency bundle",
          metrics="reports/evaluation/metrics.json", gpu=True),
    # It reads the single models to find the runs that trained them.
    Stage("register", "apollo",
          "data/prepared data/filings models/retriever models/generator models/consistency models/bundle "
          "reports/evaluation/results.jsonl reports/evaluation/folds", "reports/registration.json"),

    # Unless params.yaml switches ArthModel on, these only leave a mark in their folders.
    Stage("arith_plan", "arith", "params.yaml data/choice.yaml", "data/arith/plan"),
    Stage("arith_fetch", "arith", "data/arith/plan/fetch.json", "data/arith/raw"),
    Stage("arith_data", "arith",
          "data/arith/plan/data.json data/arith/raw data/incoming src/finreason/arith/data/written",
          _SETS, "DataSettings"),
    Stage("arith_validate", "arith", f"{_SETS} expectations/arithmetic.json", "reports/arith/validation"),
    Stage("arith_module", "arith", f"data/arith/plan/module.json {_SETS} reports/arith/validation",
          "models/arith/module", "ModuleSettings", gpu=True),
    Stage("arith_adapters", "arith", f"data/arith/plan/adapters.json {_SETS} models/arith/module",
          "models/arith/bundle", "AdapterSettings", gpu=True),
    Stage("arith_evaluate", "arith", f"{_SETS} models/arith/bundle", "reports/arith/evaluation",
          metrics="reports/arith/evaluation/metrics.json", gpu=True),
    Stage("arith_register", "arith", f"{_SETS} models/arith/bundle reports/arith/evaluation",
          "reports/arith/registration"),
)
# fmt: on
STAGES = {stage.name: stage for stage in TABLE}
# Those with a loss curve, and a run of their own in MLflow.
TRAINING = tuple(stage.name for stage in TABLE if f"reports/training/{stage.name}.csv" in stage.writes)


def names(*parts: Part) -> tuple[str, ...]:
    return tuple(stage.name for stage in TABLE if stage.part in parts)
