"""The application: its routes, its guard, and how it words a failure."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException as StarletteError

from finreason.errors import FinreasonError, InputError
from finreason.ops.log.prediction_log import NotLogged
from finreason.serving.guard import Guard
from finreason.serving.routes import answers, grids, reports, site
from finreason.serving.service import Service

_WORDING = {  # by pydantic's type of error
    "missing": "{name} is missing",
    "extra_forbidden": "{name} is not a field of this request",
    "string_too_short": "{name} is empty",
    "string_too_long": "{name} is longer than {max_length:,} characters",
    "too_short": "{name} is empty",
    "too_long": "{name} has more than {max_length:,} items",
    "json_invalid": "the request is not valid JSON",
}

logger = logging.getLogger(__name__)


def _plainly(problem: dict[str, Any]) -> str:
    name = ".".join(map(str, problem["loc"][1:])) or "the request"
    wording = _WORDING.get(problem["type"], "{name}: {message}")
    return wording.format_map({**problem.get("ctx", {}), "name": name, "message": problem["msg"]})


async def _explain(request: Request, error: Any) -> JSONResponse:
    """Every failure is `{"error": "..."}`."""
    if isinstance(error, StarletteError):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        status, text = 422, "; ".join(map(_plainly, error.errors()[:5]))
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
    for routes in (site, reports, answers, grids):
        app.include_router(routes.router)
    app.add_middleware(Guard, settings=service.settings, metrics=service.metrics)
    for kind in (StarletteError, RequestValidationError, FinreasonError, Exception):
        app.add_exception_handler(kind, _explain)
    return app
