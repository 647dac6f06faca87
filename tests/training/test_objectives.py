import random
from dataclasses import replace

import pytest
import torch
from pages import PAGE, choices_for
from tiny import ENCODER, loop

from finreason.answering.answerer import Answerer
from finreason.datasets.records import Record, Turn
from finreason.datasets.sample import sample_records
from finreason.documents.page import Page
from finreason.errors import InputError
from finreason.files import sha256
from finreason.models.decoding.search import Hypothesis
from finreason.models.design import load_design
from finreason.models.torch.storage import load_generator
from finreason.program import parse
from finreason.training.assemble import BundleSettings, assemble_bundle
from finreason.training.ensemble import Job
from finreason.training.examples import STAGES, Example, with_written
from finreason.training.loop import Run, fit
from finreason.training.objectives import consistency
from finreason.training.objectives.generator import GeneratorSettings, SupervisedObjective, train_generator
from finreason.training.objectives.likelihood import log_likelihoods
from finreason.training.objectives.negatives import bm25, draw_negatives
from finreason.training.objectives.reranker import RerankerSettings
from finreason.training.targets import target_for, trace


def job_for(bundle, settings, records):
    return Job(
        "test", None, load_design(bundle / "generator"), settings, records, [], (bundle / "retriever",)
    )


def test_twenty_examples_are_learned_saved_and_reloaded(tiny_bundle, tmp_path):
    records = [record for record in sample_records("test", 5) if not record.conversational][:20]
    settings = GeneratorSettings(ENCODER, loop(40, batch_size=5), synthetic=0, members=1)
    parts = tiny_bundle / "retriever", tmp_path / "generator"
    train_generator(records, [], parts[0], settings, parts[1], tmp_path / "checkpoints")
    packing = BundleSettings(reranker=RerankerSettings(members=0), synthetic=0)
    assemble_bundle(records, records, *parts, packing, {}, tmp_path / "bundle")
    answers = Answerer.load(tmp_path / "bundle").predict(records)
    assert [turns[0].answer for turns in answers] == [record.turns[0].answer for record in records]
    assert not list((tmp_path / "checkpoints").iterdir())


def test_the_reinforcement_loss_is_the_one_worked_out_by_hand(tiny_bundle, monkeypatch):
    record = Record(
        "r", "finqa", PAGE, (Turn("growth?", "subtract(1200, 1000)", 200.0, evidence=("table_1",)),)
    )
    settings = consistency.ConsistencySettings(samples=3, supervised_weight=0.0, synthetic=0)
    objective = consistency.ConsistencyObjective(job_for(tiny_bundle, settings, [record]), 0)
    model = load_generator(tiny_bundle / "generator", load_design(tiny_bundle / "generator"), 0)
    choices, drawn, likelihoods = objective.instances[0][1], [], []
    for text in ("subtract(1200, 1000)", "add(1200, 1000)", "subtract(30, 30), divide(1000, #0)"):
        hypothesis = Hypothesis()
        for action in target_for(choices, parse(text)).actions.tolist():
            hypothesis = Hypothesis(choices.advance(hypothesis.prefix, action), (*hypothesis.actions, action))
        drawn.append(hypothesis)
        likelihoods.append(
            log_likelihoods(model, [trace(choices, [[a] for a in hypothesis.actions])])[0].item()
        )
    right, wrong, broken = likelihoods

    monkeypatch.setattr(consistency, "sample", lambda *_: [drawn])
    # Rewards +1, -1 and -2, each less the mean of the other two.
    expected = -(2.5 * right - 0.5 * wrong - 2.0 * broken) / 3
    assert objective.loss(model, objective.instances).item() == pytest.approx(expected, rel=1e-3)

    objective.settings = replace(settings, samples=1)  # the paper's form
    monkeypatch.setattr(consistency, "sample", lambda *_: [drawn[2:]])
    assert objective.loss(model, objective.instances).item() == pytest.approx(2 * broken, rel=1e-3)


def test_the_beams_weights_are_the_slopes_of_its_expected_reward():
    rewards, chances = [1.0, -1.0, -2.0], [0.2, 0.5, 0.1]
    logs = torch.tensor(chances).log().requires_grad_()
    (logs.softmax(0) @ torch.tensor(rewards)).backward()
    assert consistency.beam_weights(rewards, chances) == pytest.approx(logs.grad.tolist())


def test_expected_reward_learns_from_the_named_sources_alone(tiny_bundle):
    records = [replace(r, source=f"s{n % 2}") for n, r in enumerate(sample_records("train", 6))]
    settings = consistency.ConsistencySettings(
        sources=("s1",), estimator="beam", samples=8, supervised_weight=0.0, synthetic=0
    )
    objective = consistency.ConsistencyObjective(job_for(tiny_bundle, settings, records), 0)
    assert len(objective.instances) == sum(len(record.turns) for record in records[1::2])
    model = load_generator(tiny_bundle / "generator", load_design(tiny_bundle / "generator"), 0)

    def chance_of_gold():
        targets = [target_for(choices, example.program) for example, choices in objective.instances]
        return log_likelihoods(model, list(filter(None, targets)))[0].exp().mean().item()

    before = chance_of_gold()
    fit(model, objective, loop(3, learning_rate=3e-4), Run("test"))
    assert 1 - chance_of_gold() < 0.8 * (1 - before)


def test_a_misspelt_source_is_named(tiny_bundle, tmp_path):
    settings = consistency.ConsistencySettings(sources=("finqa", "tatqua"))
    parts = tiny_bundle / "retriever", tiny_bundle / "generator"
    with pytest.raises(InputError, match="the source tatqua"):
        consistency.train_consistency(sample_records("train", 2), [], *parts, settings, tmp_path, tmp_path)


def test_reinforcement_that_does_harm_keeps_the_supervised_model(tiny_bundle, tmp_path):
    settings = consistency.ConsistencySettings(loop(1, learning_rate=0.3, keep="best"), synthetic=0)
    parts, points = (tiny_bundle / "retriever", tiny_bundle / "generator"), []
    records = sample_records("train", 4), sample_records("dev", 4)
    consistency.train_consistency(
        *records, *parts, settings, tmp_path / "out", tmp_path, lambda _, m: points.append(m)
    )
    assert points[-1]["holdout_accuracy"] < points[0]["holdout_accuracy"]
    assert sha256(tmp_path / "out") == sha256(parts[1])


def test_curriculum_order_goes_from_easy_to_hard_then_shuffles(tiny_bundle):
    records = [replace(record, stage=STAGES[i % 3]) for i, record in enumerate(sample_records("train", 6))]
    settings = GeneratorSettings(loop=loop(2, batch_size=4), synthetic=0, order="curriculum")
    objective = SupervisedObjective(job_for(tiny_bundle, settings, records), 0)
    stage = {id(target): example.stage for example, _, target in objective.real}
    first, second = (
        [stage[id(target)] for batch in objective.batches(e) for target in batch] for e in (0, 1)
    )
    assert first == sorted(second) != second


def test_augmented_programs_reach_the_batches(tiny_bundle):
    settings = GeneratorSettings(synthetic=0, augmentations=("add_subtract",), augmentation_rate=1.0)
    objective = SupervisedObjective(job_for(tiny_bundle, settings, sample_records("train", 2)), 0)
    plain = sum(len(target.actions) for _, _, target in objective.real)
    assert sum(len(target.actions) for batch in objective.batches(0) for target in batch) > plain + 6 * 5


def test_each_kind_of_negative():
    page = Page("p", (), ("Rent was 5.", "Rent is paid monthly.", "Tax was 7.", "We thank our staff."))
    example = Example(choices_for("What was rent?", page=page).query, parse("5"), (0,))

    def drawn(kind, scores=()):
        return {
            fact
            for seed in range(30)
            for fact in draw_negatives(example, kind, 1, random.Random(seed), scores)
        }

    assert drawn("random") == drawn("all") == {1, 2, 3}
    assert drawn("number_aware") == {2}
    assert drawn("bm25", bm25(example.query.question, page.sentences)) == {1}
    assert drawn("self_mined", [9, 0, 0, 1]) == {3}


def test_an_odd_epoch_has_the_same_batches_after_a_resume(tiny_bundle):
    settings = GeneratorSettings(ENCODER, loop(2), synthetic=10, retold=10)
    job = job_for(tiny_bundle, settings, sample_records("train", 4))
    unbroken, resumed = SupervisedObjective(job, 0), SupervisedObjective(job, 0)
    unbroken.batches(0)
    first, second = (
        [target.inputs.words.tolist() for batch in objective.batches(1) for target in batch]
        for objective in (unbroken, resumed)
    )
    assert first == second


def test_a_draw_of_written_records_keeps_every_other():
    others = [Record("a", "finqa", PAGE, ()), Record("b", "finqa_written", PAGE, (), incoming=True)]
    records = [*others, *(Record(str(number), "finqa_written", PAGE, ()) for number in range(5))]
    assert with_written(records, 0, 0) == others
    assert with_written(records, 3, 0)[:2] == others and len(with_written(records, 3, 0)) == 5
    assert with_written(records, None, 0) == with_written(records, 9, 0) == records


def test_training_is_repeatable_and_members_differ(tiny_bundle, tmp_path):
    settings = GeneratorSettings(replace(ENCODER, dropout=0.1), loop(1), synthetic=20, members=2)
    for name, members in (("pair", 2), ("single", 1)):  # in worker processes, then in this one
        chosen = replace(settings, members=members)
        train_generator(
            sample_records("train", 3), [], tiny_bundle / "retriever", chosen, tmp_path / name, tmp_path
        )
    first, second, alone = (
        sha256(tmp_path / f"{name}.safetensors")
        for name in ("pair/member-0", "pair/member-1", "single/member-0")
    )
    assert first == alone != second


def test_threads_give_the_gradient_of_one_and_the_same_noise_on_any_number_of_cores(tiny_bundle, tmp_path):
    def trained(threads, noise):
        encoder, out = replace(ENCODER, dropout=noise, word_dropout=noise), tmp_path / f"{threads} {noise}"
        steps = loop(1, accumulation=3, threads=threads, optimizer="muon", max_steps=3)
        settings, losses = GeneratorSettings(encoder, steps, synthetic=0, members=1), []
        records, retriever = sample_records("train", 4), tiny_bundle / "retriever"
        train_generator(
            records, [], retriever, settings, out, tmp_path, lambda _, m: losses.append(m["loss"])
        )
        return losses, sha256(out / "member-0.safetensors")

    assert trained(2, 0.0)[0] == pytest.approx(trained(1, 0.0)[0], rel=1e-4)
    assert trained(2, 0.2) == trained(3, 0.2) != trained(2, 0.0)


@pytest.mark.slow
def test_two_processes_under_torchrun_match_one(tiny_bundle, tmp_path):
    losses = {}
    for processes in (1, 2):
        settings = GeneratorSettings(ENCODER, loop(2, processes=processes), synthetic=0, members=1)
        points = losses.setdefault(processes, [])
        out = tmp_path / str(processes)
        records = sample_records("train", 4)
        train_generator(
            records,
            [],
            tiny_bundle / "retriever",
            settings,
            out,
            tmp_path,
            lambda _, m, p=points: p.append(m["loss"]),
        )
    assert len(losses[2]) == 2
    assert torch.allclose(torch.tensor(losses[2]), torch.tensor(losses[1]), rtol=1e-3)
