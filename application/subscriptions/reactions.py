"""Wakes the feeds that a command has something for."""

from application.ledger.transaction import Transaction, reacts_to
from application.subscriptions.progress import DELIVER
from domain.events import Entry, Event
from domain.subscriptions import Subscription, is_deliverable, selects
from projections.indexes.subscriptions import active_subscriptions


@reacts_to(Event)
def wake_feeds(tx: Transaction, entry: Entry[Event]) -> None:
    if entry is not tx.saved[-1]:
        return
    if not (active := tx.session.log.remembered(Subscription.kind, active_subscriptions)):
        return
    types = set(filter(is_deliverable, {saved.event.event_type for saved in tx.saved}))
    for id, patterns in active.items():
        if any(selects(patterns, name) for name in types):
            tx.enqueue(DELIVER, id)
