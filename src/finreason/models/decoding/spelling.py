"""From a generator's actions to a program, with the item behind each operand."""

from functools import partial, reduce

from finreason.features.items import Item, Kind
from finreason.models.decoding.choices import Choices, Option
from finreason.numeric import find_numbers
from finreason.program import Program, Step
from finreason.program.augment import strip_padding
from finreason.program.execute import find_row
from finreason.program.grammar import FIRST_OPERAND, FIRST_STEP, LOOKUP, OPERATIONS, Prefix
from finreason.program.syntax import MAX_STEPS, can_name_row, cited


def spell(prefix: Prefix, choices: Choices) -> Program | None:
    """The whole program: an earlier turn's result is replaced by the steps that gave it.

    None where the language cannot say it.
    """
    steps: list[Step] = []
    names: list[str] = []

    def emit(op: str, left: str, right: str) -> str:
        steps.append(Step(op, left, right))
        return f"#{len(steps) - 1}"

    def operand(action: int) -> str:
        if action < FIRST_OPERAND:
            return names[action - FIRST_STEP]
        option = choices.option(action)
        if option.item < 0:
            return option.text
        if (item := choices.items[option.item]).kind != Kind.RESULT:
            return cited(option.text, item)
        earlier = choices.query.recent[item.position - 1].program
        assert earlier
        return earlier.append_to(steps)

    for op, left, right in prefix.steps:
        if op == LOOKUP:
            text = operand(left)
            return Program(tuple(steps)) if steps else Program(bare=text)
        name = OPERATIONS[op].name
        if not OPERATIONS[op].on_row:
            names.append(emit(name, operand(left), operand(right)))
            continue
        option = choices.option(left)
        table, row = choices.query.view.page.table, choices.items[option.item].row
        if can_name_row(option.text) and find_row(table, option.text) == row:
            names.append(emit(name, operand(left), "none"))
        elif name in ("table_sum", "table_average") and len(option.values) > 1:
            cells: list[str] = [
                cited(number.text, Item(Kind.CELL, row=row, column=column))
                for column, cell in enumerate(table[row][1:], 1)
                for number in find_numbers(cell)[:1]
            ]
            summed = reduce(partial(emit, "add"), cells)
            names.append(summed if name == "table_sum" else emit("divide", summed, f"const_{len(cells)}"))
        else:
            return None
    return strip_padding(Program(tuple(steps)).pruned()) if 0 < len(steps) <= MAX_STEPS else None


def sources(prefix: Prefix, choices: Choices) -> list[tuple[Option, Item]]:
    """What was picked from the page, the question or an earlier turn, each once."""
    options = map(choices.option, dict.fromkeys(prefix.picks))
    return [(option, choices.items[option.item]) for option in options if option.item >= 0]
