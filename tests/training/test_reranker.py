from dataclasses import replace

import numpy as np
import pytest
import torch

from finreason.answering.engine import Engine, Request
from finreason.answering.reranking import fact_merits, reranked
from finreason.datasets.sample import sample_records
from finreason.errors import InputError
from finreason.models.bundle import write_manifest
from finreason.models.reranker import Reranker
from finreason.models.reranker_features import ProgramFeatures
from finreason.models.torch.reranker import RerankerNetwork
from finreason.training.examples import examples_of, result_of
from finreason.training.objectives.reranker import RerankerSettings, train_reranker

TRAIN, UNSEEN = sample_records("train", 40), examples_of(sample_records("test", 12))


@pytest.fixture(scope="module")
def engine(tiny_bundle):
    return Engine(tiny_bundle / "retriever", tiny_bundle / "generator", 8)


@pytest.fixture(scope="module")
def attempts(engine):
    return engine.attempt([Request(example.query) for example in UNSEEN])


def reranker_for(feature, score):
    weights = {"cues": [[1.0]], "features": [[[score], [0.0]]], "products": [1.0], "sums": [0.0]}
    return Reranker(["?"], [feature], {name: np.array(weight) for name, weight in weights.items()})


def test_a_score_is_the_one_worked_out_by_hand_and_survives_saving(tmp_path):
    weights = {
        "cues": np.array([[1.0, -3.0], [1.0, 0.0]]),
        "features": np.array([[[0.5, 1.0], [1.0, 1.0]], [[0.0, 0.0], [0.0, 4.0]]]),
        "products": np.array([1.0, 2.0]),
        "sums": np.array([1.0, 10.0]),
    }
    Reranker(["a", "b"], ["x", "y"], weights).save(tmp_path / "reranker")
    write_manifest(tmp_path, {"beam": 2, "calibration": {}}, {})
    scores = Reranker.of_bundle(tmp_path).scores(["a", "b", "unseen"], [["x"], ["x", "y"], ["unseen"]])
    assert scores.tolist() == [-5 + 3, -5 + 3 + 20, 2]
    (tmp_path / "reranker/weights.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"weights\.safetensors: these weights cannot be loaded"):
        Reranker.of_bundle(tmp_path)


def test_the_trained_network_and_the_one_that_answers_give_the_same_scores():
    torch.manual_seed(0)
    network = RerankerNetwork(3, 4, 8).eval()
    weights = {name: weight.numpy() for name, weight in network.state_dict().items()}
    trained = network([torch.tensor([0, 2])], [[torch.tensor([1]), torch.tensor([0, 2, 3])]])[0]
    answering = Reranker("abc", "wxyz", weights).scores("ac", ["x", "wyz"])
    assert answering == pytest.approx(trained.detach().numpy(), abs=1e-6)
    assert answering[0] != answering[1]


def test_the_reranker_can_overrule_and_keeps_the_total_probability(attempts):
    proposal = next(attempt.proposal for attempt in attempts if len(attempt.proposal.candidates) > 1)
    first, second = (
        replace(c, votes=[vote]) for c, vote in zip(proposal.candidates, (0.6, 0.2), strict=False)
    )
    describer = ProgramFeatures(proposal.choices)
    own = min(
        set(describer.features(second.prefix, second.result))
        - set(describer.features(first.prefix, first.result))
    )
    after = reranked(replace(proposal, candidates=[first, second]), reranker_for(own, np.log(9))).candidates
    assert [(c.result, round(c.probability, 4)) for c in after] == [(second.result, 0.6), (first.result, 0.2)]


def test_a_trained_reranker_alone_beats_chance_on_unseen_pages_and_is_repeatable(engine, attempts):
    settings = RerankerSettings(members=2, width=16, epochs=20, synthetic=200)
    reranker, again = (train_reranker(engine, TRAIN, settings) for _ in range(2))
    wins, chance = [], []
    for example, attempt in zip(UNSEEN, attempts, strict=True):
        candidates, describer = (
            attempt.proposal.candidates[:8][::-1],
            ProgramFeatures(attempt.proposal.choices),
        )
        rights = [candidate.result == result_of(example.program, example) for candidate in candidates]
        if any(rights) and len(rights) > 1:
            described = describer.cues(), [describer.features(c.prefix, c.result) for c in candidates]
            assert reranker.scores(*described).tolist() == again.scores(*described).tolist()
            wins.append(rights[reranker.scores(*described).argmax()])
            chance.append(1 / len(rights))
    assert np.mean(wins) > np.mean(chance) + 0.25
    assert train_reranker(engine, TRAIN, replace(settings, members=0)) is None
    assert train_reranker(engine, TRAIN[:1], replace(settings, synthetic=0)) is None


def test_facts_that_a_sure_program_uses_rise_above_the_retrievers_order(attempts):
    sure = [
        (example, attempt)
        for example, attempt in zip(UNSEEN, attempts, strict=True)
        for best in attempt.proposal.candidates[:1]
        if best.probability > 0.8 and best.program == example.program and not example.query.history
    ]
    assert sure
    for example, attempt in sure:
        merits = fact_merits(attempt.proposal, np.zeros_like(attempt.scores))
        assert set(np.argsort(-merits)[: len(example.facts)]) == set(example.facts)
