"""A question once it is read, and the words in it that nothing explains."""

from typing import NamedTuple

from finreason.answering.working.tokens import Token, is_asking
from finreason.features.lines.matching import Mention
from finreason.features.lines.names import GENERIC, key_of

_NUMBERS = frozenset(("1", "100", "360", "365"))


class Reading(NamedTuple):
    """A question in one sentence, in which every line, measure and formula is one token."""

    tokens: list[Token]
    follows: bool = False

    @property
    def terms(self) -> list[Token]:
        return list({token.term: token for token in self.tokens if token.term is not None}.values())

    @property
    def text(self) -> str:
        return outline(self.tokens)


def outline(tokens: list[Token]) -> str:
    """For patterns: \\0 stands for a term, and \\1 for a period."""
    return " ".join(token.word or ("\1" if token.when else "\0") for token in tokens)


def strange_words(reading: Reading) -> tuple[list[str], int]:
    """The unexplained words that might narrow what is asked, as "online" would, and a count of the rest."""
    tokens = [Token("?"), *reading.tokens, Token("?")]
    narrowing, others = [], 0
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        word = token.word
        if not word[:1].isalnum() or is_asking(word) or word in _NUMBERS or key_of(word) in GENERIC:
            narrows = (
                word == "net"
                and isinstance(after.term, Mention)
                and after.term.line
                and after.term.line.statement == "income"
            )
            narrowing += [word] * bool(narrows)
            continue
        verb = word.endswith(("ed", "ly")) and after.term is None
        loose = (
            before.word in ("to", "how", "no", "we", "they", "it", "company", "you", "i", "please")
            and after.term is None
        )
        if (
            token.text.islower()
            and word.isalpha()
            and (verb or loose)
            and not word.startswith(
                ("annual", "adjust", "project", "expect", "forecast", "budget", "plan", "estimat", "normal")
            )
        ):
            others += 1
        else:
            narrowing.append(token.text)
    return narrowing, others
