"""A message takes its attachments along, and the answers to it that wait in the inbox."""

from typing import Any

from application.inbox.routing import surviving_cases, within_reach
from application.ledger.transaction import Transaction, reacts_to
from domain.events import Entry
from domain.evidence import Evidence
from domain.links import LinkKind
from domain.messages import Message, MessageLinked, MessageUnlinked
from domain.model import ERASED
from domain.routing.passage import FileAttached, MessageArrived, Passage, Rule
from projections.indexes.routing import waiting_answers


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
        account_id = next(iter(answer.links.to(LinkKind.ACCOUNT)), None)
        reached = within_reach(surviving_cases(tx, case_ids), answer.party, account_id)
        Passage.of(answer).route(Rule.THREAD, *(case.filing for case in reached), by=tx.system)
        tx.save(answer)
