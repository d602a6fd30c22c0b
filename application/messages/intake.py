"""A message is stored once. Its id tells a repeat only within its account and conversation."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from uuid import UUID

from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Outcome
from application.readers.rows import MessageRow
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.events import Source
from domain.links import Link, LinkKind
from domain.messages import Message, MessageReceived
from domain.model import ERASED
from domain.moments import instant, placed
from domain.routing.passage import Passage
from domain.signals import Marks, Party
from projections.holds import Holds
from projections.indexes.fingerprints import UNFILED, messages_like, with_fingerprint
from projections.owners import ever_owners_of, family_of, is_anothers


def source_fingerprint(channel: str | None, source_id: str) -> str:
    return _digest("id", (channel or "").casefold(), source_id)


def fingerprint_of(row: MessageRow, party: Party, account_ids: Iterable[UUID]) -> str:
    if row.source_id:
        return source_fingerprint(row.channel, row.source_id)
    # Two customers may both write "Any news?", so content is compared within an account.
    accounts = sorted(map(str, account_ids))
    when = row.occurred_at and instant(row.occurred_at).isoformat()
    who = (row.sender or row.author or "").casefold()
    return _digest("content", accounts, party, who, when, (row.subject or "").split(), row.text.split())


def copies_of(ledger: Reading, row: MessageRow, party: Party, links: Sequence[Link]) -> Iterator[Message]:
    """What the ledger has of this message under its account, or had there, or under no account yet."""
    accounts = [link.id for link in links if link.kind is LinkKind.ACCOUNT]
    family = family_of(ledger, accounts)
    filings = [accounts, *([id] for id in sorted(family)), []]
    for fingerprint in dict.fromkeys(fingerprint_of(row, party, filing) for filing in filings):
        scopes = [*family, UNFILED] if family else None
        ids = messages_like(ledger.db, fingerprint, scopes, row.text, row.occurred_at)
        for known in ledger.get_many(Message, ids):
            owners = ever_owners_of(ledger, known)
            if family and owners and family.isdisjoint(owners):
                continue
            # What was erased is stored afresh where a hold asks for it.
            if known.is_erased and Holds(ledger).cover(link.id for link in links):
                continue
            if not row.source_id or _is_same(known, row, links, shares_account=bool(family and owners)):
                yield known


def message_at(
    ledger: Reading,
    channel: str | None,
    source_id: str | None,
    sender: str | None = None,
    account_id: UUID | None = None,
) -> Message | None:
    """For a live channel, whose ids name their conversation. Another writer's or account's is not it."""
    fingerprint = source_fingerprint(channel, source_id or "")
    for known in ledger.get_many(
        Message, with_fingerprint(ledger.db, Message, fingerprint) if source_id else ()
    ):
        owners = ever_owners_of(ledger, known) if account_id else set()
        by_another = Passage.of(known).arrived and _differ(known.received.event.sender, sender)
        if not by_another and (not owners or account_id in owners):
            return known
    return None


def _is_same(known: Message, row: MessageRow, links: Sequence[Link], shares_account: bool) -> bool:
    """Tables number their rows from 1, so an equal id needs the words or the moment to agree too."""
    first, at = known.received.event, row.occurred_at
    same_time = at is not None and instant(at) == instant(known.occurred_at)
    if first.text == ERASED:
        cases = (link.id for link in links if link.kind is LinkKind.CASE)
        return same_time or (at is None and all(id in known.links for id in cases))
    same_words = first.text.split() == row.text.split()
    writers = first.sender or first.author, row.sender or row.author
    if not shares_account:
        return same_words and not _differ(*writers) and (same_time or at is None or all(writers))
    same_moment = same_time and isinstance(at, datetime)
    # A service's export and its live feed spell one conversation, and one writer, differently.
    is_apart = not Passage.of(known).arrived and (
        _differ(first.conversation, row.conversation) or _differ(first.sender, row.sender)
    )
    if same_words:
        return same_moment or not is_apart
    # Other words are an edit only where the message is filed. Anywhere else they would be lost.
    is_here = all(link.id in known.links for link in links if link.kind is LinkKind.CASE)
    is_edit = Passage.of(known).arrived or not known.links.to(LinkKind.CASE) or is_here
    return same_moment and not is_apart and bool(is_edit)


def _differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and ERASED not in (one, other) and one.casefold() != other.casefold())


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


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
