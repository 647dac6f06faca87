"""What the auxiliary adapter may write: a well-formed postfix expression over the question's numbers."""

import re

from finreason.arith.calculator import OPERATORS
from finreason.errors import InputError

CALCULATE, TALK, END = "Y", "N", "\n"
PIECES = (CALCULATE, TALK, END, " ", *(f" {operator}" for operator in OPERATORS), *"0123456789.,%")
CONSTANTS = ("1", "2", "3", "4", "12", "100")  # that a formula needs and its question does not state
MAX_NUMBERS = 12
MAX_CHARACTERS = 1000

_PIECE = re.compile("|".join(map(re.escape, sorted(PIECES, key=len, reverse=True))))
_NUMBER = re.compile(
    r"((?<![\w.%)])-[$€£]?)?((?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)( ?%)?", re.ASCII
)


def pieces_of(text: str) -> list[int]:
    return [PIECES.index(piece) for piece in _PIECE.findall(text)]


def numbers_in(question: str) -> list[str]:
    """As they are written. A number after a dash is offered with and without the sign."""
    found = []
    for sign, digits, percent in _NUMBER.findall(question):
        found += [f"{start}{digits}{percent.strip()}" for start in ("", "-")[: 1 + bool(sign)]]
    return found


def check_question(text: str) -> None:
    if not text.strip():
        raise InputError("the question is empty")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the question has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    if sum(number[0] != "-" for number in numbers_in(text)) > MAX_NUMBERS:
        raise InputError(f"the question has more than {MAX_NUMBERS} numbers; ask it in parts")


def next_pieces(written: str, numbers: list[str]) -> set[str]:
    """The pieces with which `written` can still become a whole reply."""
    if not written:
        return {CALCULATE, TALK} if numbers else {TALK}
    *earlier, last = written.split(" ")
    operands = {*numbers, *CONSTANTS}
    operators = sum(item in tuple(OPERATORS) for item in earlier[1:])
    count = len(earlier[1:]) - operators
    allowed: set[str] = set()
    if earlier and count < MAX_NUMBERS:
        allowed = {number[len(last)] for number in operands if number.startswith(last) and number != last}
        allowed.discard("-")  # a sign comes in one piece with its space
    if last in operands:
        count += 1
    elif last in tuple(OPERATORS) and count - operators >= 2:
        operators += 1
    elif earlier:
        return allowed
    if count - operators >= 2:
        allowed |= {f" {operator}" for operator in OPERATORS}
    if count < MAX_NUMBERS:
        allowed |= {" -" if number[0] == "-" else " " for number in operands}
    return allowed | {END} if operators and count - operators == 1 else allowed
