"""A bundle as an MLflow model. MLflow copies this file into each version and runs it to load one."""

import hashlib
import json
from pathlib import Path
from typing import Any

from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from finreason.answering import load
from finreason.data.benchmarks import parse_dataset
from finreason.data.report import Excerpt, Report


class BundleModel(PythonModel):
    _skip_type_hint_validation = True  # the benchmark reader checks the input, and names what is wrong

    def load_context(self, context: Any) -> None:
        self.answerer = load(Path(context.artifacts["bundle"]))

    def predict(self, context: Any, model_input: Any, params: Any = None) -> list[dict[str, Any]]:
        """Records in a benchmark's layout, as a list or a data frame, each to `{"id", "answers"}`."""
        if hasattr(model_input, "to_json"):
            rows = json.loads(model_input.to_json(orient="records"))
            model_input = [{key: value for key, value in row.items() if value is not None} for row in rows]
        content = json.dumps(model_input, default=lambda array: array.tolist()).encode()
        replies = []
        for record in parse_dataset(content, Path("model input")):
            digest = hashlib.sha256(record.page.digest.encode()).hexdigest()
            report = Report(record.id, digest, (Excerpt(record.page),))
            answers = self.answerer.ask(report, [turn.question for turn in record.turns])
            replies.append({"id": record.id, "answers": [answer.to_dict() for answer in answers]})
        return replies


set_model(BundleModel())
