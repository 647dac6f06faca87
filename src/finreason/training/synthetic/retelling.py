"""A labelled question, retold as a conversation in its own words.

ConvFinQA was made by splitting FinQA's questions into steps, and by joining two about one page. This splits
the commonest forms by rule, and the steps show which phrase names which number.
"""

import random
import re
from typing import NamedTuple

from finreason.program import Program, Step
from finreason.training.synthetic.follow_ups import FOLLOW_UP
from finreason.training.synthetic.wording import choose

_SHARE = r"(?:percent|percentage|portion|proportion|share)"
_WHEN = r"(?:(?P<when>(?:in|at|as of|for|during) [^?]{4,30}?) ,? ?)?"
_ASKS = r"what (?:was|is|were|are) "
_PARTS = [
    re.compile(_WHEN + pattern)
    for pattern in (
        rf"(?:{_ASKS}the|what) {_SHARE} of (?P<y>.+?) (?:that )?(?:is|was|were|are|came|comes)"
        r"(?: due to| related to| represented by| comprised of| from| made up of)? (?P<x>.+)",
        rf"{_ASKS}the (?:ratio|{_SHARE}) of (?P<x>.+?) (?:compared |in relation )?to (?P<y>(?:the|total) .+)",
        rf"{_ASKS}(?P<x>.+?) as a {_SHARE} of (?P<y>.+)",
        rf"(?P<x>.+?) (?:was|were|is|are) what {_SHARE} of (?P<y>.+)",
    )
]
_CHANGE = re.compile(
    rf"{_ASKS}the (?:{_SHARE} |net )?(?:of the )?(?:change|increase|growth rate|growth|difference) (?:in|of) "
    r"(?P<x>.+?) (?:(?:from|between) (?P<a>\d{4}) (?:to|and) |(?:in|during) )(?P<b>\d{4})\b.*"
)
_LOOKUP = "(what was|what was|what is|what were|what was the value of|what was the amount of|how much was)"


class Told(NamedTuple):
    question: str
    program: Program


def _lookup(question: str, operand: str) -> Told:
    return Told(" ".join(question.split()) + "?", Program(bare=operand))


def _share(question: str, program: Program, rng: random.Random) -> list[Told]:
    match = next(filter(None, (pattern.fullmatch(question) for pattern in _PARTS)), None)
    if not match or min(len(match["x"].split()), len(match["y"].split())) < 2:
        return []
    x, y, when = match["x"], match["y"], (match["when"] or "").rstrip(",")
    when = when or "".join(re.findall(r" (?:in|for|during) \d{4}$", x))
    first, second = (x.removesuffix(when), y) if when else (x, y)
    step, names = program.steps[0], {"x": first.removeprefix("the "), "y": second.removeprefix("the ")}
    return [
        _lookup(f"{choose(_LOOKUP, rng)} {first} {when}", step.left),
        _lookup(f"{choose('(and what was|and what is|what about|and|what was)', rng)} {second}", step.right),
        Told(choose(FOLLOW_UP["first_over_second"], rng).format_map(names) + "?", program),
    ]


def _change(question: str, program: Program, rng: random.Random) -> list[Told]:
    if not (match := _CHANGE.fullmatch(question)):
        return []
    x, b, step = match["x"], match["b"], program.steps[0]
    a = match["a"] or str(int(b) - 1)
    if a >= b:
        return []

    def follow(kind: str, **more: str) -> str:
        return choose(FOLLOW_UP[kind], rng).format(x=x.removeprefix("the "), a=a, **more) + "?"

    change = Program((step,))
    if rng.random() < 0.5 and match["a"]:
        turns = [
            _lookup(f"{choose(_LOOKUP, rng)} {x} in {b}", step.left),
            _lookup(follow("period", t=f"in {a}")[:-1], step.right),
            Told(follow("change"), change),
        ]
    else:
        span = choose(f"(from {a} to {b}|between {a} and {b})", rng) if match["a"] else f"during {b}"
        opening = choose("what (was|is) the (change|net change|variation|difference) in", rng)
        turns = [Told(f"{opening} {x} {span}?", change)]
    if len(program.steps) == 1:
        return turns
    if rng.random() < 0.25:
        return [*turns, _lookup(follow("base")[:-1], step.right), Told(follow("over_base"), program)]
    return [*turns, Told(follow("growth"), program)]


def retold(question: str, program: Program, rng: random.Random) -> list[Told]:
    """Empty for a question of any other form."""
    question, steps = question.lower().replace("{", "").replace("}", "").strip(" ?."), program.steps
    if not steps or any(text.startswith("const_") for text in steps[0].operands):
        return []
    if len(steps) == 1 and steps[0].op == "divide":
        return _share(question, program, rng)
    if steps[0].op == "subtract" and steps[1:] in ((), (Step("divide", "#0", steps[0].right),)):
        return _change(question, program, rng)
    return []
