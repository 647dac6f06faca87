"""Which words of a question name a line, a measure or a segment."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import takewhile

from finreason.answering.working.company import Company
from finreason.answering.working.formulas import Formula, Parser, Term, rewritten, without
from finreason.answering.working.lines import Finder
from finreason.answering.working.measures import Measure, measures
from finreason.answering.working.tokens import Token, asking_words, is_asking, tokens_of
from finreason.errors import InputError
from finreason.features.lines.matching import Mention, is_cost_of_a_revenue, mention_of
from finreason.features.lines.names import GENERIC, LINKS, Name, key_of, name_of
from finreason.features.lines.standard import standard_lines

_LONGEST = 16  # tokens of a name
_INSIDE = (",", "/", "-", "'s", "(", ")")  # a name may run over these
# A printed label such as "Change in inventories" or "Revenue growth" must not swallow the calculation.
_CALCULATING = frozenset(
    name_of(
        "change growth increase decrease average percent ratio margin share rate year beginning opening "
        "ending closing"
    )
)
_BETWEEN = frozenset(
    ("of", "for", "from", "in", "on", "and", "to", "the", "its", "'s", "company", "(", ",", "paid", "segment")
)
_PART_OF = frozenset(name_of("percent share portion proportion fraction much part"))
_DEPTH = 8


def narrowed(term: Term, text: str, words: Name) -> Term:
    """The same line or measure, for a segment."""
    return rewritten(
        term,
        lambda t: (
            t._replace(text=f"{text} {t.text}", narrowing=words + t.narrowing)
            if isinstance(t, Mention)
            else None
        ),
    )


def is_printed(term: Term | None) -> bool:
    """Whether it is known only by words of the report, as a segment is."""
    return isinstance(term, Mention) and (not term.line or bool(set(term.narrowing) - GENERIC - LINKS))


class Namer:
    def __init__(self, finder: Finder) -> None:
        self.finder, self.company = finder, Company(finder.index.report)

    @cached_property
    def _printed(self) -> str:
        """Every name of the report on a line of its own, also without its asides, to search for phrases."""
        texts = [text for text in self.finder.index.words if len(text) < 160]
        names = {name_of(form) for text in texts for form in (text, re.sub(r"\([^()]*\)", " ", text))}
        names |= {name[1:] for name in names if name[:1] == ("total",)}
        return "".join(f"\n {' '.join(name)} " for name in names) + "\n"

    def _measure(self, measure: Measure, depth: int) -> Formula:
        if depth > _DEPTH:
            raise InputError(f"{measure.source}: {measure.name}: the formula leads back to itself")
        parts: list[Term] = []
        for text in measure.formula.split(";"):
            tokens = self.named(tokens_of(text, periods=False), {}, depth + 1)
            found = Parser(tokens, listing=True).formula(0)
            if not found or found[1] < len(tokens):
                raise InputError(
                    f"{measure.source}: {measure.name}: cannot read the formula {text.strip()!r}"
                )
            parts += dict.fromkeys([found[0], without(found[0], "average")])
        return Formula("measure", tuple(parts), measure.name, measure.unit)

    def _known(self, text: str, name: Name, own: Mapping[Name, Term], depth: int) -> Term | None:
        """An asker's own measure comes first, and a printed line before the formula that stands in for it."""
        if name in own:
            return own[name]
        line, known = standard_lines().get(name), measures()
        measure = known.get(name) or (line and known.get(name_of(line.name)))
        if not measure or measure.suffix:
            return Mention(text, line, name) if line else None
        formula = self._measure(measure, depth)
        return formula._replace(parts=(Mention(text, line, name), *formula.parts)) if line else formula

    def _is_printed(self, span: Sequence[Token], name: Name) -> bool:
        asking, phrase = asking_words(), " ".join(name)
        if name[0] in LINKS | _CALCULATING or name[-1] in LINKS | _CALCULATING:
            whole = (
                f"\n {phrase} \n" in self._printed
                and span[0].word not in asking
                and name[-1] not in ("growth", "change")
            )
            return len(name) > 2 and (
                whole or (name[1:] == ("to", "date") and f"\n {phrase} " in self._printed)
            )
        telling = [
            not is_asking(token.word) and key_of(token.text) not in GENERIC
            for token in span
            if token.text[0].isalpha()
        ]
        if not any(telling):
            return len(name) > 1 and self.finder.index.is_sheet and f"\n {phrase} \n" in self._printed
        if span[-1].word in asking or (span[0].word in asking and name[0] not in GENERIC):
            return f"\n {phrase} \n" in self._printed and not _CALCULATING & set(name)
        if len(name) == 1:
            return name[0] in self.finder.index.holders
        linked = not LINKS.isdisjoint(name) or any(token.text in ",/-(" for token in span)
        return f"{chr(10) * linked} {phrase} " in self._printed

    def _without_company(self, tokens: list[Token]) -> list[Token]:
        """Its name becomes the word "company", unless it starts a segment's: "Google Cloud"."""
        kept, at = [], 0
        while at < len(tokens):
            texts = [token.text if token.word else "?" for token in tokens[at : at + 9]]
            count = self.company.length(texts) if texts[0][0].isalpha() else 0
            owns = texts[1:2] == ["'s"] or (at and tokens[at - 1].word in ("did", "does", "has"))
            name = name_of(" ".join(texts[: (count or 1) + 1]))
            ends_a_name = at and tokens[at - 1].text.istitle() and tokens[at - 1].word not in asking_words()
            if (
                not count
                and owns
                and texts[0].istitle()
                and texts[0].lower() not in asking_words()
                and not ends_a_name
            ):
                count = int(f" {name[0]} \n" not in self._printed and self.company.could_be(texts[0]))
            after = "".join(texts[count : count + 1])
            ordinary = count == 1 and (
                name[:1] in standard_lines()
                or texts[0] in asking_words()
                or (texts[0].islower() and name in standard_lines())
            )
            segment = (
                after[:1].isupper()
                and name[-1:] not in standard_lines()
                and f" {' '.join(name)} " in self._printed
            )
            if count and not ordinary and not segment:
                kept.append(Token("company"))
                at += count
            else:
                kept.append(tokens[at])
                at += 1
        return kept

    def _longest(
        self, tokens: list[Token], at: int, own: Mapping[Name, Term], depth: int
    ) -> tuple[Token | None, int]:
        """The longest name that starts here, and where it ends."""
        inside = (",", "'s", "&") if depth else (*_INSIDE, "&")
        words = list(
            takewhile(lambda t: t.word[:1].isalnum() or t.word in inside, tokens[at : at + _LONGEST])
        )
        for length in (
            range(len(words), 0, -1) if words and words[0].word[0].isalnum() and key_of(words[0].word) else ()
        ):
            span = words[:length]
            text = re.sub(r" (?=[,)]|'s)|(?<=\() ", "", " ".join(token.text for token in span))
            if span[-1].word in (",", "/", "-", "(", "'s", "the", "a") or text.count("(") != text.count(")"):
                continue
            term = self._known(text, name := name_of(text), own, depth)
            if (
                term is None
                and not depth
                and name[0] != "total"
                and (is_cost_of_a_revenue(name) or self._is_printed(span, name))
            ):
                term = mention_of(text)
            if term is not None:
                return Token(text, term=term), at + length
        return None, at

    def named(self, tokens: list[Token], own: Mapping[Name, Term], depth: int = 0) -> list[Token]:
        """With each longest name as one token. In a measure's formula, other words are a printed label."""
        tokens, found, at = tokens if depth else self._without_company(tokens), [], 0
        while at < len(tokens):
            token, end = self._longest(tokens, at, own, depth)
            if token and not (
                tokens[at].word == "total"
                and not depth
                and self._longest(tokens, at + 1, own, depth)[1] > end
            ):
                found.append(token)
                at = end
            else:
                word = tokens[at].word
                label = depth and word.isalpha() and word not in (*asking_words(), "days")
                found.append(
                    Token(word, term=Mention(word, narrowing=name_of(word))) if label else tokens[at]
                )
                at += 1
        return self._joined(found, depth)

    def known(self, text: str) -> Term | None:
        """The standard line or the measure of this name."""
        return self._known(text, name_of(text), {}, 0)

    def has(self, term: Term) -> bool:
        """Whether the report has the lines of any one way to work it out."""
        if isinstance(term, Formula):
            return term.op == "optional" or (any if term.op == "measure" else all)(map(self.has, term.parts))
        return not isinstance(term, Mention) or self.finder.has(term)

    def together(self, first: Token, second: Token, own: Mapping[Name, Term] | None = None) -> Term:
        """Two names as one: a standard name in two pieces, a segment and a measure, or a longer label."""
        text = f"{first.text} {second.text}"
        if (known := self._known(text, name_of(text), own or {}, 0)) is not None:
            return known
        for head, other in ((second, first), (first, second)):
            if isinstance(other.term, Mention) and (
                isinstance(head.term, Formula) or (head.term.line and not is_printed(head.term))
            ):
                return narrowed(head.term, other.text, name_of(other.text))
        return mention_of(text)

    def _joined(self, tokens: list[Token], depth: int) -> list[Token]:
        """Names side by side are one. So are those with a link between, if the report has that one."""
        joined: list[Token] = []
        for at, token in enumerate(tokens):
            last = max((n for n, one in enumerate(joined) if one.term is not None), default=-1)
            between, key = [one.word for one in joined[last + 1 :]], key_of(token.word)
            if (
                last >= 0
                and (suffix := measures().get(name_of(" ".join([*between, token.word]))))
                and suffix.suffix
                and token.word
            ):
                parts = tuple(
                    Formula("divide", (joined[last].term, part))
                    for part in self._measure(suffix, depth).parts
                )
                text = " ".join([joined[last].text, *between, token.text])
                joined[last:] = [Token(text, term=Formula("measure", parts, text, suffix.unit))]
            elif last >= 0 and not between and key == "expense" and is_printed(joined[last].term):
                joined[last] = Token(
                    f"{joined[last].text} {token.text}", term=mention_of(f"{joined[last].text} {token.text}")
                )
            elif token.term is None:
                joined.append(token)
            elif (
                last >= 0
                and len(between) < 4
                and _BETWEEN.issuperset(between)
                and (term := self._join(joined[last], between, token, joined[:last], depth)) is not None
            ):
                closes = "(" in between and tokens[at + 1 : at + 2] == [Token(")")]
                joined[last:] = [
                    Token(f"{joined[last].text} {token.text}", term=term),
                    *[Token("(")] * closes,
                ]
            elif between[-1:] == ["total"] and is_printed(token.term):
                joined.append(
                    token._replace(term=token.term._replace(narrowing=("total", *token.term.narrowing)))
                )
            else:
                joined.append(token)
        return joined

    def _join(
        self, first: Token, between: list[str], second: Token, before: list[Token], depth: int
    ) -> Term | None:
        printed = [is_printed(token.term) for token in (first, second)]
        if between == ["("] and first.term == second.term:
            return first.term
        if between and (depth or not any(printed) or ({"and", ","} & set(between) and not all(printed))):
            return None
        if (
            between
            and len(before) > 1
            and before[-1].word in ("of", "total")
            and any(key_of(t.word) in _PART_OF or t.word == "%" for t in before[-4:])
            and not printed[0]
        ):
            return None  # "the share of revenue from Services" is a ratio
        term = self.together(first, second)
        return term if (not between and any(printed)) or self.has(term) else None
