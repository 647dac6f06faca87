"""ArthModel as an MLflow model. As in pyfunc.py, what it imports must stay."""

from pathlib import Path
from typing import Any

from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from finreason.arith.model import ArthModel
from finreason.ops.registry.rows import calculate_rows


class CalculatorModel(PythonModel):
    _skip_type_hint_validation = True

    def load_context(self, context: Any) -> None:
        self.model = ArthModel.load(Path(context.artifacts["bundle"]))

    def predict(self, context: Any, model_input, params: Any = None) -> list[dict[str, Any]]:  # type: ignore[no-untyped-def]  # noqa: ANN001
        return calculate_rows(self.model, model_input)


set_model(CalculatorModel())
