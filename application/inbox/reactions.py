"""A message takes its attachments along, and the answers to it that wait in the inbox."""

from typing import Any

from application.inbox.ports import READ_MESSAGE
from application.inbox.routing import surviving_cases, within_reach
from application.inbox.strangers import is_stranger
from application.inbox.threads import is_comparable
from application.inbox.writers import customer_behind
from application.ledger.transaction import Transaction, reacts_to
from domain.delivery.channels import Channel
from domain.events import Entry
from domain.evidence import Evidence
from domain.links import LinkKind
from domain.messages import Message, MessageLinked, MessageReceived, MessageUnlinked
from domain.model import ERASED
from domain.routing.passage import FileAttached, MessageArrived, MessageRouted, Passage, Rule
from domain.routing.speakers import Proof
from domain.signals import Party
from projections.indexes.routing import waiting_answers, waiting_in_mail


@reacts_to(MessageLinked, FileAttached)
def file_attachments(tx: Transaction, entry: Entry[Any]) -> None:
    message = tx.get(Message, entry.originator_id)
    if isinstance(event := entry.event, FileAttached):
        ids, links = [event.evidence_id], list(message.links.current.values())
    else:
        ids, links = (
            Passage.of(message).evidence_ids,
            [link for link in event.links if link.id in message.links],
        )
    for evidence in tx.get_many(Evidence, ids):
        evidence.link(*links, by=tx.system)
        tx.save(evidence)


@reacts_to(MessageUnlinked)
def unfile_attachments(tx: Transaction, entry: Entry[MessageUnlinked]) -> None:
    message = tx.get(Message, entry.originator_id)
    carriers = {message.id, *([source.evidence_id] if (source := message.received.event.source) else [])}
    for evidence in tx.get_many(Evidence, Passage.of(message).evidence_ids):
        # The same file may have come to the case by another way too.
        if evidence.id in carriers or evidence.stored.event.attached_to in carriers:
            gone = (link for link in entry.event.links if link.id not in message.links)
            evidence.unlink(*gone, reason=entry.event.reason, by=tx.system)
            tx.save(evidence)


@reacts_to(MessageLinked, MessageArrived)
def bring_answers(tx: Transaction, entry: Entry[Any]) -> None:
    message = tx.get(Message, entry.originator_id)
    received, case_ids = message.received.event, Passage.of(message).case_ids
    if not case_ids or not received.source_id or received.source_id == ERASED:
        return
    for answer in tx.get_many(Message, waiting_answers(tx.db, received.channel, received.source_id)):
        if not Passage.of(answer).is_waiting:
            continue
        account_id = next(iter(answer.links.to(LinkKind.ACCOUNT)), None)
        reached = within_reach(surviving_cases(tx, case_ids), answer.party, account_id)
        is_unknown = (
            received.channel == Channel.EMAIL and Passage.of(answer).needs_a_reader and not account_id
        )
        if is_unknown and is_stranger(tx, answer.received.event.sender, reached, message):
            continue
        Passage.of(answer).route(Rule.THREAD, *(case.filing for case in reached), by=tx.system)
        tx.save(answer)


@reacts_to(MessageLinked, MessageArrived)
def keep_forward_with_note(tx: Transaction, entry: Entry[Any]) -> None:
    """A forward and the note above it are about the same case, whichever of them finds it."""
    passage = Passage.of(message := tx.get(Message, entry.originator_id))
    source = message.received.event.source
    if not (source and passage.arrived and passage.case_ids):
        return
    if any(one.event.rule is Rule.FORWARD for one in message.entries(MessageRouted)):
        return
    waiting = [
        one for one in tx.get_many(Message, waiting_in_mail(tx.db, source.evidence_id)) if one is not message
    ]
    if passage.arrived.proof is Proof.RELAYED:
        # Only a note above several customers' mail keeps the whole mail to itself, and it belongs to none.
        is_mixed = source.evidence_id not in passage.evidence_ids
        waiting = (
            []
            if is_mixed
            else [one for one in waiting if not _is_forward(one) or one.party is not Party.CUSTOMER]
        )
    for other in waiting:
        if Passage.of(other).is_waiting:
            reached = within_reach(
                surviving_cases(tx, passage.case_ids), other.party, customer_behind(tx, other)
            )
            Passage.of(other).route(Rule.FORWARD, *(case.filing for case in reached), by=tx.system)
            tx.save(other)


def _is_forward(message: Message) -> bool:
    arrived = Passage.of(message).arrived
    return arrived is not None and arrived.proof is Proof.RELAYED


@reacts_to(MessageReceived, MessageLinked)
def compare_with_thread(tx: Transaction, entry: Entry[Any]) -> None:
    """For a mail that was read before it had a case, as an uploaded one is."""
    if any(link.kind is LinkKind.CASE for link in entry.event.links):
        message = tx.get(Message, entry.originator_id)
        if message.marks and is_comparable(message):
            tx.enqueue(READ_MESSAGE, message.id)
