"""Ordinary arithmetic, such as `(680-774)/774` or `=(B2-C2)/C2`, as a program."""

import re
from collections.abc import Callable

from finreason.errors import ProgramError
from finreason.numeric import PLAIN_SIGNS
from finreason.program.syntax import MAX_CHARACTERS, MAX_STEPS, Program, Step

_TOKEN = re.compile(
    r"\s*(?:\$?\s*(?P<number>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?%?|\.\d+%?)"
    r"|(?P<name>\$?[A-Za-z][\w$]*)|\$?(?P<sign>[-+*/^>()\[\]]))",
    re.ASCII,
)
_LEVELS = ({">": "greater"}, {"+": "add", "-": "subtract"}, {"*": "multiply", "/": "divide"}, {"^": "exp"})
_CLOSING = {"(": ")", "[": "]"}
_MAX_DEPTH = 40


def from_infix(text: str, resolve: Callable[[str], str] | None = None) -> Program:
    """`resolve` turns a name, such as a cell's address, into the number that it stands for."""
    if len(text) > MAX_CHARACTERS:
        raise ProgramError(f"the formula is longer than {MAX_CHARACTERS:,} characters")
    parser = _Parser(text.strip().removeprefix("=").translate(PLAIN_SIGNS), resolve)
    result = parser.expression(0, 0)
    if parser.tokens:
        raise ProgramError(f"unexpected {parser.tokens[-1]!r} in the formula")
    return Program(tuple(parser.steps)) if parser.steps else Program(bare=result)


class _Parser:
    def __init__(self, text: str, resolve: Callable[[str], str] | None) -> None:
        self.steps: list[Step] = []
        self.tokens: list[str] = []  # reversed: the next token is the last
        position = 0
        while position < len(text):
            match = _TOKEN.match(text, position)
            if not match:
                raise ProgramError(f"character {position + 1}: {text[position]!r} has no place in a formula")
            if match["name"]:
                if not resolve:
                    raise ProgramError(f"character {position + 1}: {match['name']!r} is not a number")
                self.tokens.append(resolve(match["name"]))
            else:
                self.tokens.append(match["sign"] or match["number"].replace(",", ""))
            position = match.end()
        self.tokens.reverse()

    def emit(self, op: str, left: str, right: str) -> str:
        if len(self.steps) == MAX_STEPS:
            raise ProgramError(f"the formula has more than {MAX_STEPS} operations")
        self.steps.append(Step(op, left, right))
        return f"#{len(self.steps) - 1}"

    def expression(self, level: int, depth: int) -> str:
        if level == len(_LEVELS):
            return self.atom(depth)
        left = self.expression(level + 1, depth)
        while self.tokens and self.tokens[-1] in _LEVELS[level]:
            op = _LEVELS[level][self.tokens.pop()]
            left = self.emit(op, left, self.expression(level + 1, depth))
        return left

    def atom(self, depth: int) -> str:
        if not self.tokens or depth > _MAX_DEPTH:
            raise ProgramError(
                "the formula is nested too deeply" if self.tokens else "the formula ends too early"
            )
        token = self.tokens.pop()
        if token in _CLOSING:
            inside = self.expression(0, depth + 1)
            if not self.tokens or self.tokens.pop() != _CLOSING[token]:
                raise ProgramError(f"a {token!r} in the formula is never closed")
            return inside
        if token == "+":
            return self.atom(depth + 1)
        if token == "-":
            operand = self.atom(depth + 1)
            if operand.startswith(("#", "const_")):
                return self.emit("multiply", operand, "const_m1")
            return operand[1:] if operand.startswith("-") else f"-{operand}"
        if token in ">*/^)]":
            raise ProgramError(f"unexpected {token!r} in the formula")
        return token
