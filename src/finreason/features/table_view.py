"""A table's items: a row for each row and a cell for each number."""

import re
from bisect import bisect

from finreason.datasets.benchmarks.finqa_text import repaired_table
from finreason.documents.page import Page, Table
from finreason.features.items import Item, Kind, Link, dated, link, merged, number_traits
from finreason.features.words import Word, scale_of, split_words, years_of

MAX_COLUMNS = 40
_DASHES = ("2013", "2014")  # FinQA's spelling of an empty cell


def _with_years(table: Table) -> Table:
    """Headers such as 12/07, 12/08 and 12/09 are one month of several years."""
    dates = [re.fullmatch(r"(\d\d?)/([0-5]\d)", cell.strip()) for row in table[:1] for cell in row[1:]]
    months = {date[1] if date else None for date in dates}
    if len(dates) < 3 or len(months) > 1 or None in months:
        return table
    return ((table[0][0], *(f"20{date[2]}" for date in dates if date)), *table[1:])


def _amounts(words: list[Word]) -> list[Word]:
    return [word for word in words if word.form in ("<num>", "<pct>")]


def _compares(header: list[Word]) -> bool:
    """Whether it is a column such as "Change 2024 vs. 2023", whose figures belong to neither year."""
    return len(set(years_of(header))) > 1 and any(word.key in ("change", "versus") for word in header)


def _is_sum(total: float, parts: list[float]) -> bool:
    """Whether two or more of the last `parts` add up to `total`."""
    running = 0.0
    for count, part in enumerate(reversed(parts[-30:]), 1):
        running += part
        if count > 1 and total and abs(running - total) <= abs(total) * 0.002:
            return True
    return False


class TableView:
    def __init__(self, page: Page, caption: list[Word]) -> None:
        self.width = max(map(len, page.table), default=0)
        self.grid = [
            [split_words(cell) for cell in (*row, *[""] * (self.width - len(row)))]
            for row in _with_years(repaired_table(page))
        ]
        self._table = page.table
        self.depth = self._header_depth()
        self.headers = [[w for row in self.grid[: self.depth] for w in row[c]] for c in range(self.width)]
        self.labels = [row[0] for row in self.grid] if self.width else []
        self.sections = self._sections(page)
        self._column_years = [[] if _compares(header) else years_of(header)[-1:] for header in self.headers]
        self._row_years = self._years_of_rows()
        self._years = {y for words in (*self.headers, *self.labels) for y in years_of(words)}
        self._caption = link({}, caption + (self.headers[0] if self.width else []), Link.CAPTION)
        self._header_keys = [link({}, header, Link.HEADER, Link.WIDE_PAIR, True) for header in self.headers]
        self._values = [[(_amounts(cell) or [Word("", "")])[0].value for cell in row] for row in self.grid]
        self.height = len(self.labels)
        self._scale = scale_of([word for header in self.headers[:1] for word in header] + caption[::-1])

    def _header_depth(self) -> int:
        """Row 0, and up to two more rows that have no label and no amounts, or nothing but years."""
        depth = 1
        for row, texts in zip(self.grid[1:3], self._table[1:3], strict=True):
            filled = [cell for cell in row[1:] if cell]
            years = {year for cell in filled for year in years_of(cell)}
            if not filled or any(map(_amounts, filled)) or (texts[0].strip() and len(years) < 2):
                break
            depth += 1
        return depth

    def _sections(self, page: Page) -> list[list[Word]]:
        if page.sections:
            return [split_words(section) for section in page.sections]
        sections: list[list[Word]] = []
        current: list[Word] = []
        for r, label in enumerate(self.labels):
            if r >= self.depth and label and not any(self.grid[r][1:]):
                current = label
            sections.append(current)
        return sections

    def _years_of_rows(self) -> list[int]:
        """A row's own year, else its section's, else that of the balance which it leads to. 0 for none."""
        own = [(years_of(label) or [0])[-1] for label in self.labels]
        balances = [r for r, year in enumerate(own) if year and any(map(_amounts, self.grid[r][1:]))]
        corner = years_of(self.headers[0])[-1:] if own and balances[:1] != [0] else []

        def inherited(r: int) -> list[int]:
            closing = bisect(balances, r)
            between = [own[balances[closing]]] if 0 < closing < len(balances) else []
            return years_of(self.sections[r])[-1:] or between or corner or [0]

        return [year or inherited(r)[0] for r, year in enumerate(own)]

    def _row_keys(self, r: int) -> dict[str, int]:
        keys = link(dict(self._caption), self.labels[r], Link.LABEL, Link.PAIR, True)
        link(keys, self.sections[r], Link.SECTION, Link.WIDE_PAIR, True)
        return link(keys, [w for cell in self.grid[r][1:] if not _amounts(cell) for w in cell], Link.PHRASE)

    def _row_traits(self, r: int, year: int) -> dict[str, float]:
        height = len(self.grid)
        return {
            "row_0": r < self.depth,
            "first_row": r == self.depth,
            "last_row": r == height - 1,
            "row_place": r / height,
            "one_column": self.width == 2,
            "two_columns": self.width == 3,
            "three_columns": self.width == 4,
            "height": min(height, 15) / 10,
            "total": any(word.key == "total" for word in self.labels[r]),
            "dated": year > 0,
            "latest": year == max(self._years, default=-1),
            "earliest": year == min(self._years, default=-1),
            "length": min(len(self.labels[r]), 20) / 10,
        }

    def _above(self, r: int, c: int) -> list[float]:
        return [row[c] for row in self._values[max(self.depth, r - 30) : r]]

    def row_item(self, r: int) -> Item:
        in_columns = any(self._column_years[1:])
        year = (years_of(self.labels[r]) or [0 if in_columns else self._row_years[r]])[-1]
        amounts = [word for cell in self.grid[r][1:] for word in _amounts(cell)]
        keys = link(merged(self._row_keys(r), *self._header_keys[1:]), amounts, Link.VALUE)
        traits = self._row_traits(r, year) | {"numbers": min(len(amounts), 8) / 4}
        if amounts:
            traits |= number_traits(amounts[0].literal, amounts[0].value)
            traits["sum_above"] = _is_sum(self._values[r][1], self._above(r, 1))
        return Item(Kind.ROW, traits, dated(keys, year), row=r, year=year)

    def cells(self, r: int) -> list[Item]:
        keys = self._row_keys(r)
        return [item for c in range(min(len(self._table[r]), MAX_COLUMNS)) for item in self._cell(r, c, keys)]

    def _cell(self, r: int, c: int, row_keys: dict[str, int]) -> list[Item]:
        words = self.grid[r][c]
        numbers = _amounts(words)[:3]
        if not numbers and c and r >= self.depth and self._table[r][c].strip() not in _DASHES:
            numbers = [word for word in words if word.form == "<year>"][:1]  # an amount such as 1998
        if not numbers:
            return []
        year = (self._column_years[c] if c else []) or [self._row_years[r]]
        keys = dated(merged(row_keys, self._header_keys[c]), year[-1])
        forms = {word.form for word in words}
        scale = scale_of(words + self.headers[c]) or self._scale or -1
        shared = self._row_traits(r, year[-1]) | {
            "column_0": c == 0,
            "first_column": c == 1,
            "last_column": c == self.width - 1,
            "column_place": c / self.width,
            "sum_above": _is_sum(self._values[r][c], self._above(r, c)),
            "sum_beside": _is_sum(self._values[r][c], self._values[r][1:c])
            or _is_sum(self._values[r][c], self._values[r][:c:-1]),
            "column_max": all(self._values[r][c] >= row[c] for row in self._values[self.depth : 200]),
            "crowded": len(words) > 2,
            "million": "million" in forms,
            "billion": "billion" in forms,
        }
        return [
            Item(
                Kind.CELL,
                shared | number_traits(word.literal, word.value) | {"first_number": index == 0},
                link(dict(keys), [word], Link.VALUE),
                word.literal,
                word.value,
                r,
                c,
                year=year[-1],
                scale=scale if word.form == "<num>" else -1,
            )
            for index, word in enumerate(numbers)
        ]
