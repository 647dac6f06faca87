"""A member's weights are found by the names of its features, and not by their places."""

from dataclasses import replace

import pytest
from safetensors.numpy import save_file

from finreason.errors import InputError
from finreason.models.bundle import PACKAGED
from finreason.models.design import load_design, member_file, member_weights

DESCRIBE = "encoder.describe.weight"


def test_a_feature_added_since_training_counts_for_nothing(tmp_path):
    design = load_design(PACKAGED / "retriever")
    today = member_weights(PACKAGED / "retriever", design, 0)[DESCRIBE]
    save_file({DESCRIBE: today[:, 1:].copy()}, member_file(tmp_path, 0))
    older = member_weights(tmp_path, replace(design, item_features=design.item_features[1:]), 0)[DESCRIBE]
    assert today[:, 0].any() and not older[:, 0].any()
    assert (older[:, 1:] == today[:, 1:]).all()


def test_a_feature_that_this_code_lacks_is_refused():
    design = replace(load_design(PACKAGED / "retriever"), item_features=("colour",))
    with pytest.raises(InputError, match="colour needs a newer finreason"):
        member_weights(PACKAGED / "retriever", design, 0)
