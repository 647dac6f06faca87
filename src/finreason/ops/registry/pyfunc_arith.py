"""ArthModel as an MLflow model. MLflow copies this file into each version and runs it to load one."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from finreason.arith.model import ArthModel
from finreason.arith.postfix import check_question


class CalculatorModel(PythonModel):
    def load_context(self, context: Any) -> None:
        self.model = ArthModel.load(Path(context.artifacts["bundle"]))

    def predict(self, context: Any, model_input: list[str], params: Any = None) -> list[dict[str, Any]]:
        for question in model_input:
            check_question(question)
        return list(map(asdict, self.model.calc(model_input)))


set_model(CalculatorModel())
