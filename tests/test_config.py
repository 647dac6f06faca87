import pytest

from finreason.config import build
from finreason.errors import InputError
from finreason.files import replacing
from finreason.training.objectives.generator import GeneratorSettings


def test_nested_settings_are_typed():
    settings = build(GeneratorSettings, {"loop": {"learning_rate": "1e-5"}, "augmentations": ["switch"]}, "p")
    assert (settings.loop.learning_rate, settings.augmentations) == (1e-5, ("switch",))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"loop": {"epoch": 3}}, "p.loop: unknown setting epoch; did you mean epochs"),
        ({"members": "two"}, "p.members: expected int"),
        ({"members": True}, "p.members: expected int"),
        ({"members": 0}, "p: members must be positive"),
        ({"order": "hardest"}, "p.order: expected one of shuffled, curriculum"),
        ({"loop": 3}, "p.loop: expected a mapping"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(InputError, match=message):
        build(GeneratorSettings, values, "p")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(InputError, match="No space left"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("kept", "old")]
