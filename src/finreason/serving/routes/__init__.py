"""The routes, by what they are about, and what they share."""

from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Request, Response
from fastapi.security import HTTPBearer

from finreason.grid.table import Grid
from finreason.serving import schemas
from finreason.serving.service import Service

_REFUSALS = {
    401: "The token is missing or wrong",
    404: "No such report, answer or grid",
    413: "The request is too large",
    422: "The request or the file cannot be used",
    429: "Too many requests at once",
    503: "The prediction log is down, so no answer is given; or there is no ArthModel to ask",
}
_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

Format = Literal["csv", "xlsx"]


def api_router() -> APIRouter:
    return APIRouter(
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the OpenAPI document; `Guard` checks it
        responses={
            status: {"model": schemas.Problem, "description": text} for status, text in _REFUSALS.items()
        },
    )


async def _service(request: Request) -> Service:
    return request.app.state.service


Running = Annotated[Service, Depends(_service)]


def download(grid: Grid, name: str, kind: Format) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}.{kind}"
    return Response(
        grid.export(kind), media_type=_MEDIA_TYPES[kind], headers={"Content-Disposition": disposition}
    )
