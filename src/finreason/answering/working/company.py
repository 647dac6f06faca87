"""Which words name the company that a report is of."""

import re
from collections import Counter
from functools import cached_property

from finreason.documents.report import Report
from finreason.features.lines.names import WORD

_FORMS = frozenset(
    "inc corp corporation company co plc ltd limited llc lp holdings incorporated the and".split()
)
_REGISTRANT = re.compile(r"\(? ?exact name of (?:the )?registrant|entity registrant name", re.I)
_CORPORATE = re.compile(
    r"\b(?:inc|corp|corporation|company|plc|ltd|laboratories|holdings|group|co)\.?$", re.I
)
_OFTEN = 20  # sentences in which a name must stand, to pass for the company's everyday one


class Company:
    def __init__(self, report: Report) -> None:
        self._report = report
        texts = [text for excerpt in report.excerpts[:4] for text in excerpt.page.sentences]
        self.name = (
            report.cover.company
            or next(
                (
                    (text[: found.start()] or text[found.end() :] * (found[0][-1] in "eE") or before).strip()
                    for before, text in zip(["", *texts], texts, strict=False)
                    if (found := _REGISTRANT.search(text))
                ),
                "",
            )
            or next(
                (
                    text
                    for text in texts[:25]
                    if len(text) < 50 and _CORPORATE.search(text) and len(report.excerpts) > 3
                ),
                "",
            )
        )
        self.words = [
            word.lower()
            for word in WORD.findall(self.name.replace("’", "").replace("'", ""))
            if word.lower() not in _FORMS
        ]
        initials = "".join(word[0] for word in self.words)
        listing = [
            text
            for n, text in enumerate(texts)
            if "trading symbol" in " ".join(texts[max(n - 2, 0) : n + 1]).lower()
        ]
        tickers = re.findall(r"\b[A-Z]{1,5}\b", " ".join([report.cover.ticker, *listing]))
        self._short = {initials, *map(str.lower, tickers)} - {"a", "i", "s"}

    @cached_property
    def _mentions(self) -> Counter[str]:
        sentences = (text for excerpt in self._report.excerpts for text in excerpt.page.sentences)
        return Counter(word for text in sentences for word in set(re.findall(r"(?<=\w )[A-Z]\w+", text)))

    def length(self, words: list[str]) -> int:
        """How many of these first words name it: its name or the start of it, its initials or its ticker."""
        own = [word.lower() for word in words[:8]]
        first = own[0]
        named = first in self.words[:1] or (
            first in self.words and words[0][0].isupper() and self._is_proper(words[0])
        )
        shortened = (
            len(first) > 3
            and words[0][0].isupper()
            and any(w.startswith(first) or first == f"{w}s" for w in self.words[:1])
        )
        joined = (
            "".join(self.words).startswith("".join(own[:2]))
            and len(first) > 2
            and first != "".join(self.words[:1])
        )
        if not (named or shortened or joined or first in self._short):
            return 0
        count = 1
        while count < len(own) and (
            own[count] in {*self.words, *_FORMS} - {"the", "and"}
            or (joined and count == 1 and "".join(self.words).startswith("".join(own[:2])))
            or (own[count] in ("&", "and") and own[count + 1 : count + 2] and own[count + 1] in self.words)
        ):
            count += 1
        return count

    def _is_proper(self, word: str) -> bool:
        """Whether the report's sentences give it a capital, as they do a surname and not "digital"."""
        return self._mentions[word] >= _OFTEN // 4 or word.lower() == max(self.words, key=len)

    def could_be(self, word: str) -> bool:
        """For a name that stands where a company's would. A file that names no company may be anyone's."""
        return not self.name or self._mentions[word] >= _OFTEN
