"""Nobody looks at a closed case. So a customer's message that comes to one reopens it, or waits in the inbox.

Every door ends in one of these events, so none has a rule of its own.
"""

from typing import Any

from application.inbox.routing import surviving_cases
from application.ledger.transaction import Transaction, reacts_to
from domain.actors import Stamp
from domain.cases.case import Case, CaseReopened
from domain.events import Entry
from domain.links import Linking, LinkKind
from domain.messages import (
    Message,
    MessageEdited,
    MessageLinked,
    MessageRead,
    MessageReceived,
    MessageUnlinked,
)
from domain.moments import instant
from domain.routing.passage import Passage, Rule
from projections.indexes.routing import held_on


@reacts_to(MessageReceived, MessageLinked, MessageUnlinked, MessageEdited, MessageRead)
def keep_in_sight(tx: Transaction, entry: Entry[Any]) -> None:
    passage = Passage.of(message := tx.get(Message, entry.originator_id))
    cases = surviving_cases(tx, passage.case_ids)
    if not passage.needs_a_reader or not cases or not all(case.closing for case in cases):
        passage.release(tx.system)
    elif _brings_news(message, entry):
        passage.hold(tx.system)
    if passage.is_held and not passage.dismissed:
        for case in cases:
            if _complains_again(passage, case):
                reopen(tx, case, tx.system)
    tx.save(message)


@reacts_to(CaseReopened)
def release_held(tx: Transaction, entry: Entry[CaseReopened]) -> None:
    for message in tx.get_many(Message, held_on(tx.db, entry.originator_id)):
        if entry.originator_id in message.links:
            Passage.of(message).release(tx.system)
            tx.save(message)


def reopen(tx: Transaction, case: Case, by: Stamp) -> None:
    case.reopen("The customer complained again.", by)
    tx.save(case)


def _brings_news(message: Message, entry: Entry[Any]) -> bool:
    """As opposed to a reading, a correction or a change of account."""
    if isinstance(event := entry.event, Linking):
        return any(link.kind is LinkKind.CASE for link in event.links)
    if isinstance(event, MessageEdited):
        parties = [message.received.event.party, *(one.event.party for one in message.entries(MessageEdited))]
        return event.reason is None or parties[-2] is not event.party
    return False


def _complains_again(passage: Passage, case: Case) -> bool:
    received, arrived, closing = passage.stream.received, passage.arrived, case.closing
    if closing is None or received.position < closing.position or not passage.complains:
        return False
    if arrived:
        # A key is easy to guess, so a stranger who names one reopens nothing.
        return arrived.is_known_customer or arrived.rule is not Rule.KEY
    return instant(received.occurred_at) >= closing.recorded_at
