import contextlib
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import programs

from finreason.errors import ProgramError
from finreason.program import equivalent, execute, parse
from finreason.program.infix import from_infix

TABLE = [
    ["", "2021", "2020"],
    ["losses", "-23 ( 23 )", "$ -7 ( 7 )"],
    ["rate", "5% ( 5 % )", "7% ( 7 % )"],
    ["cash, net", "$ 1,200", "$ 800"],
    ["twice", "1", "1"],
    ["twice", "2", "3"],
    ["brackets", "(23)", "4"],
    ["dash", "-", "4"],
    ["income ( loss )", "1", "2"],
]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("multiply(200, 5%)", 10),
        ("greater(2, 2)", "no"),
        ("greater(3, 2)", "yes"),
        ("divide(1, 300000)", 0.0),
        ("divide(1, 300000), multiply(#0, 300000)", 1.0),
        ("add(const_37, const_m1)", 36),
        ("add(1, 1), exp(2, 10)", 1024),
        ("add(1,200, 3)", 1203),
        ("add(1,2),subtract(#0,.5)", 2.5),
        ("table_sum(losses, none)", -30),
        ("table_average(rate, none)", 0.06),
        ("table_max(cash, net, none)", 1200),
        ("table_min(twice, none), add(#0, 1)", 3),
    ],
)
def test_execution(text, answer):
    assert execute(parse(text), TABLE) == answer


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("divide(1, 0)", "division by zero"),
        ("greater(2, 1), add(#0, 1)", "not a number"),
        ("add(#1, 1), add(1, 1)", "not an earlier step"),
        ("add(#0, 1)", "not an earlier step"),
        ("exp(-8, 0.5)", "not a real number"),
        ("exp(9, 999999999)", "too large"),
        ("multiply(1e300, 1e300)", "too large"),
        ("add(nan, 1)", "not a finite number"),
        ("add(inf, 1)", "not a finite number"),
        ("add(1, 1), table_sum(#0, none)", "a row's label"),
        ("table_sum(brackets, none)", "column 1"),
        ("table_sum(dash, none)", "column 1"),
        ("table_sum(absent, none)", "no row"),
        ("table_sum(income ( loss ), none)", "brackets"),
        ("42", "bare number"),
        ("", "empty"),
        ("add(1, 2", "never closed"),
        ("add(1, 2, 3)", "two operands"),
        ("add(add(1, 2), 3)", "do not nest"),
        ("add(1, 2) add(1, 2)", "comma"),
        ("__import__(1, 2)", "unknown operation"),
    ],
)
def test_invalid_programs_name_the_cause(text, cause):
    with pytest.raises(ProgramError, match=cause):
        execute(parse(text), TABLE)


def test_a_bare_number_is_a_program_in_a_conversation():
    assert execute(parse("42"), allow_bare=True) == 42
    assert execute(parse(["4.5%", "EOF"]), allow_bare=True) == 0.045


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("add(3, 4)", "add(4, 3)", True),
        ("multiply(3, 1000), divide(7, #0)", "divide(7, 3), divide(#0, 1000)", True),
        ("add(3, 4), divide(#0, 2)", "divide(3, 2), divide(4, 2), add(#0, #1)", True),
        ("add(8, 9), add(3, 4)", "add(3, 4)", True),
        ("subtract(3, 4)", "subtract(4, 3)", False),
        ("add(3, const_100)", "add(3, 100)", False),
        ("add(3, 5)", "add(3, 5.0)", False),
        ("subtract(3, 4), divide(#0, 4)", "divide(3, 4), subtract(#0, const_1)", False),
        ("add(3, 4)", "add(3, 4), multiply(#0, const_1)", False),
        ("greater(3, 4)", "greater(4, 3)", False),
        ("table_sum(a, none)", "table_max(a, none)", False),
    ],
)
def test_equivalence(first, second, same):
    assert equivalent(parse(first), parse(second)) is same


@given(programs())
def test_text_and_tokens_read_back(program):
    assert parse(str(program)) == parse(program.tokens()) == program


@given(programs())
def test_pruning_keeps_the_formula(program):
    assert equivalent(program, program.pruned())
    with contextlib.suppress(ProgramError):
        assert execute(program) == execute(program.pruned())


@given(
    st.lists(
        st.sampled_from([*"()#,.%- 019e", "add(", "exp(", "table_sum(", ", none)", "rate", "const_", "²"])
    )
)
def test_any_text_gives_a_finite_answer_or_a_program_error(pieces):
    for read in (parse, from_infix):
        with contextlib.suppress(ProgramError):
            assert math.isfinite(execute(read("".join(pieces)), TABLE, allow_bare=True))


@pytest.mark.parametrize(
    ("formula", "answer"),
    [
        ("(680-774)/774", -0.12145),
        ("2+3*4", 14),
        ("-(1+2)*-2", 6),
        ("$1,200 − [100×2]", 1000),
        ("=(B2-C2)/C2", 0.25),
    ],
)
def test_formulas(formula, answer):
    assert execute(from_infix(formula, {"B2": "50", "C2": "40"}.get)) == answer


def test_a_deeply_nested_formula_is_refused():
    with pytest.raises(ProgramError, match="nested too deeply"):
        from_infix("(" * 2000 + "1" + ")" * 2000)
