from typing import Annotated

from fastapi import Header, Query, Request
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from api.rest.event_stream import MAX_STREAMS, event_stream, streams_of
from api.rest.routing import Routes
from application.feeds import views
from domain.refusals import InvalidInput, Unavailable
from domain.subscriptions.types import require_known

routes = Routes("Subscriptions")

_MEDIA_TYPE = "text/event-stream"


@routes.read("/events/stream", views.follow_events, also=(_MEDIA_TYPE,), response_class=StreamingResponse)
async def stream_events(
    request: Request,
    after: Annotated[
        int | None, Query(ge=0, description="Start after this position. By default, now.")
    ] = None,
    types: Annotated[list[str] | None, Query(alias="type", max_length=200)] = None,
    last_event_id: Annotated[str, Header(pattern=r"^[0-9]{0,18}$", description="Overrides `after`.")] = "",
) -> StreamingResponse:
    """Server-sent events. Each `id` is a ledger position, and each `data` a CloudEvent."""
    require_known([pattern[:200] for pattern in types or ()], "type")
    streams = streams_of(request)
    if streams.open >= MAX_STREAMS:
        raise Unavailable(f"This server has its limit of {MAX_STREAMS:,} streams open.")
    head = await run_in_threadpool(streams.exact_head)
    start = int(last_event_id) if last_event_id else head if after is None else after
    if start > head:
        raise InvalidInput(
            f"the ledger ends at position {head}", "Last-Event-ID" if last_event_id else "after"
        )
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(event_stream(request, start, types or ()), 200, headers, _MEDIA_TYPE)
