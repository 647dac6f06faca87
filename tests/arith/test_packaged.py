"""The ArthModel that is in the package. All but the first test download its base model."""

import pytest

from finreason.arith.model import ArthModel
from finreason.errors import InputError
from finreason.files import size_of
from finreason.models.bundle import ARITHMODEL, PACKAGED_ARITHMODEL, read_manifest, verify


def test_it_is_whole_and_small_and_declines_when_unsure():
    manifest = read_manifest(PACKAGED_ARITHMODEL, ARITHMODEL)
    verify(PACKAGED_ARITHMODEL, manifest)
    assert size_of(PACKAGED_ARITHMODEL) <= 12e6 and manifest["calibration"]["threshold"] > 0.5
    assert manifest["fingerprint"] in (PACKAGED_ARITHMODEL / "MODEL_CARD.md").read_text()


@pytest.fixture(scope="module")
def model():
    try:
        return ArthModel.load(PACKAGED_ARITHMODEL)
    except InputError as error:
        if "cannot load this model" not in str(error):
            raise
        pytest.skip(str(error))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "answer", "stated"),
    [
        ("Revenue went from $1,250 to $1,426. What is the percent change?", 14.08, "14.08%"),
        ("Sales of $1.2bn grew 8%. What are they now?", 1_296_000_000, "1,296,000,000"),
        (
            "Our 14 shops had revenue of two and a half million in 2024 and costs of 1.9m. "
            "What was the profit?",
            600_000,
            "600,000",
        ),
        ("(18.5 - 3) * 4 + 7", 69, "69"),
        ("Revenue was 910 in 2022 and we have 48 staff. What is the gross margin?", None, "can't tell"),
    ],
)
def test_it_answers_or_declines(model, question, answer, stated):
    (made,) = model.calc([question])
    assert (made.answer, made.declined) == (answer, answer is None) and stated in made.reply


@pytest.mark.slow
def test_an_idiom_that_it_may_not_know_is_never_answered_wrongly(model):
    (made,) = model.calc(["Our 14 shops took two and a half million in 2024, and costs were 1.9m. Profit?"])
    assert made.declined or made.answer == 600_000
