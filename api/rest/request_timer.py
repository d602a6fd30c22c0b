"""Times each request, up to the start of its answer, so that an event stream does not count as slow."""

import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from application.monitoring.metrics import Metrics


class RequestTimer:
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
