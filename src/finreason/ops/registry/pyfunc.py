"""A bundle as an MLflow model. MLflow copies this file into each version and runs it to load one.

A process that has imported a later finreason runs the copy against that, so what it imports must stay.
"""

from typing import Any

from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from finreason import load_model
from finreason.ops.registry.rows import answer_rows


class BundleModel(PythonModel):
    _skip_type_hint_validation = True  # each row is checked alone, with a message that names what is wrong

    def load_context(self, context: Any) -> None:
        self.model = load_model(context.artifacts["bundle"])

    def predict(self, context: Any, model_input, params: Any = None) -> list[dict[str, Any]]:  # type: ignore[no-untyped-def]  # noqa: ANN001
        return answer_rows(self.model, model_input)


set_model(BundleModel())
