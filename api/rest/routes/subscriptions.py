"""Events for other systems, by webhook or as a stream."""

from typing import Annotated
from uuid import UUID

from fastapi import Header, Query, Request
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from api.rest.event_stream import MAX_STREAMS, event_stream, streams_of
from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application.ledger.use_cases import Receipt
from application.subscriptions import subscriptions, views
from application.subscriptions.subscriptions import (
    CheckedReceipt,
    FeedsRotation,
    IssuedSecret,
    NewSubscription,
    Redelivery,
    Skip,
    SubscriptionChange,
)
from application.subscriptions.views import DeadLetter, EventType, SubscriptionView
from domain.refusals import InvalidInput, Unavailable
from domain.subscriptions import require_known
from projections.paging import Page

routes = Routes("Subscriptions")

_ONE = "/subscriptions/{subscription_id}"


@routes.write("/subscriptions", subscriptions.subscribe, creates=True)
def create_subscription(call: Calling, body: NewSubscription) -> IssuedSecret:
    """Posts events to the URL, in order, as CloudEvents signed to Standard Webhooks."""
    return subscriptions.subscribe(call, body)


@routes.read("/subscriptions", views.list_subscriptions)
def list_subscriptions(call: Calling, window: Paging) -> Page[SubscriptionView]:
    """Each subscription, with how its deliveries are going."""
    return views.list_subscriptions(call, window)


@routes.read(_ONE, views.get_subscription)
def read_subscription(call: Calling, subscription_id: UUID) -> SubscriptionView:
    """Never shows the secret."""
    return views.get_subscription(call, subscription_id)


@routes.write(_ONE, subscriptions.change_subscription, method="PATCH")
def change_subscription(call: Calling, subscription_id: UUID, body: SubscriptionChange) -> CheckedReceipt:
    """Events that are waiting go to the new URL. An added type counts from now on."""
    return subscriptions.change_subscription(call, subscription_id, body)


@routes.write(_ONE, subscriptions.delete_subscription, method="DELETE")
def delete_subscription(call: Calling, subscription_id: UUID) -> Receipt:
    """Ends it for good. Events that are waiting are not sent."""
    return subscriptions.delete_subscription(call, subscription_id)


@routes.write(f"{_ONE}/disable", subscriptions.disable_subscription)
def disable_subscription(call: Calling, subscription_id: UUID) -> Receipt:
    """Events wait until it is enabled again."""
    return subscriptions.disable_subscription(call, subscription_id)


@routes.write(f"{_ONE}/enable", subscriptions.enable_subscription)
def enable_subscription(call: Calling, subscription_id: UUID) -> Receipt:
    """Goes on from the first event that was not delivered."""
    return subscriptions.enable_subscription(call, subscription_id)


@routes.write(f"{_ONE}/rotate-secret", subscriptions.rotate_secret)
def rotate_secret(call: Calling, subscription_id: UUID, body: FeedsRotation | None = None) -> IssuedSecret:
    """During the overlap, each delivery carries a signature by the old secret and one by the new."""
    return subscriptions.rotate_secret(call, subscription_id, body or FeedsRotation())


@routes.read(f"{_ONE}/dead-letters", views.list_dead_letters)
def list_dead_letters(call: Calling, subscription_id: UUID, window: Paging) -> Page[DeadLetter]:
    """The events that were given up on or skipped, and have not been delivered since."""
    return views.list_dead_letters(call, subscription_id, window)


@routes.write(f"{_ONE}/redeliver", subscriptions.redeliver)
def redeliver_events(call: Calling, subscription_id: UUID, body: Redelivery | None = None) -> Receipt:
    """Sends dead letters, or other past events, again under their first ids."""
    return subscriptions.redeliver(call, subscription_id, body or Redelivery())


@routes.write(f"{_ONE}/skip", subscriptions.skip_event)
def skip_event(call: Calling, subscription_id: UUID, body: Skip) -> Receipt:
    """Makes the event that holds up the feed a dead letter now."""
    return subscriptions.skip_event(call, subscription_id, body)


@routes.read("/event-types", views.list_event_types)
def list_event_types(call: Calling) -> Page[EventType]:
    """Every type of event that this release records."""
    return views.list_event_types(call)


stream_routes = Routes("Subscriptions")

_MEDIA_TYPE = "text/event-stream"


@stream_routes.read(
    "/events/stream", views.follow_events, also=(_MEDIA_TYPE,), response_class=StreamingResponse
)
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
