"""`/mcp`. It keeps no session, so any node answers any request."""

from functools import cache
from typing import Any

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from api.rest.access import admit
from api.rest.bodies import MAX_JSON_BYTES
from application.principals.principals import whoami

CHANNEL = "mcp"


class _Endpoint:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Only FastAPI's own routes name themselves, and the log and the metrics ask.
        scope["route"] = routes[0]
        request = Request(scope)
        request.state.call = await run_in_threadpool(admit, request, whoami, CHANNEL)
        manager = await run_in_threadpool(_manager)
        async with manager.run():
            await manager.handle_request(scope, receive, send)


def _manager() -> Any:
    # The SDK is slow to import, and most servers never meet an assistant.
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    return StreamableHTTPSessionManager(
        _server(), json_response=True, stateless=True, max_request_body_size=MAX_JSON_BYTES
    )


@cache
def _server() -> Any:
    from api.mcp.server import server_with

    return server_with()


routes = [
    Route(path, _Endpoint(), methods=["GET", "POST", "DELETE"], include_in_schema=False)
    for path in ("/mcp", "/mcp/")
]
