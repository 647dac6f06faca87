"""An answer's program as a spreadsheet formula over the figures that it cites."""

from collections import defaultdict
from dataclasses import dataclass

from finreason.answering.answer import Answer, Evidence
from finreason.documents.report import Report
from finreason.numeric import cell_value, find_numbers, literal_value
from finreason.program import parse
from finreason.program.syntax import reference

SOURCES = "Sources"
VALUE_COLUMN = "D"

_SIGNS = {"add": ("+", 1), "subtract": ("-", 1), "multiply": ("*", 2), "divide": ("/", 2), "exp": ("^", 3)}
_FUNCTIONS = {"table_sum": "SUM", "table_average": "AVERAGE", "table_max": "MAX", "table_min": "MIN"}
_TIGHTEST = 4
_LONGEST_FORMULA = 8000  # Excel takes 8,192 characters

Term = tuple[str, int]  # part of a formula, and how tightly its outermost sign binds


@dataclass(frozen=True)
class Source:
    """One row of the sheet of source figures."""

    line: str
    header: str
    printed: str
    value: float
    unit: str
    report: str
    table: str
    place: str


class Sources:
    """Each figure is listed once, so changing it changes every answer that uses it."""

    def __init__(self) -> None:
        self.rows: dict[tuple[object, ...], Source] = {}
        self._numbers: dict[tuple[object, ...], int] = {}

    def formula(self, answer: Answer, report: Report) -> Term | None:
        """None for a program that is too long for a spreadsheet once its steps are written out."""
        program = parse(answer.program or "")
        evidence = defaultdict(list)
        for item in answer.evidence:
            evidence[item.text].append(item)
        steps: list[Term] = []

        def operand(text: str) -> Term:
            if (earlier := reference(text)) is not None:
                return steps[earlier]
            value, cited = literal_value(text) or 0.0, evidence[text]
            if not cited or cited[0].kind == "question":
                return f"{value:.15g}", _TIGHTEST if value >= 0 else 0
            # Two cells may print the same number. The evidence lists them in the order of their use.
            return self._operand(cited.pop(0) if len(cited) > 1 else cited[0], value, report)

        for op, left, right in program.steps:
            if op in _FUNCTIONS:
                item = evidence[left][0]
                cells = report.excerpts[item.excerpt].page.table[item.row or 0]
                filled = [
                    (c, value)
                    for c, cell in enumerate(cells)
                    if c and (value := cell_value(cell)) is not None
                ]
                names = ",".join(self._cell(report, item, column, value) for column, value in filled)
                steps.append((f"{_FUNCTIONS[op]}({names})", _TIGHTEST))
            elif op == "greater":
                steps.append((f'IF({operand(left)[0]}>{operand(right)[0]},"yes","no")', _TIGHTEST))
            else:
                steps.append(joined(operand(left), op, operand(right)))
            if len(steps[-1][0]) > _LONGEST_FORMULA:
                return None
        return operand(program.bare) if program.bare else steps[-1]

    def _operand(self, item: Evidence, value: float, report: Report) -> Term:
        """The sheet holds the figure as printed. A program may take it without its sign or its %."""
        excerpt = report.excerpts[item.excerpt]
        if item.kind == "sentence":
            source = Source(item.context, "", item.text, value, "", report.name, excerpt.title, item.place)
            return self._name((report.sha256, item.excerpt, item.sentence, value), source), _TIGHTEST
        for printed in find_numbers(excerpt.page.table[item.row or 0][item.column or 0]):
            for factor, form in ((1, "{}"), (-1, "-{}"), (100, "{}*100"), (-100, "-{}*100")):
                if abs(printed.value * factor - value) <= 1e-9 * abs(value):
                    name = self._cell(report, item, item.column or 0, printed.value)
                    return form.format(name), _TIGHTEST if factor == 1 else 0
        return self._cell(report, item, item.column or 0, value), _TIGHTEST

    def _cell(self, report: Report, item: Evidence, column: int, value: float) -> str:
        excerpt, row = report.excerpts[item.excerpt], item.row or 0
        figure = excerpt.figure(item.excerpt, row, column)
        source = Source(
            ": ".join(filter(None, [figure.section, figure.line])),
            figure.header,
            (excerpt.shown or excerpt.page.table)[row][column],
            value,
            excerpt.units[row][column] if excerpt.units else "",
            report.name,
            excerpt.title,
            figure.place,
        )
        return self._name((report.sha256, item.excerpt, row, column, value), source)

    def _name(self, key: tuple[object, ...], source: Source) -> str:
        self.rows.setdefault(key, source)
        return f"{SOURCES}!{VALUE_COLUMN}{self._numbers.setdefault(key, len(self._numbers) + 2)}"


def joined(left: Term, op: str, right: Term) -> Term:
    """With only the brackets that are needed."""
    sign, level = _SIGNS[op]
    first = f"({left[0]})" if left[1] < level else left[0]
    second = f"({right[0]})" if right[1] <= level else right[0]
    return f"{first}{sign}{second}", level


def rescaled(term: Term, factor: float) -> str:
    size = abs(factor)
    if size != 1:
        term = joined(term, "multiply" if size > 1 else "divide", (f"{max(size, 1 / size):.0f}", _TIGHTEST))
    return term[0] if factor > 0 else f"-{term[0]}" if term[1] == _TIGHTEST else f"-({term[0]})"
