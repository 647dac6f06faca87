import pytest

from finreason.arith.data.sets import DataSettings, make_sets
from finreason.arith.train_module import ModuleSettings, train_module
from finreason.training.loop import Run

SMALL = DataSettings("sample", expressions=200, simple=20, precedence=20, joint=20, mixed=20, dev=20, test=20)


@pytest.fixture(scope="session")
def arith_sets():
    return make_sets(SMALL, {})


@pytest.fixture(scope="session")
def converter(arith_sets, tmp_path_factory):
    run = Run("module", tmp_path_factory.mktemp("module") / "run.pt", "", 0, lambda *point: None)
    return train_module(arith_sets, ModuleSettings(), run)
