"""A labelled program as the generator's actions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from finreason.features.inputs import CLOSE_OVERLAP, Inputs
from finreason.features.items import Kind
from finreason.models.decoding.choices import AS_WRITTEN, FIRST_ITEM, WHOLE_ROW, Choices
from finreason.models.decoding.prefix_features import describe, stack
from finreason.numeric import literal_value
from finreason.program import OPERATORS, Program, Step
from finreason.program.grammar import ACTION_OF, DECLINE, END, FIRST_OPERAND, FIRST_STEP, LOOKUP, Prefix
from finreason.program.syntax import reference


@dataclass
class Target:
    inputs: Inputs
    table: np.ndarray
    prefixes: np.ndarray  # [T, ...] before each action
    actions: np.ndarray  # [T] the path that the decoder is fed
    accepted: np.ndarray  # [T, actions] every action that is as good: the same value elsewhere on the page


def trace(choices: Choices, alternatives: Sequence[Sequence[int]]) -> Target | None:
    """Follow the first of each position's alternatives. None if the grammar has no such path."""
    prefix, rows = Prefix(), []
    accepted = np.zeros((len(alternatives), FIRST_OPERAND + len(choices.options)), bool)
    for position, actions in enumerate(alternatives):
        if not actions:
            return None
        action = actions[0]
        flag = action if action < FIRST_OPERAND else -1 if choices.option(action).form == WHOLE_ROW else -2
        if not prefix.allowed()[flag]:
            return None
        rows.append(describe(prefix, choices))
        accepted[position, actions] = True
        prefix = choices.advance(prefix, action)
    return Target(
        choices.inputs, choices.table, stack(rows), np.array([a[0] for a in alternatives]), accepted
    )


def in_usual_order(program: Program) -> Program:
    """Where order is free, an earlier step comes first and a constant last: one form to learn, not two."""

    def rank(operand: str) -> int:
        return 0 if operand.startswith("#") else 2 if operand.startswith("const_") else 1

    steps = [
        Step(s.op, *sorted(s.operands, key=rank)) if OPERATORS[s.op].commutative else s for s in program.steps
    ]
    return Program(tuple(steps), program.bare).pruned()


def _formulas(program: Program) -> list[Hashable]:
    """For each step, what it computes, whatever the numbering and the spelling of its numbers."""
    formulas: list[Hashable] = []
    for step in program.steps:
        parts = [
            literal_value(text) if (i := reference(text)) is None else formulas[i] for text in step.operands
        ]
        commutes = OPERATORS[step.op].commutative
        formulas.append((step.op, (frozenset if commutes else tuple)(parts) or step.left))
    return formulas


def target_for(choices: Choices, program: Program | None, gold_facts: Sequence[int] = ()) -> Target | None:
    """None where the operands on offer cannot spell the program. A `program` of None is a refusal."""
    if program is None:
        return trace(choices, [[DECLINE]])
    earlier: dict[Hashable, list[int]] = {}
    for action, option in enumerate(choices.options, FIRST_OPERAND):
        if option.item >= 0 and (item := choices.items[option.item]).kind == Kind.RESULT:
            known = choices.query.recent[item.position - 1].program
            assert known
            earlier.setdefault(_formulas(known)[-1], []).append(action)

    def number(text: str) -> list[int]:
        def merit(action: int) -> tuple[bool, bool, bool, float]:
            option = choices.option(action)
            if option.item < 0:
                return (False, text.startswith("const_"), True, 0.0)
            item = choices.items[option.item]
            gold = item.kind != Kind.ASKED and choices.query.view.fact_of(item) in gold_facts
            overlap = float(choices.inputs.features[option.item, CLOSE_OVERLAP])
            return (gold and not text.startswith("const_"), False, option.form == AS_WRITTEN, overlap)

        value = (literal_value(text),)
        found = [
            action
            for action, option in enumerate(choices.options, FIRST_OPERAND)
            if option.values == value and option.text and option.form != WHOLE_ROW
        ]
        if not text.startswith("const_"):  # a number that the page has is to be traced to the page
            found = [action for action in found if action >= FIRST_ITEM] or found
        return sorted(found, key=merit, reverse=True)

    if program.bare:
        return trace(choices, [[LOOKUP], number(program.bare), [END]])
    formulas = _formulas(program)
    if formulas[-1] in earlier:
        return trace(choices, [[LOOKUP], earlier[formulas[-1]], [END]])
    needed = {len(formulas) - 1}
    for index in reversed(range(len(formulas))):
        if index in needed:
            read = (reference(text) for text in program.steps[index].operands)
            needed.update(i for i in read if i is not None and formulas[i] not in earlier)
    order = sorted(needed)
    path = []
    for step in (program.steps[index] for index in order):
        path.append([ACTION_OF[step.op]])
        if not step.operands:
            options = enumerate(choices.options, FIRST_OPERAND)
            path.append(
                [a for a, option in options if option.form == WHOLE_ROW and option.text == step.left][-1:]
            )
        for text in step.operands:
            i = reference(text)
            path.append(
                number(text)
                if i is None
                else [FIRST_STEP + order.index(i)]
                if i in needed
                else earlier[formulas[i]]
            )
    return trace(choices, [*path, [END]])
