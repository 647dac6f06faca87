"""Uploading, listing, reading and deleting reports."""

from pathlib import PurePath
from typing import Annotated

from fastapi import HTTPException, Query, Response, UploadFile

from finreason.readers import read_report_bytes
from finreason.serving import schemas
from finreason.serving.grids import answers_as_grid
from finreason.serving.guard import UPLOAD_PATH
from finreason.serving.routes import Format, Running, api_router, download
from finreason.serving.views import ReportView

router = api_router()


@router.post(UPLOAD_PATH)
def upload(file: UploadFile, service: Running) -> schemas.Uploaded:
    """Read a report once, for any number of questions."""
    content, limit = file.file.read(), service.settings.max_upload_bytes
    if len(content) > limit:
        raise HTTPException(413, f"the file is larger than {limit:,} bytes")
    name = (file.filename or "report").replace("\\", "/").rpartition("/")[2][-200:]
    report = read_report_bytes(name, content)
    return ReportView(report).contents(service.library.add_report(report))


@router.get(UPLOAD_PATH)
def uploads(service: Running) -> schemas.Uploads:
    """The reports that were uploaded, newest first."""
    return schemas.Uploads(reports=[schemas.Upload(**vars(item)) for item in service.library.uploads()])


@router.get("/v1/reports/{report}")
def contents(report: str, service: Running) -> schemas.Uploaded:
    """What the upload returned."""
    return ReportView(service.library.report(report)).contents(report)


@router.delete("/v1/reports/{report}", status_code=204)
def delete_report(report: str, service: Running) -> None:
    """Delete a report from the log, with every answer on it and their feedback."""
    service.library.delete_report(report)


@router.get("/v1/reports/{report}/excerpts/{index}")
def excerpt(report: str, index: int, service: Running) -> schemas.ExcerptView:
    """One table or passage as it was read. An answer's evidence points into it."""
    view = ReportView(service.library.report(report))
    if not 0 <= index < len(view.sheets):
        raise HTTPException(404, f"the report has excerpts 0 to {len(view.sheets) - 1}")
    return view.excerpt(index)


@router.get("/v1/reports/{report}/suggestions")
def suggestions(report: str, service: Running) -> schemas.Suggestions:
    """Questions that the model can answer from this report."""
    return schemas.Suggestions(questions=service.suggestions(report))


@router.get("/v1/reports/{report}/answers")
def answers(
    report: str, service: Running, limit: Annotated[int, Query(ge=1, le=10_000)] = 200
) -> schemas.Conversation:
    """The latest answers on a report, oldest first."""
    view = ReportView(service.library.report(report))
    return schemas.Conversation(answers=[view.answer(*one) for one in service.library.answers(report, limit)])


@router.get("/v1/reports/{report}/export.{kind}", response_class=Response)
def export_answers(report: str, kind: Format, service: Running) -> Response:
    """Every answer on a report, as a grid of one column."""
    grid = answers_as_grid(service.library, report)
    return download(grid, f"{PurePath(grid.columns[0].title).stem} answers", kind)
