"""Commits a delivery, so that it can be acknowledged. Reading it is left to jobs."""

from dataclasses import replace
from typing import Literal

import structlog
from pydantic import Field

from application.cases.lookup import match_case
from application.inbox.ports import (
    FETCH_FILES,
    READ_MESSAGE,
    Arrival,
    ChatMoved,
    Deletion,
    Delivery,
    Unusable,
)
from application.inbox.routing import named_in, route_of, within_reach
from application.inbox.senders import identify, settled
from application.ledger.callers import FEEDERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Upserted, command
from application.messages.intake import message_at, source_fingerprint, take_message
from domain.events import Source
from domain.links import Link, LinkKind
from domain.messages import Message
from domain.model import MAX_TEXT
from domain.moments import instant
from domain.refusals import Refusal, Unavailable
from domain.routing.binding import Binding
from domain.routing.passage import FilesAnnounced, MessageArrived, Passage, Rule
from domain.routing.update import Update, UpdateKept
from domain.signals import Party
from projections.indexes.routing import binding_at, update_with

log = structlog.get_logger()

_DELETED = "Deleted where it was written."


class Received(Upserted):
    place: Literal["case", "inbox", "kept"] = Field(
        description="`inbox` may change once the text is read. `kept` is an update that holds no message."
    )


def receive_or_keep(call: Call, delivery: Delivery, whole: Unusable) -> Received:
    """A service retries what we refuse, and holds back the rest of the chat meanwhile."""
    try:
        return receive(call, delivery)
    except Exception as error:
        if not is_fault_of_delivery(error):
            raise
        log.error("update_not_taken", channel=whole.channel, error=type(error).__name__)
        return receive(call, replace(whole, cause="not_taken"))


def is_fault_of_delivery(error: Exception) -> bool:
    """As opposed to a busy or broken database, where another try may work."""
    if isinstance(error, Refusal):
        return not isinstance(error, Unavailable)
    return isinstance(error, ValueError | TypeError | LookupError | ArithmeticError | AttributeError)


@command(*FEEDERS)
def receive(tx: Transaction, delivery: Delivery) -> Received:
    if isinstance(delivery, Unusable):
        return keep(tx, delivery)
    if isinstance(delivery, ChatMoved):
        return _follow(tx, delivery)
    if isinstance(delivery, Deletion):
        message, is_new = message_at(tx, delivery.channel, delivery.source_id, delivery.sender), False
        if message is None:
            return keep(tx, _early(delivery))
        message.retract(_DELETED, tx.by)
        tx.save(message)
    else:
        message, is_new = take_arrival(tx, delivery)
    return Received(
        id=message.id,
        outcome="created" if is_new else "updated" if tx.saved else "unchanged",
        place="case" if Passage.of(message).case_ids else "inbox",
    )


def take_arrival(tx: Transaction, arrival: Arrival, source: Source | None = None) -> tuple[Message, bool]:
    """Gives the message, and whether it is new."""
    row, stated = arrival.row, match_case(tx, arrival.case) if arrival.case else None
    known = message_at(tx, row.channel, row.source_id, row.sender, stated.account_id if stated else None)
    if known and known.is_erased:
        return known, False
    message = known or _store(tx, arrival, source)
    passage = Passage.of(message)
    if known and arrival.is_revision:
        _revise(tx, passage, arrival)
    if arrival.files and not passage.has_announced and not message.retracted:
        message.record(FilesAnnounced(files=arrival.files), tx.by)
        tx.enqueue(FETCH_FILES, message.id)
    if message.pending_events and message.marks is None:
        tx.enqueue(READ_MESSAGE, message.id)
    tx.save(message)
    return message, known is None


def keep(tx: Transaction, update: Unusable, source: Source | None = None) -> Received:
    fingerprint = _fingerprint(update)
    if known_id := update_with(tx.db, fingerprint):
        return Received(id=known_id, outcome="unchanged", place="kept")
    kept = UpdateKept(
        channel=update.channel,
        cause=update.cause,
        body=update.body[:MAX_TEXT],
        fingerprint=fingerprint,
        evidence_id=source.evidence_id if source else None,
    )
    tx.save(stream := Update.start(kept, tx.by))
    return Received(id=stream.id, outcome="created", place="kept")


def _store(tx: Transaction, arrival: Arrival, source: Source | None) -> Message:
    arrival = settled(tx, arrival)
    sender = identify(tx, arrival)
    route, party = route_of(tx, arrival, sender), sender.speaker.party
    links = [link for case in route.cases for link in case.filing]
    if sender.account_id and not links:
        links = [Link(kind=LinkKind.ACCOUNT, id=sender.account_id)]
    row = arrival.row.model_copy(update={"author": sender.name})
    if row.occurred_at and instant(row.occurred_at) > tx.now and source:
        # A mail's date is its writer's, and one in the future would stay the latest word for ever.
        row = row.model_copy(update={"occurred_at": tx.now})
    message, _ = take_message(tx, row, party, None, list(dict.fromkeys(links)), source, is_typed=True)
    arrived = MessageArrived(
        proof=arrival.proof,
        vouched=sender.speaker.vouched and not arrival.passes_on,
        rule=route.rule,
        is_known_customer=party is Party.CUSTOMER and sender.account_id is not None and not route.in_doubt,
        in_doubt=route.in_doubt,
        revised_at=arrival.revised_at,
        topic=arrival.topic,
    )
    message.record(arrived, tx.by)
    if update_with(tx.db, _fingerprint(_early(Deletion(row.channel or "", row.source_id or "")))):
        message.retract(_DELETED, tx.by)
    return message


def _revise(tx: Transaction, passage: Passage, arrival: Arrival) -> None:
    message = passage.stream
    passage.revise(arrival.row.text, arrival.revised_at, tx.by)
    if message.pending_events and passage.is_waiting:
        account_id = next(iter(message.links.to(LinkKind.ACCOUNT)), None)
        named = within_reach(named_in(tx, message.text), message.party, account_id)
        passage.route(Rule.KEY, *(case.filing for case in named), by=tx.by)


def _follow(tx: Transaction, move: ChatMoved) -> Received:
    old_id, new_id = (binding_at(tx.db, move.channel, "conversation", id) for id in (move.old, move.new))
    if old_id and not new_id:
        binding = tx.get(Binding, old_id)
        binding.record(binding.terms.model_copy(update={"address": move.new}), tx.by)
        tx.save(binding)
    return keep(tx, Unusable(move.channel, "chat_moved", f"{move.old} is now {move.new}"))


def _early(deletion: Deletion) -> Unusable:
    """A deletion can overtake its message, which is then retracted as it arrives."""
    identity = f"deleted {deletion.source_id}"
    return Unusable(deletion.channel, "deletion_of_unknown_message", deletion.source_id, identity)


def _fingerprint(update: Unusable) -> str:
    return source_fingerprint(update.channel, update.identity or update.body)
