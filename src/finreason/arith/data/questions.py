"""Questions drawn from the wordings: expressions in signs or in words, and financial arithmetic."""

import random
import string

from finreason.arith.calculator import to_text
from finreason.arith.data import expressions, wordings
from finreason.arith.data.examples import Example
from finreason.arith.data.expressions import Numbers, Operation, Tree

_OPERATOR_SIGNS = tuple("+-*/^−×÷-")


class Author:
    def __init__(self, numbers: Numbers) -> None:
        self.numbers, self.rng, self.split = numbers, numbers.rng, numbers.split

    def question(self, unseen: bool = False) -> Example:
        """Half are worded. With `unseen`, a financial one in a sentence of a form that training lacks."""
        chance = self.rng.random()
        if unseen or chance < 0.35:
            return self._financial(unseen)
        return self.expression(self.rng.randint(1, 4), worded=chance < 0.5)

    def expression(self, count: int, worded: bool = False, operators: str = "+-*/") -> Example:
        rng, number = self.rng, self.numbers.plain if worded else self.numbers.any
        tree = expressions.draw_tree(rng, rng.choices(operators, k=count), number, 0.0 if worded else 0.3)
        if self.split == "train" and count < 3 and rng.random() < 0.08:
            tree = _with_power(tree, self.numbers)
        spelling = {sign: rng.choice(words) for sign, words in wordings.WORDS.items()}
        text = expressions.infix(tree, spelling if worded else rng.choice(wordings.SIGNS))
        instruction = rng.choice(wordings.FRAMES[self.split]).format(text)
        kind = "worded" if worded else "symbolic"
        return _example(kind, instruction, wordings.REPLY, tree, expressions.leaves(tree))

    def _financial(self, unseen: bool) -> Example:
        rng = self.rng
        options = [
            (p, text) for p in wordings.PATTERNS for text in (p.unseen if unseen else p.seen).split("|")
        ]
        pattern, text = rng.choice(options)
        fields = self._fields()
        tree = expressions.from_postfix(" ".join(fields.get(item, item) for item in pattern.formula.split()))
        drawn = tuple(fields[name] for name in "abcdp" if name in pattern.formula)
        if "units" not in text and "shares" not in text and "years" not in text and rng.random() < 0.25:
            fields |= {name: f"${fields[name]}" for name in "abcd"}
        text = text.format(**fields)
        return _example("financial", text[0].upper() + text[1:], pattern.reply, tree, drawn)

    def _fields(self) -> dict[str, str]:
        year = self.rng.randrange(2005, 2030)
        fields = {name: self.numbers.plain() for name in "abcd"} | {"p": f"{self.numbers.plain(2)}%"}
        return fields | {
            "s": self.rng.choice(wordings.SUBJECTS[self.split]),
            "y": str(year),
            "z": str(year + 1),
        }

    def talk(self) -> Example:
        fields = self._fields()
        instruction, output = self.rng.choice(wordings.TALK)
        return Example("general", instruction.format(**fields), output.format(**fields))


def _with_power(tree: Tree, numbers: Numbers) -> Tree:
    power = Operation("^", numbers.plain(3), numbers.rng.choice("234"))
    return power if isinstance(tree, str) or numbers.rng.random() < 0.3 else tree._replace(right=power)


def _example(kind: str, instruction: str, reply: str, tree: Tree, numbers: tuple[str, ...]) -> Example:
    result = to_text(expressions.evaluate(tree))
    answer = result + "%" * ("{r}%" in reply)
    return Example(kind, instruction, reply.format(r=result), expressions.postfix(tree), answer, numbers)


def module_expression(numbers: Numbers, most_operators: int) -> Example:
    """A postfix expression with its exact value."""
    rng = numbers.rng
    tree = expressions.draw_tree(rng, rng.choices("+-*/", k=rng.randint(1, most_operators)), numbers.any, 1.0)
    value = str(expressions.evaluate(tree))
    return Example(
        "module", postfix=expressions.postfix(tree), answer=value, numbers=expressions.leaves(tree)
    )


def symbols(numbers: Numbers, most_items: int) -> Example:
    """Numbers and operators in any order, some without spaces, with stray characters to ignore."""
    rng, parts, after_number = numbers.rng, [], False
    operator_share = rng.choice((0.4, 0.4, 0.4, 1.0))
    for _ in range(rng.randint(1, most_items)):
        item = rng.choice(_OPERATOR_SIGNS) if rng.random() < operator_share else numbers.any()
        item = (
            item.replace("0.", ".", 1) if item.lstrip("-").startswith("0.") and rng.random() < 0.3 else item
        )
        joined = rng.random() < 0.2 and not (after_number and item not in _OPERATOR_SIGNS)
        parts += ["" if joined else rng.choice((" ", " ", " ", "  ")), _stray(rng), item, _stray(rng)]
        after_number = item not in _OPERATOR_SIGNS
    return Example("module", postfix="".join(parts).strip())


def _stray(rng: random.Random) -> str:
    return rng.choice(string.ascii_letters + "$€£$,%()=?:;'é") if rng.random() < 0.1 else ""
