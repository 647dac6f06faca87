import json
import shutil
from dataclasses import replace

import pytest

from finreason.answering import parallel
from finreason.answering.answerer import Answerer
from finreason.answering.explanation import display, explained, plain_steps
from finreason.answering.units import unit_of
from finreason.datasets.records import Turn
from finreason.datasets.sample import sample_records
from finreason.documents.figures import Address, Figure, Unit
from finreason.documents.page import Page
from finreason.documents.report import Excerpt
from finreason.errors import InputError
from finreason.numeric import find_numbers
from finreason.program import Program, Step, execute, parse
from finreason.program.syntax import cited

RECORDS = sample_records("test", 8)


@pytest.fixture(scope="module")
def answered(tiny_bundle):
    return Answerer.load(tiny_bundle).predict(RECORDS)


def test_unseen_pages_are_mostly_answered_right(answered):
    pairs = [
        pair
        for r, answers in zip(RECORDS, answered, strict=True)
        for pair in zip(r.turns, answers, strict=True)
    ]
    assert sum(turn.answer == answer.answer for turn, answer in pairs) / len(pairs) > 0.6


def test_deleting_the_labels_changes_no_answer(tiny_bundle, answered):
    bare = [replace(r, turns=tuple(Turn(turn.question) for turn in r.turns), type2=False) for r in RECORDS]
    assert Answerer.load(tiny_bundle).predict(bare) == answered


def test_every_operand_is_traced_to_where_it_stands(answered):
    for record, answers in zip(RECORDS, answered, strict=True):
        for answer in answers:
            program, page = parse(answer.program), record.page
            assert execute(program, page.table, allow_bare=record.conversational) == answer.answer
            assert {*program.literals(), *program.rows()} <= {evidence.text for evidence in answer.evidence}
            for e in answer.evidence:
                if e.kind in ("cell", "sentence"):
                    source = page.table[e.row][e.column] if e.kind == "cell" else page.sentences[e.sentence]
                    assert e.text.strip("-%") in [number.text.strip("-%") for number in find_numbers(source)]


def test_a_damaged_or_newer_bundle_is_refused(tiny_bundle, tmp_path):
    folder = shutil.copytree(tiny_bundle, tmp_path / "bundle")
    weights = folder / "generator" / "member-0.safetensors"
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(InputError, match=r"member-0\.safetensors: missing, cut short or changed"):
        Answerer.load(folder)
    (folder / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="needs a newer finreason"):
        Answerer.load(folder)
    with pytest.raises(InputError, match="not a model bundle"):
        Answerer.load(tmp_path)


UNITS = {
    "1200": "$ million",
    "1000": "$ million",
    "2": "$ billion",
    "5%": "%",
    "7%": "%",
    "6.08": "$ per share",
}


@pytest.mark.parametrize(
    ("text", "question", "shown"),
    [
        ("subtract(1000, 1200)", "change?", "-$200 million"),
        ("add(1200, 1000), divide(#0, const_2)", "average?", "$1,100 million"),
        ("subtract(1200, 1000), divide(#0, 1000)", "how much did it grow?", "20%"),
        ("divide(1200, 1000)", "what is the ratio of a to b?", "1.2"),
        ("divide(1000, 1200), multiply(#0, const_100)", "what percent?", "83.33%"),
        ("subtract(7%, 5%)", "change?", "2 percentage points"),
        ("multiply(1200, 5%)", "interest?", "$60 million"),
        ("add(1200, 2)", "total?", "1,202"),
        ("6.08", "eps?", "$6.08 per share"),
        ("greater(1200, 1000)", "higher?", "yes"),
    ],
)
def test_an_answer_shows_its_unit(text, question, shown):
    program = parse(text)

    def cite(text):
        return cited(text, Figure(Address(0), text, Unit.of(UNITS[text]), "")) if text in UNITS else text

    steps = tuple(Step(op, cite(left), cite(right)) for op, left, right in program.steps)
    unit = unit_of(Program(steps, cite(program.bare)))
    assert display(execute(program, allow_bare=True), unit, question) == shown


def test_two_figures_with_one_text_keep_their_own_units_and_places():
    table, units = (
        (("", "2024"), ("Fees", "846"), ("Staff", "846")),
        ((), ("", "$ million"), ("", "thousand")),
    )
    excerpt = Excerpt(Page("p", table), units=units)
    fees, staff = (cited("846", excerpt.figure(0, row, 1)) for row in (1, 2))
    answers = [explained("?", 846.0, Program(bare=operand), table) for operand in (fees, staff)]
    assert [(a.display, a.evidence[0].row) for a in answers] == [("$846 million", 1), ("846 thousand", 2)]


def test_steps_read_as_plain_arithmetic():
    program = parse("table_sum(cash, none), subtract(#0, -500), greater(#1, const_100)")
    steps = ("sum of 1,000; 200 = 1,200", "1,200 − (-500) = 1,700", "1,700 > 100: yes")
    assert plain_steps(program, [["cash", "1000", "200"]]) == steps


def test_several_processes_give_the_answers_of_one(tiny_bundle, answered, monkeypatch):
    monkeypatch.setattr(parallel, "_RECORDS_IN_A_PART", 5)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    found = parallel.predict_on_all_cores(tiny_bundle, RECORDS)
    assert [[a.program for a in turns] for turns in found] == [
        [a.program for a in turns] for turns in answered
    ]
