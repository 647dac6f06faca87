"""What comes back for a question."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Evidence:
    """Where one operand of a program stands."""

    text: str  # the operand as the program writes it
    kind: Literal["cell", "row", "sentence", "question"]
    context: str  # the cell's row label and column header, or the sentence
    place: str  # for a person: "table row 3, column 2", "Income!B7"
    excerpt: int = 0  # index into `Report.excerpts`
    row: int | None = None
    column: int | None = None
    sentence: int | None = None


@dataclass(frozen=True)
class Answer:
    question: str
    answer: float | str | None  # as the program computes it, so 14.1% is 0.141; None when declined
    display: str  # "14.1%", "$5,119 million", or why it was declined
    program: str | None  # None when declined
    confidence: float
    evidence: tuple[Evidence, ...] = ()
    steps: tuple[str, ...] = ()  # the program in plain arithmetic: "391,035 − 383,285 = 7,750"
    facts: tuple[str, ...] = ()  # the facts that bear most on the question, best first
    excerpt: int | None = None  # the excerpt that came closest, even when declined
    definition: str = (
        ""  # of each named measure that was used: "free cash flow = operating cash flow - capex"
    )
    suggestions: tuple[str, ...] = ()  # on a decline, the nearest lines that the report does have
    currency: str = ""  # of an amount, where the report says
    power: int = 0  # of ten: 6 for an amount in millions
    follows: bool = False  # it took its line, period or calculation from an earlier turn

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "evidence": [vars(item) for item in self.evidence]}
