"""APOLLO's target program augmentation: other programs with the same result, and the way back."""

import random
from typing import Literal

from finreason.errors import ProgramError
from finreason.program.execute import Rows, execute
from finreason.program.operators import OPERATORS
from finreason.program.syntax import Program, Step

Augmentation = Literal["switch", "add_subtract", "multiply_divide", "identity"]

_PADDING = {"add_subtract": ("add", "subtract"), "multiply_divide": ("multiply", "divide")}


def augment(program: Program, kind: Augmentation, table: Rows, rng: random.Random) -> Program | None:
    """One variant of this kind, or None where there is none that executes to the same answer.

    `switch` swaps the operands of some additions and multiplications. `add_subtract` and
    `multiply_divide` apply a constant and undo it. `identity`, the paper's "Multiply-Divide",
    multiplies or divides by one.
    """
    steps = list(program.steps)
    if not steps:
        return None
    last = f"#{len(steps) - 1}"
    if kind == "switch":
        swappable = [i for i, step in enumerate(steps) if OPERATORS[step.op].commutative]
        chosen = rng.randrange(1, 2 ** len(swappable)) if swappable else 0
        for bit, i in enumerate(swappable):
            if chosen >> bit & 1:
                steps[i] = Step(steps[i].op, steps[i].right, steps[i].left)
    elif kind == "identity":
        steps.append(Step(rng.choice(("multiply", "divide")), last, "const_1"))
    else:
        (do, undo), constant = _PADDING[kind], f"const_{rng.randint(2, 10)}"
        steps += [Step(do, last, constant), Step(undo, f"#{len(steps)}", constant)]
    variant = Program(tuple(steps))
    try:
        return variant if variant != program and execute(variant, table) == execute(program, table) else None
    except ProgramError:
        return None


def strip_padding(program: Program) -> Program:
    """Without the closing steps that cancel out, which a model trained with augmentation may write."""
    steps = program.steps
    while len(steps) > 1 and steps[-1].left == f"#{len(steps) - 2}":
        before, last = steps[-2:]
        if last.op in ("multiply", "divide") and last.right == "const_1":
            steps = steps[:-1]
        elif (
            (before.op, last.op) in _PADDING.values()
            and before.right == last.right
            and last.right.startswith("const_")
            and before.left == f"#{len(steps) - 3}"
        ):
            steps = steps[:-2]
        else:
            break
    return Program(steps, program.bare)
