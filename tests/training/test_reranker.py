from dataclasses import replace

import numpy as np
import pytest

from finreason.answering.engine import Engine, Request
from finreason.answering.reranking import fact_merits, judged
from finreason.datasets.sample import sample_records
from finreason.errors import InputError
from finreason.models.reranker import Judge
from finreason.models.reranker_features import Case
from finreason.training.examples import lessons_of, result_of
from finreason.training.objectives.reranker import JudgeSettings, train_judge

TRAIN, UNSEEN = sample_records("train", 40), lessons_of(sample_records("test", 12))


@pytest.fixture(scope="module")
def engine(tiny_bundle):
    return Engine(tiny_bundle / "retriever", tiny_bundle / "generator", 8)


@pytest.fixture(scope="module")
def attempts(engine):
    return engine.attempt([Request(lesson.query) for lesson in UNSEEN])


def judge_for(mark, score):
    weights = {"cues": [[1.0]], "marks": [[[score], [0.0]]], "products": [1.0], "sums": [0.0]}
    return Judge(["?"], [mark], {name: np.array(weight) for name, weight in weights.items()})


def test_a_score_is_the_one_worked_out_by_hand_and_survives_saving(tmp_path):
    weights = {
        "cues": np.array([[1.0, -3.0], [1.0, 0.0]]),
        "marks": np.array([[[0.5, 1.0], [1.0, 1.0]], [[0.0, 0.0], [0.0, 4.0]]]),
        "products": np.array([1.0, 2.0]),
        "sums": np.array([1.0, 10.0]),
    }
    Judge(["a", "b"], ["x", "y"], weights).save(tmp_path)
    scores = Judge.load(tmp_path).scores(["a", "b", "unseen"], [["x"], ["x", "y"], ["unseen"]])
    assert scores.tolist() == [-5 + 3, -5 + 3 + 20, 2]
    (tmp_path / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"weights\.safetensors: these weights cannot be loaded"):
        Judge.load(tmp_path)


def test_the_judge_can_overrule_and_keeps_the_total_probability(attempts):
    proposal = next(attempt.proposal for attempt in attempts if len(attempt.proposal.candidates) > 1)
    first, second = (
        replace(c, votes=[vote]) for c, vote in zip(proposal.candidates, (0.6, 0.2), strict=False)
    )
    case = Case(proposal.choices)
    own = min(set(case.marks(second.prefix, second.result)) - set(case.marks(first.prefix, first.result)))
    after = judged(replace(proposal, candidates=[first, second]), judge_for(own, np.log(9))).candidates
    assert [(c.result, round(c.probability, 4)) for c in after] == [(second.result, 0.6), (first.result, 0.2)]


def test_a_trained_judge_alone_beats_chance_on_unseen_pages_and_is_repeatable(engine, attempts):
    settings = JudgeSettings(members=2, width=16, epochs=20, synthetic=200)
    judge, again = (train_judge(engine, TRAIN, settings) for _ in range(2))
    wins, chance = [], []
    for lesson, attempt in zip(UNSEEN, attempts, strict=True):
        candidates, case = attempt.proposal.candidates[:8][::-1], Case(attempt.proposal.choices)
        rights = [candidate.result == result_of(lesson.program, lesson) for candidate in candidates]
        if any(rights) and len(rights) > 1:
            described = case.cues(), [case.marks(c.prefix, c.result) for c in candidates]
            assert judge.scores(*described).tolist() == again.scores(*described).tolist()
            wins.append(rights[judge.scores(*described).argmax()])
            chance.append(1 / len(rights))
    assert np.mean(wins) > np.mean(chance) + 0.25
    assert train_judge(engine, TRAIN, replace(settings, members=0)) is None
    assert train_judge(engine, TRAIN[:1], replace(settings, synthetic=0)) is None


def test_facts_that_a_sure_program_uses_rise_above_the_retrievers_order(attempts):
    sure = [
        (lesson, attempt)
        for lesson, attempt in zip(UNSEEN, attempts, strict=True)
        for best in attempt.proposal.candidates[:1]
        if best.probability > 0.8 and best.program == lesson.program and not lesson.query.history
    ]
    assert sure
    for lesson, attempt in sure:
        merits = fact_merits(attempt.proposal, np.zeros_like(attempt.scores))
        assert set(np.argsort(-merits)[: len(lesson.facts)]) == set(lesson.facts)
