"""A message is stored once, however often and by whichever way it arrives."""

from collections.abc import Sequence
from datetime import UTC, tzinfo

from application.intake.rows import MessageRow
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Outcome
from application.messages.sameness import copies_of, fingerprint_of
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.events import Source
from domain.links import Link, LinkKind
from domain.messages import Message, MessageReceived
from domain.moments import placed
from domain.signals import Marks, Party
from projections.owners import is_anothers


def take_message(
    tx: Transaction,
    row: MessageRow,
    party: Party,
    marks: Marks | None,
    links: Sequence[Link],
    source: Source | None = None,
    *,
    is_typed: bool = False,
) -> tuple[Message, Outcome]:
    """Stores the message, or adds these links to the account's copy.

    A copy that a person moved to another account stays there: a file that repeats it adds nothing, and
    what `is_typed` again is a new message.
    """
    accounts = tx.get_many(Account, (link.id for link in links if link.kind is LinkKind.ACCOUNT))
    if row.occurred_at:
        zone: tzinfo = Contracts.of(accounts[0]).zone_or_utc(row.occurred_at) if accounts else UTC
        row = row.model_copy(update={"occurred_at": placed(row.occurred_at, zone)})
    contacts = [
        account.contact_for(row.author, row.sender) for account in accounts if party is Party.CUSTOMER
    ]
    links = [*links, *(Link(kind=LinkKind.CONTACT, id=contact.contact_id) for contact in contacts if contact)]

    moved_away = None
    for known in copies_of(tx, row, party, links):
        if any(is_anothers(tx, known, account.id) for account in accounts):
            moved_away = known
            continue
        known.link(*links, by=tx.by)
        outcome: Outcome = "updated" if known.pending_events else "unchanged"
        tx.save(known)
        return known, outcome
    if moved_away and not is_typed:
        return moved_away, "unchanged"
    received = MessageReceived(
        **row.model_dump(include=set(MessageReceived.model_fields) - {"party"}),
        party=party,
        fingerprint=fingerprint_of(row, party, (account.id for account in accounts)),
        marks=marks,
        links=tuple(links),
        source=source,
    )
    tx.save(message := Message.start(received, tx.by, row.occurred_at))
    return message, "created"
