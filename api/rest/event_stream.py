"""Server-sent events. An idle stream is a sleeping coroutine: it holds no thread and no connection."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from dataclasses import replace

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from api.rest.access import admit, ledger_of
from api.settings import Settings
from application.ledger.ledger import Ledger
from application.subscriptions.views import Batch, follow_events
from domain.refusals import Refusal

MAX_STREAMS = 1000

_POLL_SECONDS = 0.25


class Streams:
    """What one process's streams share, so that all of them together ask for the head four times a second."""

    def __init__(self, ledger: Ledger) -> None:
        self.open = 0
        self.keep_alive = max(ledger.ports[Settings].stream_keep_alive_seconds, _POLL_SECONDS)
        self._ledger = ledger
        self._head, self._asked_at = 0, 0.0

    def exact_head(self) -> int:
        with self._ledger.store.reading() as session:
            return session.log.head().position

    async def recent_head(self) -> int:
        if time.monotonic() - self._asked_at >= _POLL_SECONDS:
            self._asked_at = time.monotonic()
            self._head = await run_in_threadpool(self.exact_head)
        return self._head


def streams_of(request: Request) -> Streams:
    ledger = ledger_of(request)
    if Streams not in ledger.ports:
        ledger.ports.provide(Streams, lambda: Streams(ledger))
    return ledger.ports[Streams]


async def event_stream(request: Request, position: int, patterns: Collection[str]) -> AsyncIterator[str]:
    """Ends when the token stops working or the database does. A client that reconnects is then told why."""
    streams = streams_of(request)
    is_stopping = getattr(request.app.state, "is_stopping", lambda: False)
    streams.open += 1
    try:
        # With an id from the start, a client that is cut off before its first event misses nothing.
        yield f"retry: 1000\nid: {position}\n\n"
        spoke_at = time.monotonic()
        with suppress(Refusal):
            while not (is_stopping() or await request.is_disconnected()):
                is_quiet = time.monotonic() - spoke_at >= streams.keep_alive
                if not is_quiet and await streams.recent_head() <= position:
                    await asyncio.sleep(_POLL_SECONDS)
                    continue
                batch = await run_in_threadpool(_read, request, position, patterns)
                position = batch.through
                if batch.events or is_quiet:
                    yield _frames(batch)
                    spoke_at = time.monotonic()
    finally:
        streams.open -= 1


def _read(request: Request, position: int, patterns: Collection[str]) -> Batch:
    # A stream outlives the head that its request saw.
    batch = follow_events(replace(request.state.call, known_head=None), position, patterns)
    # After the read, so that nothing recorded after a revocation can slip out.
    admit(request, follow_events)
    return batch


def _frames(batch: Batch) -> str:
    frames = (
        f"id: {event.position}\nevent: {event.type}\ndata: {event.as_json()}\n\n" for event in batch.events
    )
    return "".join(frames) or f": keep-alive\nid: {batch.through}\n\n"
