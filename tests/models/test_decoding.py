import random
from dataclasses import replace

import pytest
import torch
from pages import VOCABULARY, choices_for
from tiny import ENCODER

from finreason.documents.page import Page
from finreason.models.decoding.search import beam_search, sample
from finreason.models.decoding.spelling import spell
from finreason.models.numpy.encoder import CompactEncoder
from finreason.models.numpy.layers import Weights
from finreason.models.numpy.pointer import Pointer
from finreason.models.torch.generator import Generator
from finreason.program import execute, parse
from finreason.program.grammar import DECLINE, FIRST_OPERAND, LOOKUP, MAX_STEPS, Prefix
from finreason.training.objectives.likelihood import log_likelihoods
from finreason.training.targets import target_for, trace

DEEP = replace(ENCODER, layers=2, convolutions=2, cross_attention=True)


@pytest.fixture
def model():
    torch.manual_seed(0)
    return Generator(DEEP, VOCABULARY).eval()


def stored(model):
    """As a bundle's generator runs: with no torch at all."""
    weights = Weights({name: weight.numpy() for name, weight in model.state_dict().items()})
    return Pointer(weights, CompactEncoder(DEEP, weights.under("encoder.")))


def follow(choices, actions):
    prefix = Prefix()
    for action in actions:
        prefix = choices.advance(prefix, int(action))
    return prefix


def test_the_grammar_has_no_dead_end_and_leaves_no_step_unused():
    rng = random.Random(0)
    for _ in range(2000):
        prefix = Prefix()
        while not prefix.finished:
            action = rng.choice([a for a, allowed in enumerate(prefix.allowed()) if allowed])
            prefix = prefix.advance(action, (2.0, 3.0) if action > FIRST_OPERAND else (2.0,))
        assert len(prefix.steps) <= MAX_STEPS
        assert prefix.unused == (1 << len(prefix.steps)) // 2


def test_uniform_scores_give_only_well_formed_programs(model):
    torch.nn.init.zeros_(model.point.weight)
    torch.nn.init.zeros_(model.point.bias)
    queries = [
        choices_for("and now?", ("change?", "subtract(1200, 1000)")),
        choices_for("?", page=Page("empty")),
    ]
    spelled = [
        spell(h.prefix, q)
        for q, drawn in zip(queries, sample(model.pointer(), queries, 150, 0), strict=True)
        for h in drawn
    ]
    assert sum(map(bool, spelled)) > 200
    assert all(parse(str(program)) == program for program in spelled if program)


def test_search_and_teacher_forcing_agree_whatever_the_batch(model):
    short = choices_for("revenue?", page=Page("small", (("", "2021"), ("revenue", "4"))))
    long = choices_for("what was the change in revenue from 2020 to 2021?", ("margin in 2020?", "7%"))
    beams = beam_search([stored(model)], [short, long], 6, [(DECLINE,)] * 2)
    for choices, beam in zip((short, long), beams, strict=True):
        assert beam
        for found in beam[:3]:
            alone = log_likelihoods(model, [trace(choices, [[action] for action in found.actions])])[0]
            assert alone.exp().item() == pytest.approx(found.chances[0], rel=1e-3)


def test_an_ensemble_is_the_mean_of_its_members(model):
    other, choices = Generator(DEEP, VOCABULARY).eval(), choices_for("revenue in 2021?")
    found = beam_search([stored(model), other.pointer()], [choices], 16, [(LOOKUP, DECLINE)])[0][0]
    target = trace(choices, [[action] for action in found.actions])
    each = [log_likelihoods(member, [target])[0].exp().item() for member in (model, other)]
    assert found.actions[0] not in (LOOKUP, DECLINE)
    assert found.probability == pytest.approx(sum(each) / 2, rel=1e-2)


@pytest.mark.parametrize(
    "text",
    [
        "1000",
        "subtract(30, -23), divide(#0, 23)",
        "multiply(5%, 8), greater(#0, const_1)",
        "table_max(margin, none)",
    ],
)
def test_a_label_becomes_actions_and_back(text):
    choices = choices_for("?")
    assert str(spell(follow(choices, target_for(choices, parse(text)).actions), choices)) == text


def test_an_earlier_result_is_one_pick_and_is_written_out():
    choices = choices_for("in percent?", ("change?", "subtract(1200, 1000)"))
    program = parse("subtract(1200, 1000), divide(#0, 1000)")
    target = target_for(choices, program)
    assert len(target.actions) == 4
    assert spell(follow(choices, target.actions), choices) == program


def test_equal_values_are_all_accepted_and_an_absent_one_is_unreachable():
    choices = choices_for("?")
    assert target_for(choices, parse("1200")).accepted[1].sum() == 2
    assert target_for(choices, parse("add(1200, 77)")) is None


def test_a_row_that_cannot_be_named_is_written_cell_by_cell():
    choices = choices_for("?")
    row = FIRST_OPERAND + [option.text for option in choices.options].index("income ( loss )")
    average = target_for(choices, parse("table_average(revenue, none)")).actions[0]
    program = spell(follow(choices, [average, row]), choices)
    assert (str(program), execute(program)) == ("add(30, -23), divide(#0, const_2)", 3.5)
