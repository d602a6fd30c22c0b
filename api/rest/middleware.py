"""What happens around every request."""

import re
import time
from uuid import uuid4

import structlog
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.logs import failure
from api.rest.problems import problem
from application.metrics import Metrics
from domain.model import storable

log = structlog.get_logger()

_REQUEST_ID = re.compile(r"[A-Za-z0-9_.:-]{1,100}")


class RequestLog:
    """Gives each request an id and one log line, and keeps a crash's details out of the answer."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        offered = Headers(scope=scope).get("x-request-id", "")
        request_id = offered if _REQUEST_ID.fullmatch(offered) else uuid4().hex
        scope["path"] = storable(scope["path"])
        scope["query_string"] = scope["query_string"].replace(b"%00", b"%EF%BF%BD")
        state, started, status = scope.setdefault("state", {}), time.perf_counter(), 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                added = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        with structlog.contextvars.bound_contextvars(request_id=request_id):
            try:
                await self._app(scope, receive, send_with_id)
            except ClientDisconnect:
                status = 499
            except Exception as error:
                log.error("request_failed", **failure(error))
                if not status:
                    detail = f"Something went wrong on our side. It is in the log under {request_id}."
                    await problem(500, "internal_error", detail)(scope, receive, send_with_id)
            # The route's pattern, because a real path or query may hold a name.
            log.info(
                "request",
                method=scope["method"],
                route=getattr(scope.get("route"), "path", None),
                status=status,
                ms=round((time.perf_counter() - started) * 1000, 1),
                principal=state.get("principal_id") and str(state["principal_id"]),
                refusal=state.get("refusal"),
            )


class RequestTimer:
    """Times each request, up to the start of its answer, so that an event stream does not count as slow."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        metrics: Metrics = scope["app"].state.ledger.ports[Metrics]
        started = time.perf_counter()

        async def timed_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                route, seconds = getattr(scope.get("route"), "path", None), time.perf_counter() - started
                metrics.request_answered(scope["method"], route, message["status"], seconds)
            await send(message)

        await self._app(scope, receive, timed_send)
