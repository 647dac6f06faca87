"""Programs as text and as leaderboard tokens. Text is only ever matched, never evaluated."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from finreason.errors import ProgramError
from finreason.numeric import literal_value
from finreason.program.operators import OPERATORS

MAX_STEPS = 100
MAX_CHARACTERS = 10_000

_OPENING = re.compile(r"\s*([\w-]+)\s*\(")
_ROW_END = re.compile(r",\s*none\s*\)")
_REFERENCE = re.compile(r"#(\d{1,4})", re.ASCII)


class Operand(str):
    """An operand's text, with the address that it was taken from. Two figures may share a text."""

    source: Any


def cited(text: str, source: Any) -> Operand:
    operand = Operand(text)
    operand.source = source
    return operand


class Step(NamedTuple):
    op: str
    left: str  # a row's label, for a table operation
    right: str  # "none", for a table operation

    @property
    def operands(self) -> tuple[str, ...]:
        """The numbers, constants and references that the step reads."""
        return () if OPERATORS[self.op].on_row else (self.left, self.right)


@dataclass(frozen=True)
class Program:
    """Steps, the last of which is the result; or a bare number, as in ConvFinQA's look-ups."""

    steps: tuple[Step, ...] = ()
    bare: str | None = None

    def __str__(self) -> str:
        return self.bare or ", ".join(f"{op}({left}, {right})" for op, left, right in self.steps)

    def tokens(self) -> list[str]:
        """The leaderboard format."""
        if self.bare:
            return [self.bare, "EOF"]
        return [token for op, left, right in self.steps for token in (f"{op}(", left, right, ")")] + ["EOF"]

    def literals(self) -> list[str]:
        """The operands that come from the page or the question: no constants and no references."""
        operands = [self.bare] if self.bare else [text for step in self.steps for text in step.operands]
        return [text for text in operands if not text.startswith(("#", "const_"))]

    def rows(self) -> list[str]:
        return [step.left for step in self.steps if OPERATORS[step.op].on_row]

    def citations(self) -> list[Operand]:
        texts = [self.bare] if self.bare else [text for step in self.steps for text in step[1:]]
        return [text for text in texts if isinstance(text, Operand)]

    def append_to(self, steps: list[Step], rewrite: Callable[[Operand], "Program"] | None = None) -> str:
        """Returns the operand that holds the result. `rewrite` gives the program for each cited operand."""
        names: dict[str, str] = {}

        def operand(text: str) -> str:
            return (
                rewrite(text).append_to(steps)
                if rewrite and isinstance(text, Operand)
                else names.get(text, text)
            )

        for index, (op, left, right) in enumerate(self.steps):
            steps.append(Step(op, operand(left), operand(right)))
            names[f"#{index}"] = f"#{len(steps) - 1}"
        return operand(self.bare) if self.bare else f"#{len(steps) - 1}"

    def rewritten(self, rewrite: Callable[[Operand], "Program"]) -> "Program":
        steps: list[Step] = []
        result = self.append_to(steps, rewrite)
        return Program(tuple(steps)) if steps else Program(bare=result)

    def pruned(self) -> "Program":
        """Without the steps that the last one does not depend on, and with each step once."""
        if self.bare:
            return self
        needed = {len(self.steps) - 1}
        for index in reversed(range(len(self.steps))):
            if index in needed:
                needed.update(r for text in self.steps[index].operands if (r := reference(text)) is not None)
        names: dict[str, str] = {}
        kept: dict[Step, str] = {}
        for index in sorted(needed):
            step = self.steps[index]
            if step.operands:
                step = Step(step.op, *(names.get(text, text) for text in step.operands))
            names[f"#{index}"] = kept.setdefault(step, f"#{len(kept)}")
        return Program(tuple(kept))


def reference(operand: str) -> int | None:
    """2 for `#2`; None for an operand that is no reference."""
    match = _REFERENCE.fullmatch(operand)
    return int(match[1]) if match else None


def can_name_row(label: str) -> bool:
    """The FinQA evaluator cannot read a label with brackets, so the language has none."""
    return bool(label) and "(" not in label and ")" not in label


def parse(source: str | Sequence[str]) -> Program:
    """Read `subtract(5, 3), divide(#0, 3)` or `["subtract(", "5", "3", ")", "EOF"]`."""
    if isinstance(source, str):
        if len(source) > MAX_CHARACTERS:
            raise ProgramError(f"the program is longer than {MAX_CHARACTERS:,} characters")
        only, steps = source, _steps_of_text(source)
    else:
        if not isinstance(source, list | tuple) or not all(isinstance(token, str) for token in source):
            raise ProgramError("a program is text or a list of text tokens")
        tokens = list(source[:-1] if source and source[-1] == "EOF" else source)
        only, steps = tokens[0] if len(tokens) == 1 else "", _steps_of_tokens(tokens)
    if literal_value(only) is not None:
        return Program(bare=only.strip())
    checked = tuple(_checked(index, step) for index, step in enumerate(steps))
    if not checked:
        raise ProgramError("the program is empty")
    return Program(checked)


def _steps_of_text(text: str) -> Iterator[Step]:
    position = 0
    while text[position:].strip():
        opening = _OPENING.match(text, position)
        if not opening:
            raise ProgramError(f"character {position + 1}: expected an operation, such as add(1, 2)")
        name, start = opening[1], opening.end()
        # A row's label may hold commas, so its end is found from the "none" after it.
        if name in OPERATORS and OPERATORS[name].on_row and (row_end := _ROW_END.search(text, start)):
            operands, position = [text[start : row_end.start()], "none"], row_end.end()
        else:
            close = text.find(")", start)
            if close < 0:
                raise ProgramError(f"character {start}: the bracket is never closed")
            inside, position = text[start:close], close + 1
            if "(" in inside:
                raise ProgramError(
                    f"character {start}: steps do not nest; use #0 for the first step's result"
                )
            operands = inside.split(", " if ", " in inside else ",")
        if len(operands) != 2:
            raise ProgramError(f"character {start}: {name} takes two operands, found {len(operands)}")
        yield Step(name, *operands)
        rest = text[position:].lstrip()
        if rest and not rest.startswith(","):
            raise ProgramError(f"character {position + 1}: expected a comma between steps")
        position = len(text) - len(rest) + 1


def _steps_of_tokens(tokens: list[str]) -> Iterator[Step]:
    for start in range(0, len(tokens), 4):
        group = tokens[start : start + 4]
        if len(group) < 4 or not group[0].endswith("(") or group[3] != ")":
            raise ProgramError(
                f"token {start + 1}: expected an operation, two operands and a closing bracket"
            )
        yield Step(group[0][:-1], group[1], group[2])


def _checked(index: int, step: Step) -> Step:
    step = Step(*(part.strip() for part in step))
    if index >= MAX_STEPS:
        raise ProgramError(f"the program has more than {MAX_STEPS} steps")
    if step.op not in OPERATORS:
        raise ProgramError(f"step {index}: unknown operation {step.op!r}; use one of {', '.join(OPERATORS)}")
    if not step.operands and reference(step.left) is not None:
        raise ProgramError(f"step {index}: {step.op} takes a row's label, not the result {step.left}")
    if not step.operands and not can_name_row(step.left):
        raise ProgramError(f"step {index}: a row's label cannot be empty or hold brackets; use its cells")
    for operand in step.operands:
        earlier = reference(operand)
        if earlier is not None and earlier >= index:
            raise ProgramError(f"step {index}: {operand} is not an earlier step")
        if earlier is None and literal_value(operand) is None:
            raise ProgramError(f"step {index}: {operand!r} is not a finite number, a constant or a step")
    return step
