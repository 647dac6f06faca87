"""A bundle as an MLflow model. MLflow copies this file into each version and runs it to load one."""

import json
from pathlib import Path
from typing import Any

from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from finreason.answering import load
from finreason.datasets.benchmarks import parse_dataset
from finreason.documents.report import page_report


class BundleModel(PythonModel):
    _skip_type_hint_validation = True  # the benchmark reader checks the input, and names what is wrong

    def load_context(self, context: Any) -> None:
        self.answerer = load(Path(context.artifacts["bundle"]))

    # The benchmarks have several layouts, and MLflow warns of an input hint that is no one signature.
    def predict(  # type: ignore[no-untyped-def]
        self,
        context: Any,
        model_input,  # noqa: ANN001
        params: Any = None,
    ) -> list[dict[str, Any]]:
        """Records in a benchmark's layout, as a list or a data frame, each to `{"id", "answers"}`."""
        if hasattr(model_input, "to_json"):
            rows = json.loads(model_input.to_json(orient="records"))
            model_input = [{key: value for key, value in row.items() if value is not None} for row in rows]
        content = json.dumps(model_input, default=lambda array: array.tolist()).encode()
        replies = []
        for record in parse_dataset(content, Path("model input")):
            answers = self.answerer.ask(page_report(record.page), [turn.question for turn in record.turns])
            replies.append({"id": record.id, "answers": [answer.to_dict() for answer in answers]})
        return replies


set_model(BundleModel())
