"""What lies outside the API: the web app's files, health and metrics."""

from importlib import resources
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST

from finreason.serving import schemas
from finreason.serving.guard import WEB_PATH
from finreason.serving.routes import Running

_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".csv": "text/csv"}
_FILES = {
    file.name: file.read_bytes()
    for file in resources.files("finreason.serving").joinpath("web").iterdir()
    if PurePath(file.name).suffix in _MEDIA_TYPES
}

router = APIRouter()


@router.get("/health")
async def health(service: Running) -> schemas.Health:
    """Needs no token."""
    return schemas.Health(status="stale" if service.stale else "ok", version=service.follower.served.version)


@router.get("/metrics", response_class=Response)
async def metrics(service: Running) -> Response:
    """For Prometheus."""
    content = service.metrics.render(service.follower.served.version, service.stale)
    return Response(content, media_type=CONTENT_TYPE_LATEST)


@router.get("/", include_in_schema=False)
async def index() -> Response:
    return await web_file("index.html")


@router.get(WEB_PATH + "{name}", include_in_schema=False)
async def web_file(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return Response(_FILES[name], media_type=_MEDIA_TYPES[PurePath(name).suffix])
