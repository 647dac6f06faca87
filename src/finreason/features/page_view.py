"""Everything about a page that does not depend on the question, worked out once."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import chain, count

import numpy as np

from finreason.documents.page import Page
from finreason.features.items import TRAITS, Item, Kind, Link, dated, link, number_traits
from finreason.features.lexicon import Lexicon
from finreason.features.sentence_lists import number_names, number_years
from finreason.features.table_view import TableView
from finreason.features.words import Word, scale_of, split_words, years_of

MAX_SENTENCE_WORDS = 160
MAX_MENTIONS = 16  # in one sentence
WINDOW = 300  # facts; attention's cost grows with their square
_TRAIT_INDEX = {name: index for index, name in enumerate(TRAITS)}


class Group:
    """Items, with their traits as a matrix and their keys as an index into a matrix of link bits."""

    def __init__(self, items: list[Item]) -> None:
        self.items = items
        traits, keys = [item.traits for item in items], [item.keys for item in items]
        self.traits = np.zeros((len(items), len(TRAITS)), np.float16)
        self.traits[_entries(traits, _TRAIT_INDEX)] = _values(traits, np.float32)
        self.traits[np.arange(len(items)), [int(item.kind) for item in items]] = 1
        self.index = dict(zip(dict.fromkeys(chain.from_iterable(keys)), count(1)))
        self.bits = np.zeros((len(self.index) + 1, len(items)), np.uint16)  # row 0 is for any other key
        self.bits.T[_entries(keys, self.index)] = _values(keys, np.uint16)
        for item in items:
            item.traits, item.keys = {}, {}  # held once, here


def _entries(
    mappings: Sequence[Mapping[str, float]], columns: dict[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    rows = np.arange(len(mappings)).repeat([len(mapping) for mapping in mappings] or 0)
    return rows, np.fromiter(map(columns.__getitem__, chain.from_iterable(mappings)), np.intp, len(rows))


def _values(mappings: Sequence[Mapping[str, float]], kind: type) -> np.ndarray:
    return np.fromiter(chain.from_iterable(mapping.values() for mapping in mappings), kind)


class PageView:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.sentences = [split_words(text)[:MAX_SENTENCE_WORDS] for text in page.sentences]
        self._table_at = len(page.pre_text)
        self.caption = [word for words in self.sentences[: self._table_at][-2:] for word in words][-40:]
        self.table = TableView(page, self.caption)
        self.fact_count = self.table.height + len(self.sentences)
        self._mentions: dict[int, Group] = {}
        self._cells: dict[int, Group] = {}

    @cached_property
    def windows(self) -> list[Group]:
        """The rows, then the sentences, in parts that a retriever reads one at a time."""
        rows = map(self.table.row_item, range(self.table.height))
        facts = [*rows, *map(self._sentence, range(len(self.sentences)))]
        return [Group(facts[start : start + WINDOW]) for start in range(0, len(facts), WINDOW)]

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon([*self.sentences, *self.table.labels, *self.table.headers])

    def fact_name(self, index: int) -> str:
        rows = self.table.height
        return f"table_{index}" if index < rows else f"text_{index - rows}"

    def fact_of(self, item: Item) -> int:
        """For an item that stands on the page."""
        return item.row if item.row >= 0 else self.table.height + item.sentence

    def find_facts(self, names: Collection[str]) -> tuple[int, ...]:
        return tuple(index for index in range(self.fact_count) if self.fact_name(index) in names)

    def fact_text(self, index: int) -> str:
        """A row is spelled out cell by cell, for encoders that read running text."""
        table = self.page.table
        if index >= self.table.height:
            return self.page.sentences[index - self.table.height]
        label, *cells = table[index] or ("",)
        pairs = zip(table[0][1:], cells, strict=False)
        return " ; ".join(f"the {label} of {header} is {cell}" for header, cell in pairs) or label

    @cached_property
    def fact_values(self) -> list[set[float]]:
        """The absolute values in each fact."""
        rows = [[word for cell in row for word in cell] for row in self.table.grid[: self.table.height]]
        return [
            {abs(word.value) for word in words if word.form in ("<num>", "<pct>")}
            for words in (*rows, *self.sentences)
        ]

    @cached_property
    def value_counts(self) -> Counter[float]:
        return Counter(value for values in self.fact_values for value in values)

    def operands(self, fact: int) -> Group:
        return self.cells(fact) if fact < self.table.height else self.mentions(fact - self.table.height)

    def cells(self, row: int) -> Group:
        if row not in self._cells:
            self._cells[row] = Group([self.table.row_item(row), *self.table.cells(row)])
        return self._cells[row]

    def mentions(self, sentence: int) -> Group:
        if sentence not in self._mentions:
            self._mentions[sentence] = Group(self._mentions_of(sentence))
        return self._mentions[sentence]

    def _sentence_traits(self, s: int) -> dict[str, float]:
        words = self.sentences[s]
        distance = s - self._table_at if s >= self._table_at else self._table_at - s - 1
        return {
            "after_table": s >= self._table_at,
            "beside_table": distance == 0,
            "distance": min(distance, 20) / 10,
            "respectively": any(word.form == "respectively" for word in words),
            "numbers": min(sum(word.form in ("<num>", "<pct>") for word in words), 8) / 4,
            "length": len(words) / 50,
        }

    def _sentence_keys(self, s: int) -> dict[str, int]:
        keys = link({}, self.sentences[s], Link.SENTENCE, Link.WIDE_PAIR)
        return link(keys, self.sentences[s - 1] if s else [], Link.SECTION)

    def _sentence(self, s: int) -> Item:
        words = self.sentences[s]
        keys, traits = self._sentence_keys(s), self._sentence_traits(s)
        numbers = [p for p, word in enumerate(words) if word.form in ("<num>", "<pct>")]
        near = sorted(
            {p for number in numbers for p in range(max(0, number - 10), min(len(words), number + 6))}
        )
        link(keys, [words[p] for p in near], Link.PHRASE, Link.PAIR, True)
        link(keys, [words[p] for p in numbers], Link.VALUE)
        link(keys, words[:8], Link.BEFORE)
        for year in set(years_of(words)):
            keys = dated(keys, year)
            traits["dated"] = True
        forms = {word.form for word in words}
        traits |= {name: name in forms for name in ("million", "billion", "total")}
        traits |= {"percent": "<pct>" in forms, "dollar": "$" in forms, "crowded": not numbers}
        return Item(Kind.SENTENCE, traits, keys, sentence=s)

    def _mentions_of(self, s: int) -> list[Item]:
        words = self.sentences[s]
        numbers = [
            p
            for p, word in enumerate(words)
            if word.form in ("<num>", "<pct>") and not _is_footnote_mark(words, p)
        ][:MAX_MENTIONS]
        years, sentence_years = number_years(words), years_of(words)
        names = number_names(words)
        shared_keys, shared_traits = self._sentence_keys(s), self._sentence_traits(s)
        items = []
        for index, p in enumerate(numbers):
            word, year = words[p], years.get(p, 0)
            start = numbers[index - 1] + 1 if index else 0
            stop = numbers[index + 1] if index + 1 < len(numbers) else len(words)
            keys = link(dict(shared_keys), words[max(0, p - 14) : p], Link.BEFORE, Link.PAIR, True)
            link(keys, words[p + 1 : p + 10], Link.AFTER, Link.PAIR, True)
            link(keys, words[start:p] + words[p + 1 : min(stop, p + 5)], Link.PHRASE)
            link(keys, [word], Link.VALUE)
            link(keys, names.get(p, []), Link.LABEL)
            following = words[p + 1].form if p + 1 < len(words) else ""
            traits = shared_traits | number_traits(word.literal, word.value)
            traits |= {scale: following == scale for scale in ("thousand", "million", "billion")}
            traits |= {
                "dollar": p > 0 and words[p - 1].form == "$",
                "first_number": index == 0,
                "last_number": index == len(numbers) - 1,
                "repeated": self.value_counts[abs(word.value)] > 1,
                "dated": year > 0,
                "latest": year == max(sentence_years, default=-1),
                "earliest": year == min(sentence_years, default=-1),
            }
            item = Item(Kind.MENTION, traits, dated(keys, year), word.literal, word.value, year=year)
            item.sentence, item.position = s, p
            item.scale = scale_of(words[p + 1 : p + 2]) or (0 if word.value > 10_000 else -1)
            items.append(item)
        return items


def _is_footnote_mark(words: list[Word], p: int) -> bool:
    around = [word.form for word in words[max(0, p - 1) : p + 2]]
    return around == ["(", "<num>", ")"] and len(words[p].literal) == 1
