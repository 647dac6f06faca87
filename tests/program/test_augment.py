import random
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import programs

from finreason.program import execute, parse
from finreason.program.augment import Augmentation, augment, strip_padding

KINDS = get_args(Augmentation)


@given(programs(), st.sampled_from(KINDS), st.randoms(use_true_random=False))
def test_a_variant_differs_and_has_the_same_answer(program, kind, rng):
    if variant := augment(program, kind, (), rng):
        assert variant != program
        assert execute(variant) == execute(program)


@pytest.mark.parametrize(("kind", "added"), [("add_subtract", 2), ("multiply_divide", 2), ("identity", 1)])
def test_padding_is_added_and_stripped(kind, added):
    program = parse("multiply(4.7, const_1000), divide(3794, #0)")
    variant = augment(program, kind, (), random.Random(0))
    assert len(variant.steps) == 2 + added
    assert strip_padding(variant) == program


def test_switching_reaches_every_other_order():
    program, rng = (
        parse("add(101, 96), multiply(10, 105), add(#0, #1), divide(#2, const_3)"),
        random.Random(0),
    )
    assert len({augment(program, "switch", (), rng) for _ in range(200)}) == 2**3 - 1


def test_yes_or_no_cannot_be_padded():
    assert [augment(parse("greater(2, 1)"), kind, (), random.Random(0)) for kind in KINDS] == [None] * 4


def test_real_steps_are_not_taken_for_padding():
    program = parse("add(1, 2), multiply(#0, const_100), divide(#1, const_3)")
    assert strip_padding(program) == program
