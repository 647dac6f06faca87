"""Score ArthModel on its dev sets. Its test sets stay unseen."""

from typing import Any

from finreason.arith.data.examples import load_sets
from finreason.arith.model import ArthModel
from finreason.arith.scoring import evaluate, headlines
from finreason.arith.train_module import exact_share
from finreason.evaluation import save_results
from finreason.files import replacing, write_json
from finreason.ops import project


def run(params: dict[str, Any]) -> None:
    model, sets = (
        ArthModel.load(project.ARITH_BUNDLE),
        load_sets(project.ARITH_SETS, "dev", "expressions_dev"),
    )
    results = evaluate(model, [example.as_record() for example in sets["dev"]])
    figures = {"module_exact": exact_share(model.converter, sets["expressions_dev"]), **headlines(results)}
    name = "sample_arithmodel" if model.manifest["lineage"]["sample"] else "arithmodel"
    with replacing(project.ARITH_EVALUATION) as out:
        save_results(out / project.ARITH_RESULTS.name, results)
        write_json(out / "metrics.json", {name: {key: round(value, 4) for key, value in figures.items()}})
    print(f"{name}: " + ", ".join(f"{key} {value:.1%}" for key, value in figures.items()))
