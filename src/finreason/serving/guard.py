"""What a request must pass before any route sees it: the token, its origin, its size, and room to run."""

import asyncio
import hmac
import re
import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from finreason.serving.metrics import Metrics
from finreason.serving.settings import Settings, is_loopback

UPLOAD_PATH = "/v1/reports"
WEB_PATH = "/web/"
_OPEN_PATH = re.compile(rf"/|/health|{WEB_PATH}[\w.-]+")  # they hold nothing of any user's
_JSON_BYTES = 1_000_000
_FORM_BYTES = 10_000  # what a multipart form adds to its file
_UPLOADS = 4  # at once: each is held in memory
_BODY_SECONDS = 120
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Refusal(Exception):
    def __init__(self, status: int, reason: str, headers: dict[str, str] | None = None) -> None:
        self.response = JSONResponse({"error": reason}, status, headers)


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self.app, self.settings, self.metrics = app, settings, metrics
        self.requests = self.uploads = 0  # only the event loop touches them

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started, status = time.perf_counter(), 500

        async def respond(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self.admit(scope)
            if scope["path"].startswith("/v1/"):
                await self.serve(scope, receive, respond)
            else:  # health and metrics answer however busy the service is
                await self.app(scope, receive, respond)
        except _Refusal as refusal:
            await refusal.response(scope, receive, respond)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            self.metrics.requests.labels(route, status).inc()
            self.metrics.seconds.labels(route).observe(time.perf_counter() - started)

    def admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        if self.settings.token:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            known = hmac.compare_digest(token.strip().encode(), self.settings.token.encode())
            if not (known and scheme.lower() == "bearer") and not _OPEN_PATH.fullmatch(scope["path"]):
                raise _Refusal(
                    401, "send the token as `Authorization: Bearer`", {"WWW-Authenticate": "Bearer"}
                )
            return
        # With no token, a web page from elsewhere must not reach the service through the user's browser.
        host = headers.get("host", "")
        if not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
            raise _Refusal(403, "with no token set, the service answers only at a loopback address")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            raise _Refusal(403, "requests from other sites' pages are refused")

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload = (scope["method"], scope["path"]) == ("POST", UPLOAD_PATH)
        if self.requests >= self.settings.max_requests or (upload and self.uploads >= _UPLOADS):
            raise _Refusal(429, "the service is busy; try again in a moment", {"Retry-After": "1"})
        self.requests += 1
        self.uploads += upload
        try:
            with self.metrics.in_flight.track_inprogress():
                limit = self.settings.max_upload_bytes if upload else _JSON_BYTES
                pending = [await _body(scope, receive, limit, _FORM_BYTES * upload)]

                async def replay() -> Message:
                    return {"type": "http.request", "body": pending.pop()} if pending else await receive()

                await self.app(scope, replay, send)
        finally:
            self.requests -= 1
            self.uploads -= upload


async def _body(scope: Scope, receive: Receive, limit: int, allowance: int) -> bytes:
    too_large = _Refusal(413, f"the request is larger than {limit:,} bytes")
    if int(Headers(scope=scope).get("content-length", 0)) > limit + allowance:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            while True:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise _Refusal(400, "the request was cut short")
                body += message.get("body", b"")
                if len(body) > limit + allowance:
                    raise too_large
                if not message.get("more_body"):
                    return bytes(body)
    except TimeoutError:
        raise _Refusal(408, f"the request took more than {_BODY_SECONDS} seconds to arrive") from None
