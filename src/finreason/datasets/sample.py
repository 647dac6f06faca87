"""A seeded sample of made-up reports in the benchmarks' layouts, for a first look with no real data.

It shows that the pipeline works. Accuracy on it says nothing about real reports.
"""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from finreason.datasets.benchmarks import parse_dataset
from finreason.datasets.evidence import with_evidence
from finreason.datasets.records import Record
from finreason.program import execute, parse

Entry = dict[str, Any]

_LINES = (
    "net sales",
    "cost of goods",
    "operating income",
    "interest expense",
    "inventories",
    "accounts receivable",
    "capital expenditures",
    "long-term debt",
    "depreciation",
    "goodwill",
)
_PROSE_LINES = ("rent", "advertising costs", "pension contributions", "dividends paid", "legal fees")
_FILLER = (
    "management reviews these estimates every quarter .",
    "the company operates in {n} countries .",
    "see note {n} to the consolidated financial statements .",
    "results may differ from those of earlier periods .",
    "the board met {n} times during the year .",
    "amounts are translated at average exchange rates .",
)


@dataclass(frozen=True)
class _Sheet:
    """A page's fields, and its figures by line and year, newest year first."""

    fields: Entry
    table: dict[str, dict[int, int]]
    prose: dict[str, dict[int, int]]


def sample_records(split: str = "train", pages: int = 40, seed: int = 0) -> list[Record]:
    """Four single questions and one conversation to a page, with evidence. Splits share no page."""
    singles, conversations = sample_entries(split, pages, seed)
    records = parse_dataset(json.dumps(singles + conversations).encode(), Path("sample.json"))
    return [with_evidence(record) for record in records]


def sample_entries(split: str, pages: int, seed: int = 0) -> tuple[list[Entry], list[Entry]]:
    """Entries in FinQA's layout and in ConvFinQA's. `split` is any name; it is part of the seed."""
    singles, conversations = [], []
    for number in range(pages):
        rng = random.Random(f"{seed}/{split}/{number}")
        name = f"SAMPLE/{split}-{seed}/page_{number}.pdf"
        sheet = _sheet(rng, name)
        for index, (question, program) in enumerate(rng.sample(_questions(rng, sheet), 4), 1):
            qa = {"question": question, "program": program, "exe_ans": _result(sheet, program)}
            singles.append({"id": f"{name}-{index}", **sheet.fields, "qa": qa})
        questions, programs, joins_two = _conversation(rng, sheet)
        notes = {
            "dialogue_break": questions,
            "turn_program": programs,
            "exe_ans_list": [_result(sheet, program) for program in programs],
        }
        conversation = f"Double_{name}" if joins_two else f"Single_{name}-1"
        conversations.append({"id": conversation, **sheet.fields, "annotation": notes})
    return singles, conversations


def _result(sheet: _Sheet, program: str) -> float | str:
    return execute(parse(program), sheet.fields["table"], allow_bare=True)


def _sheet(rng: random.Random, name: str) -> _Sheet:
    newest = rng.randint(2008, 2024)
    years = [newest - age for age in range(rng.choice((2, 3, 3)))]
    figures = iter(rng.sample(range(101, 1900), 30))  # all different, and none like a year
    table = {line: {y: next(figures) for y in years} for line in rng.sample(_LINES, rng.randint(3, 5))}
    prose = {line: {y: next(figures) for y in years[:2]} for line in rng.sample(_PROSE_LINES, 2)}
    columns = years if rng.random() < 0.7 else years[::-1]
    rows = [[line, *(f"$ {values[year]}" for year in columns)] for line, values in table.items()]
    text = [sentence.format(n=rng.randint(11, 40)) for sentence in rng.sample(_FILLER, rng.randint(1, 5))]
    text += [
        f"{line} came to $ {values[years[0]]} million in {years[0]} "
        f"and $ {values[years[1]]} million in {years[1]} ."
        for line, values in prose.items()
    ]
    rng.shuffle(text)
    cut = rng.randint(0, len(text))
    fields = {
        "filename": name,
        "pre_text": [*text[:cut], "the following table shows selected figures ( in millions ) :"],
        "table": [["", *map(str, columns)], *rows],
        "post_text": text[cut:],
    }
    return _Sheet(fields, table, prose)


def _pick(rng: random.Random, lines: dict[str, dict[int, int]]) -> tuple[str, int, int, int, int]:
    """A line, a year and the one before it, and the line's figures for the two."""
    line = rng.choice(list(lines))
    year = rng.choice(list(lines[line])[:-1])
    return line, year, year - 1, lines[line][year], lines[line][year - 1]


def _questions(rng: random.Random, sheet: _Sheet) -> list[tuple[str, str]]:
    questions = []
    for lines in (sheet.table, sheet.table, sheet.prose):
        line, year, before, new, old = _pick(rng, lines)
        change = f"subtract({new}, {old})"
        questions += [
            (f"what was the change in {line} from {before} to {year}?", change),
            (
                f"what was the percentage change in {line} from {before} to {year}?",
                f"{change}, divide(#0, {old})",
            ),
        ]
    line, year, before, new, old = _pick(rng, sheet.table)
    other = rng.choice([name for name in sheet.table if name != line])
    questions += [
        (f"what was the ratio of {line} to {other} in {year}?", f"divide({new}, {sheet.table[other][year]})"),
        (f"what was the sum of {line} in {year} and {before}?", f"add({new}, {old})"),
        (f"what was the average {other} over the years shown?", f"table_average({other}, none)"),
        (f"was {line} higher in {year} than in {before}?", f"greater({new}, {old})"),
    ]
    return list(dict(questions).items())


def _conversation(rng: random.Random, sheet: _Sheet) -> tuple[list[str], list[str], bool]:
    line, year, before, new, old = _pick(rng, sheet.table if rng.random() < 0.8 else sheet.prose)
    turns = [
        (f"what was {line} in {year}?", str(new)),
        (f"and in {before}?", str(old)),
        ("what was the change over the year?", f"subtract({new}, {old})"),
        ("and as a percentage?", f"subtract({new}, {old}), divide(#0, {old})"),
    ][: rng.randint(3, 4)]
    if joins_two := rng.random() < 0.25:
        line, year, _, new, _ = _pick(rng, sheet.table)
        turns.append((f"what was {line} in {year}?", str(new)))
    return [question for question, _ in turns], [program for _, program in turns], joins_two
