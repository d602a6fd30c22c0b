"""A message is stored once, however often and by whichever way it arrives."""

import hashlib
import json
from collections.abc import Sequence
from datetime import UTC, tzinfo

from application.intake.rows import MessageRow
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Outcome
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.events import Source
from domain.links import Link, LinkKind
from domain.messages.events import MessageReceived
from domain.messages.message import Message
from domain.moments import instant, placed
from domain.signals import Marks, Party
from projections.indexes.fingerprints import with_fingerprint


def source_fingerprint(channel: str | None, source_id: str) -> str:
    """`source_id` is unique in its channel, so for chat it includes the conversation."""
    return _digest("id", (channel or "").casefold(), source_id)


def fingerprint_of(row: MessageRow, party: Party, links: Sequence[Link]) -> str:
    if row.source_id:
        return source_fingerprint(row.channel, row.source_id)
    # Two customers may both write "Any news?", so content is compared within an account.
    accounts = sorted(str(link.id) for link in links if link.kind is LinkKind.ACCOUNT)
    when = row.occurred_at and instant(row.occurred_at).isoformat()
    who = (row.sender or row.author or "").casefold()
    return _digest("content", accounts, party, who, when, (row.subject or "").split(), row.text.split())


def take_message(
    tx: Transaction,
    row: MessageRow,
    party: Party,
    marks: Marks | None,
    links: Sequence[Link],
    source: Source | None = None,
) -> tuple[Message, Outcome]:
    """Stores the message, or adds these links to the copy that the ledger has."""
    accounts = tx.get_many(Account, (link.id for link in links if link.kind is LinkKind.ACCOUNT))
    if row.occurred_at:
        zone: tzinfo = Contracts.of(accounts[0]).zone_or_utc(row.occurred_at) if accounts else UTC
        row = row.model_copy(update={"occurred_at": placed(row.occurred_at, zone)})
    contacts = [
        account.contact_for(row.author, row.sender) for account in accounts if party is Party.CUSTOMER
    ]
    links = [*links, *(Link(kind=LinkKind.CONTACT, id=contact.contact_id) for contact in contacts if contact)]
    fingerprint = fingerprint_of(row, party, links)

    if known_id := with_fingerprint(tx.db, Message, fingerprint):
        message = tx.get(Message, known_id)
        message.link(*links, by=tx.by)
        outcome: Outcome = "updated" if message.pending_events else "unchanged"
    else:
        facts = row.model_dump(include=set(MessageReceived.model_fields) - {"party"})
        received = MessageReceived(
            **facts, party=party, fingerprint=fingerprint, marks=marks, links=tuple(links), source=source
        )
        message, outcome = Message.start(received, tx.by, row.occurred_at), "created"
    tx.save(message)
    return message, outcome


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
