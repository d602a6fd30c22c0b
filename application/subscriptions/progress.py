"""How far a subscription's feed has got. Only the subscription's job writes it."""

from datetime import datetime
from uuid import UUID

from application.ledger.ports import Session
from application.ledger.reading import Reading
from domain.events import Entry, Event
from domain.model import Model
from domain.subscriptions import Subscription

DELIVER = "deliver_feed"


class Trouble(Model):
    """The failed attempts at the event whose turn it is."""

    version: int
    """The subscription's. Whatever an admin changes earns a fresh start."""
    error: str
    attempts: int
    since: datetime
    retry_at: datetime


class Progress(Model):
    cursor: int = 0
    last_delivered_at: datetime | None = None
    trouble: Trouble | None = None
    abandoned_in_a_row: int = 0

    def save(self, session: Session, subscription_id: UUID) -> None:
        session.bookmarks.put(bookmark_of(subscription_id), self.model_dump_json())


def bookmark_of(subscription_id: UUID) -> str:
    return f"feed:{subscription_id}"


def progress_of(ledger: Reading, subscription: Subscription) -> Progress:
    stored = ledger.session.bookmarks.get(bookmark_of(subscription.id))
    progress = Progress.model_validate_json(stored) if stored else Progress()
    trouble = progress.trouble
    current = {
        "cursor": max(progress.cursor, subscription.settled_through),
        "trouble": trouble if trouble and trouble.version == subscription.version else None,
    }
    return progress.model_copy(update=current)


def next_in_line(
    ledger: Reading, subscription: Subscription, cursor: int
) -> tuple[Entry[Event], bytes] | None:
    """The entry and its hash. Redeliveries are older than the rest, so they go first."""
    log = ledger.session.log
    if subscription.redeliveries:
        position = min(subscription.redeliveries)
        return log.entries_after(position - 1, 1, position)[0]
    while cursor < ledger.position:
        types, until = subscription.wanted_after(cursor)
        end = until or ledger.position
        if types and (found := log.entries_after(cursor, 1, end, types)):
            return found[0]
        cursor = end
    return None
