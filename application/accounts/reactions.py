"""Flags an account that gains a name or an identifier which another has or had, whichever door brought it."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from application.accounts.matching import surviving
from application.ledger.transaction import Transaction
from domain.accounts.account import (
    Account,
    AccountOpened,
    AccountRevised,
    ContactRecorded,
    DuplicateSuspected,
)
from domain.accounts.identifiers import domain_of, is_placeholder
from domain.events import Entry
from domain.model import ERASED
from domain.streams import Stream
from projections.indexes.accounts import Key, holders, keys_sought, lookalikes

_MAX_FLAGS = 10


def flag_duplicates(tx: Transaction, account: Stream) -> None:
    if not isinstance(account, Account) or account.merged_into:
        return
    new = account.history[-len(account.pending_events) :]
    names = [name for entry in new for name in _names_gained(entry) if name != ERASED]
    identifiers = {key for entry in new for key in _identifiers_gained(tx, entry)}
    # A namesake cannot hold up an account in good standing, so only the one that took the name is flagged.
    alike = [
        *_ever_holding(tx, keys_sought("name", *names)),
        *(lookalikes(tx.db, account.name, _MAX_FLAGS) if account.name in names else ()),
    ]
    for other in _others(tx, account, alike):
        account.suspect_duplicate(other.id, tx.by)
    for other in _others(tx, account, _ever_holding(tx, identifiers)):
        # It is the newer of the two whose limits are fresh, whichever gained the identifier.
        if 0 < account.history[0].position < other.history[0].position:
            other.suspect_duplicate(account.id, tx.by)
            tx.save(other)
        else:
            account.suspect_duplicate(other.id, tx.by)


def _names_gained(entry: Entry[Any]) -> Iterator[str]:
    event = entry.event
    if _sets(event, "name"):
        yield event.name
    if _sets(event, "aliases"):
        yield from event.aliases


def _identifiers_gained(tx: Transaction, entry: Entry[Any]) -> Iterator[Key]:
    event = entry.event
    if _sets(event, "external_ids"):
        yield from keys_sought("external_id", *event.external_ids)
    if isinstance(event, ContactRecorded):
        # A CRM may list our own account manager among each customer's contacts.
        is_ours = domain_of(event.email) in map(str.casefold, tx.rules.company_domains)
        if event.email and not is_ours and not is_placeholder(event.email):
            yield from keys_sought("email", event.email)
        yield from keys_sought("phone", event.phone or "")


def _sets(event: object, field: str) -> bool:
    return isinstance(event, AccountOpened) or (isinstance(event, AccountRevised) and field in event.changed)


def _ever_holding(tx: Transaction, keys: set[Key]) -> list[UUID]:
    return [*holders(tx.db, keys), *holders(tx.db, keys, formerly=True)]


def _others(tx: Transaction, account: Account, ids: list[UUID]) -> Iterator[Account]:
    """Those that are not this account, and have no word on it yet."""
    for id in [id for id in dict.fromkeys(ids) if id != account.id][:_MAX_FLAGS]:
        other = surviving(tx, id)
        pairs = ((other, account), (account, other))
        is_known = any(e.event.other_id == b.id for a, b in pairs for e in a.entries(DuplicateSuspected))
        if other.id != account.id and not is_known:
            yield other
