"""The routes."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import resources
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException as StarletteError

from finreason.arith.postfix import check_question
from finreason.errors import FinreasonError, InputError
from finreason.ops.corrections import give_feedback
from finreason.ops.log.prediction_log import NotLogged
from finreason.readers import read_report_bytes
from finreason.serving import schemas
from finreason.serving.guard import UPLOAD_PATH, Guard
from finreason.serving.service import Service

_REFUSALS = {
    401: "The token is missing or wrong",
    404: "No such report or answer",
    413: "The request is too large",
    422: "The request or the file cannot be used",
    429: "Too many requests at once",
    503: "The prediction log is down, so no answer is given; or there is no ArthModel to ask",
}

logger = logging.getLogger(__name__)
root = APIRouter()
api = APIRouter(
    dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the OpenAPI document; `Guard` checks it
    responses={status: {"model": schemas.Problem, "description": text} for status, text in _REFUSALS.items()},
)


async def _service(request: Request) -> Service:
    return request.app.state.service


Running = Annotated[Service, Depends(_service)]


@api.post(UPLOAD_PATH)
def upload(file: UploadFile, service: Running) -> schemas.Uploaded:
    """Read a report once, for any number of questions."""
    content, limit = file.file.read(), service.settings.max_upload_bytes
    if len(content) > limit:
        raise HTTPException(413, f"the file is larger than {limit:,} bytes")
    name = (file.filename or "report").replace("\\", "/").rpartition("/")[2][-200:]
    report = read_report_bytes(name, content)
    return schemas.Uploaded.of(service.log.add_report(report), report)


@api.get("/v1/reports/{report}/excerpts/{index}")
def excerpt(report: str, index: int, service: Running) -> schemas.ExcerptView:
    """One table or passage as it was read. An answer's evidence points into it."""
    excerpts = service.log.report(report).excerpts
    if not 0 <= index < len(excerpts):
        raise HTTPException(404, f"the report has excerpts 0 to {len(excerpts) - 1}")
    return schemas.ExcerptView.of(excerpts[index])


@api.post("/v1/ask")
def ask(body: schemas.Ask, service: Running) -> schemas.Answer:
    """Answer one question, which may follow up an earlier answer."""
    return schemas.Answer.of(service.converse(body.report, [body.question], body.after)[0])


@api.post("/v1/converse")
def converse(body: schemas.Converse, service: Running) -> schemas.Conversation:
    """Answer several questions as one conversation."""
    return schemas.Conversation(
        answers=list(map(schemas.Answer.of, service.converse(body.report, body.questions)))
    )


@api.post("/v1/batch")
def batch(body: schemas.Batch, service: Running) -> schemas.BatchResult:
    """Answer many conversations, in order. If any report is unknown, none is answered."""
    for report in {item.report for item in body.items}:
        service.log.report(report)
    return schemas.BatchResult(items=[converse(item, service) for item in body.items])


@api.post("/v1/calc")
def calc(body: schemas.Calc, service: Running) -> schemas.Calculation:
    """Put a question to ArthModel's champion. The reply is not logged."""
    check_question(body.text)
    if not service.calculator.places.acquire(blocking=False):
        raise HTTPException(429, "ArthModel is busy; try again shortly", {"Retry-After": "5"})
    try:
        served = service.calculator.served()
        return schemas.Calculation(**vars(served.model.calc([body.text])[0]), version=served.version)
    except InputError as error:
        raise HTTPException(503, str(error)) from error
    finally:
        service.calculator.places.release()


@api.get("/v1/answers/{answer}")
def stored_answer(answer: str, service: Running) -> schemas.Answer:
    """An answer as the log holds it."""
    return schemas.Answer.of(service.log.get(answer))


@api.post("/v1/answers/{answer}/feedback")
def feedback(answer: str, body: schemas.Verdict, service: Running) -> schemas.Recorded:
    """Mark an answer right or wrong, and correct it. The latest verdict counts."""
    given = give_feedback(service.log, answer, body.right, body.correction, body.note)
    service.metrics.feedback.labels("right" if given.right else "wrong").inc()
    candidates = [schemas.Candidate(excerpt=index, program=program) for index, program in given.candidates]
    return schemas.Recorded(right=given.right, program=given.program, candidates=candidates)


@root.get("/health")
async def health(service: Running) -> schemas.Health:
    """Needs no token."""
    return schemas.Health(status="stale" if service.stale else "ok", version=service.follower.served.version)


@root.get("/metrics", response_class=Response)
async def metrics(service: Running) -> Response:
    """For Prometheus."""
    content = service.metrics.render(service.follower.served.version, service.stale)
    return Response(content, media_type=CONTENT_TYPE_LATEST)


def _add_file(path: str, name: str, media_type: str) -> None:
    content = resources.files("finreason.serving").joinpath("web", name).read_bytes()

    @root.get(path, include_in_schema=False)
    async def page_file() -> Response:
        return Response(content, media_type=media_type)


_add_file("/", "index.html", "text/html")
_add_file("/page.js", "page.js", "text/javascript")
_add_file("/page.css", "page.css", "text/css")


async def _explain(request: Request, error: Any) -> JSONResponse:
    """Every failure is `{"error": "..."}`."""
    if isinstance(error, StarletteError):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        status = 422
        text = "; ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors()[:5])
    elif isinstance(error, InputError):
        status, text = 404 if isinstance(error, NotLogged) else 422, str(error)
    elif isinstance(error, FinreasonError):
        logger.error("%s", error)
        status, text = 503, "the prediction log cannot be used, and no answer is given unlogged"
    else:
        status, text = 500, "an unexpected failure; the service's log has the cause"
    return JSONResponse({"error": text.encode(errors="replace").decode()}, status)


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with service.upkeep():
            yield

    # FastAPI's documentation pages are left out because they load scripts from other sites.
    app = FastAPI(title="finreason", version="1", docs_url=None, redoc_url=None, lifespan=lifespan)
    app.state.service = service
    app.include_router(root)
    app.include_router(api)
    app.add_middleware(Guard, settings=service.settings, metrics=service.metrics)
    for kind in (StarletteError, RequestValidationError, FinreasonError, Exception):
        app.add_exception_handler(kind, _explain)
    return app
