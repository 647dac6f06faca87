"""The bodies of requests and responses, from which the OpenAPI document is made."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from finreason.documents.report import Excerpt, Report
from finreason.ops.log.prediction_log import LoggedAnswer

MAX_TURNS = 20
MAX_BATCH = 100

Question = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
ReportId = Annotated[str, Field(max_length=64, description="The id that the upload returned")]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Ask(_Request):
    report: ReportId
    question: Question
    after: str | None = Field(None, max_length=64, description="The id of the answer that this follows up")


class Converse(_Request):
    report: ReportId
    questions: list[Question] = Field(min_length=1, max_length=MAX_TURNS)


class Batch(_Request):
    items: list[Converse] = Field(min_length=1, max_length=MAX_BATCH)


class Calc(_Request):
    text: Question


class Calculation(BaseModel):
    used_calculator: bool
    expression: str | None = Field(description="In postfix")
    answer: float | None
    reply: str
    confidence: float
    version: str


class Verdict(_Request):
    right: bool
    correction: str | None = Field(None, max_length=1000, description="A number, formula or program")
    note: str = Field("", max_length=2000)


class Evidence(BaseModel):
    text: str
    kind: Literal["cell", "row", "sentence", "question"]
    context: str
    place: str
    excerpt: int
    row: int | None
    column: int | None
    sentence: int | None


class Answer(BaseModel):
    id: str = Field(description="For feedback, follow-ups and `finreason audit`")
    created_at: datetime
    version: str = Field(description="The model's version")
    report: str
    report_sha256: str
    question: str
    answer: float | str | None = Field(description="14.1% is 0.141; null if declined")
    display: str
    program: str | None
    steps: list[str]
    confidence: float
    evidence: list[Evidence]
    excerpt: int | None = Field(description="The excerpt that was answered from, or that came closest")

    @classmethod
    def of(cls, logged: LoggedAnswer) -> Self:
        stamp = {
            "id": logged.id,
            "created_at": logged.created_at,
            "version": logged.model_version,
            "report": logged.report_id,
            "report_sha256": logged.report_sha256,
            "excerpt": logged.excerpt,
        }
        return cls.model_validate({**logged.answer.to_dict(), **stamp})


class Conversation(BaseModel):
    answers: list[Answer]


class BatchResult(BaseModel):
    items: list[Conversation]


class Contents(BaseModel):
    title: str
    rows: int = Field(description="0 for a passage with no table")


class Uploaded(BaseModel):
    id: str
    name: str
    sha256: str
    notes: list[str] = Field(description="What the reader assumed or left out")
    excerpts: list[Contents]

    @classmethod
    def of(cls, report_id: str, report: Report) -> Self:
        contents = [Contents(title=item.title, rows=len(item.page.table)) for item in report.excerpts]
        return cls(
            id=report_id, name=report.name, sha256=report.sha256, notes=list(report.notes), excerpts=contents
        )


class ExcerptView(BaseModel):
    title: str
    table: list[list[str]] = Field(description="As the model reads it")
    shown: list[list[str]] = Field(description="As the file shows it")
    places: list[list[str]]
    units: list[list[str]]
    sections: list[str]
    pre_text: list[str]
    post_text: list[str]

    @classmethod
    def of(cls, excerpt: Excerpt) -> Self:
        return cls.model_validate(
            {**vars(excerpt.page), **vars(excerpt), "shown": excerpt.shown or excerpt.page.table}
        )


class Candidate(BaseModel):
    excerpt: int
    program: str


class Recorded(BaseModel):
    right: bool
    program: str | None = Field(description="The corrected program, once there is exactly one")
    candidates: list[Candidate] = Field(
        description="Programs that give the number; send one as the correction"
    )


class Health(BaseModel):
    status: Literal["ok", "stale"] = Field(description="stale: serving, but a champion cannot be followed")
    version: str


class Problem(BaseModel):
    error: str
