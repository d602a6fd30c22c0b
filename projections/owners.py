"""Whose data is whose. Only links and ids answer that, never a name or a word."""

from collections.abc import Container, Iterable
from dataclasses import replace
from typing import Any, TypeVar, cast
from uuid import UUID

from domain.accounts.account import Account
from domain.accounts.merging import absorbed_by
from domain.cases.case import Case
from domain.cases.tickets import TicketRemoved
from domain.erasure.erasure import Hold
from domain.erasure.texts import Texts
from domain.events import Entry
from domain.evidence import Evidence
from domain.links import Linking, LinkKind, Links
from domain.messages import Message
from domain.names import ticket_key
from domain.streams import Stream
from projections.view import LedgerView

S = TypeVar("S", bound=Stream)


def owners_of(ledger: LedgerView, stream: Stream) -> set[UUID]:
    """The accounts whose record this is now. Empty for what is no customer's, or not filed yet."""
    if isinstance(stream, Account):
        return _survivors(ledger, [stream.merged_into]) if stream.merged_into else {stream.id}
    if isinstance(stream, Case):
        return {stream.account_id}
    if isinstance(stream, Hold):
        return owners_of(ledger, ledger.get(Stream, stream.placed.event.target_id))
    links = Links.of(stream)
    of_cases = {case.account_id for case in ledger.get_many(Case, links.to(LinkKind.CASE))}
    # A reply or a notice is never filed anew, so it follows its case.
    if of_cases and not isinstance(stream, Message | Evidence):
        return of_cases
    return of_cases | _survivors(ledger, links.to(LinkKind.ACCOUNT))


def ever_owners_of(ledger: LedgerView, stream: Stream) -> set[UUID]:
    """With the accounts from which a message or a file was taken away."""
    links = (link for entry in stream.entries(Linking) for link in entry.event.links)
    return _survivors(ledger, (link.id for link in links if link.kind is LinkKind.ACCOUNT))


def family_of(ledger: LedgerView, account_ids: Iterable[UUID]) -> set[UUID]:
    """The accounts, and every account that they were merged with."""
    survivors = ledger.get_many(Account, _survivors(ledger, account_ids))
    return {id for account in survivors for id in (account.id, *absorbed_by(account))}


def is_anothers(ledger: LedgerView, stream: Stream, account_id: UUID) -> bool:
    owners = owners_of(ledger, stream)
    return bool(owners) and account_id not in owners


def given_away(ledger: LedgerView, stream: Stream) -> dict[int, UUID]:
    """A case's events about tickets that are now another account's: that account, by position."""
    found: dict[int, UUID] = {}
    if isinstance(stream, Case):
        moves = (entry for entry in stream.entries(TicketRemoved) if entry.event.moved_to)
        for key, position in {ticket_key(move.event.ticket_id): move.position for move in moves}.items():
            if (account_id := _last_home(ledger, stream, key).account_id) != stream.account_id:
                earlier = (entry.position for entry in _about(stream, key) if entry.position < position)
                found |= dict.fromkeys(earlier, account_id)
    return found


def _last_home(ledger: LedgerView, case: Case, key: str, since: int = 0) -> Case:
    for entry in _about(case, key):
        if entry.position > since and isinstance(entry.event, TicketRemoved) and entry.event.moved_to:
            return _last_home(ledger, ledger.get(Case, entry.event.moved_to), key, entry.position)
    return case


def _about(case: Case, key: str) -> list[Entry[Any]]:
    return [
        entry for entry in case.history if ticket_key(getattr(entry.event, "ticket_id", None) or "") == key
    ]


def as_seen_by(ledger: LedgerView, account_id: UUID, stream: Stream) -> Stream:
    """What was misfiled under an account, and is now another's, shows there without its text."""
    has_left = account_id not in Links.of(stream) and is_anothers(ledger, stream, account_id)
    if has_left:
        return without_text(stream)
    return without_text(stream, at=gone) if (gone := given_away(ledger, stream)) else stream


def without_text(stream: S, but: frozenset[str] = frozenset(), at: Container[int] | None = None) -> S:
    """A copy in which all personal text, or that `at` these positions, reads as erased, `but` some fields."""
    texts = ((entry, Texts(entry.event)) for entry in stream.history)
    entries = (
        replace(entry, event=held.event_without([s for s, name in held.fields.items() if name not in but]))
        if at is None or entry.position in at
        else entry
        for entry, held in texts
    )
    return cast(S, Stream.replay(entries))


def _survivors(ledger: LedgerView, account_ids: Iterable[UUID]) -> set[UUID]:
    return {id for account in ledger.get_many(Account, account_ids) for id in owners_of(ledger, account)}
