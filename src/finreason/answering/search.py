"""Finding, among a filing's hundreds of tables and passages, the few that are worth reading."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from finreason.answering.subject import implied_words, is_asking
from finreason.documents.report import Report
from finreason.errors import InputError
from finreason.features.page_view import PageView
from finreason.features.words import Word, loose, split_words


def asked_of(report: Report, questions: str | Sequence[str]) -> list[str]:
    """The questions as a list, once it is clear that there is something to ask and to answer from."""
    questions = [questions] if isinstance(questions, str) else questions
    for number, question in enumerate(questions, 1):
        if not question.strip():
            raise InputError(f"question {number} is empty")
    if not report.excerpts:
        raise InputError(f"{report.name}: there is no table or passage to answer from")
    return list(questions)


def _keys(words: list[Word]) -> set[str]:
    return {name for word in words if word.key for name in (word.key, loose(word.key))}


class ReportIndex:
    """Built once for a report. A line is a row with its section, or a sentence that holds a number."""

    def __init__(self, report: Report) -> None:
        self.views = [PageView(excerpt.page) for excerpt in report.excerpts]
        self._lines: list[list[tuple[set[str], set[str], bool]]] = []  # its keys, its label's, is it a row?
        self._around: list[set[str]] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for number, (view, excerpt) in enumerate(zip(self.views, report.excerpts, strict=True)):
            table = view.table
            lines = [
                (_keys(label + section), {loose(word.key) for word in label if word.key}, True)
                for label, section in zip(table.labels[1:], table.sections[1:], strict=False)
            ]
            facts = view.fact_values[table.height :]
            lines += [
                (_keys(words), set(), False)
                for words, values in zip(view.sentences, facts, strict=True)
                if values
            ]
            around = _keys(
                [*split_words(excerpt.title), *view.caption, *(w for header in table.headers for w in header)]
            )
            self._lines.append(lines)
            self._around.append(around)
            for key in around.union(*(line[0] for line in lines)):
                self._holders[key].append(number)

    def _weights(self, questions: list[str]) -> dict[str, float]:
        """The last question counts in full, and those before it for less."""
        weights: dict[str, float] = {}
        for age, question in enumerate(questions[::-1][:4]):
            own = split_words(question)
            for words, factor in ((own, 1.0), (implied_words(own), 0.6)):
                for word in words:
                    if word.key and not is_asking(word):
                        holders = len(self._holders.get(loose(word.key), ()))
                        rarity = 1.5 if word.literal else math.log(2 + len(self.views) / (holders + 1))
                        weights[word.key] = max(weights.get(word.key, 0), rarity * factor * 0.4**age)
        return weights

    def scores(self, questions: list[str]) -> np.ndarray:
        """For each excerpt, about the share of the question that two of its lines and its headers cover."""
        weights = self._weights(questions)
        names = [(key, loose(key)) for key in weights]
        worth = np.array(list(weights.values())) / (sum(weights.values()) or 1)
        asked = {near for _, near in names} | {"~total"}
        reach: Counter[int] = Counter()
        for (_, near), value in zip(names, worth.tolist(), strict=True):
            reach.update(dict.fromkeys(self._holders.get(near, []), value))

        def cover(keys: set[str]) -> list[float]:
            return [1.0 if key in keys else 0.85 * (near in keys) for key, near in names]

        scores = np.zeros(len(self.views))
        for number, _ in reach.most_common(80):
            lines = self._lines[number]
            if not lines:
                continue
            # A row counts for more the less its label says that was not asked; a sentence says much else.
            fit = [
                0.7 + 0.3 * len(label & asked) / max(len(label), 1) if row else 0.75
                for _, label, row in lines
            ]
            covered = np.array([cover(keys) for keys, _, _ in lines]) * np.array(fit)[:, None]
            found = np.array(cover(self._around[number])) * [
                1.0 if key[0].isdigit() else 0.7 for key in weights
            ]
            for discount in (1.0, 0.9):
                options = np.maximum(found, covered * discount)
                found = options[(options @ worth).argmax()]
            scores[number] = found @ worth
        return scores
