"""Clears one batch of a plan, under the lock, and brings the index tables in line."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID, uuid4

from application.erasure.planning import Plan
from application.erasure.ports import Vault
from application.ledger.transaction import Transaction
from domain.accounts.account import Account
from domain.actors import Stamp
from domain.cases.case import Case
from domain.erasure.erasure import ClearedTexts, Erasure, ErasureCleared, StandIn
from domain.erasure.mentions import keyed_digest
from domain.erasure.texts import LOOKUP_FIELDS
from domain.model import ERASED
from domain.streams import Stream
from domain.subscriptions import Subscription
from projections import indexing
from projections.indexes.accounts import keys_of
from projections.indexing import Change, Drop, Put

ERASURES = "erasures"
"""A bookmark that changes with every erasure. Whatever caches text must watch it."""

Lookup = tuple[str, str]
"""A kind of look-up, and the value that finds a stream by it."""


def clear(
    tx: Transaction, vault: Vault, erasure: Erasure, plan: Plan, ids: Sequence[UUID], by: Stamp
) -> None:
    """Safe to repeat: it accounts only for what it finds still there."""
    texts, losers = [], set(files := vault.file_ids(tx.db, plan.files.intersection(ids)))
    for event in vault.held(tx.db, ids):
        if slots := plan.slots.get(event.stream, {}).get(event.position, set()) & event.texts.keys():
            texts.append(ClearedTexts(position=event.position, slots=tuple(sorted(slots))))
            losers.add(event.stream)
    if not losers:
        return
    before = tx.get_many(Stream, sorted(losers))
    vault.clear(tx.db, texts, files)
    tx.forget()
    after = tx.get_many(Stream, sorted(losers))
    pairs = list(zip(before, after, strict=True))
    indexing.write(tx.db, (change for pair in pairs for change in _reindexed(*pair)))
    key = erasure.subject.key
    # A case's timers, an account's jobs and a feed hold no text, and go on.
    silenced = [
        s.id
        for s in before
        if not isinstance(s, Case | Account | Erasure | Subscription)
        and (s.id in plan.whole or s.kind != "message")
    ]
    cleared = ErasureCleared(
        texts=tuple(texts),
        files=tuple(files),
        streams=tuple(sorted(losers)),
        own=tuple(sorted(losers & plan.whole)),
        stand_ins=tuple(
            one for old, new in pairs for one in stand_ins(key, old.id, lookups(old) - lookups(new))
        ),
        cancelled_jobs=vault.cancel_jobs(tx.db, silenced),
    )
    erasure.record(cleared, by)
    tx.save(erasure)
    mark_change(tx)


def mark_change(tx: Transaction) -> None:
    # Random, so that neither a rollback nor a restore can make an old value current again.
    tx.session.bookmarks.put(ERASURES, uuid4().hex)


def lookups(stream: Stream) -> set[Lookup]:
    """The personal values by which intake finds this stream."""
    first = stream.history[0].event
    found = {(stream.kind, getattr(first, name, None)) for name in LOOKUP_FIELDS}
    if isinstance(stream, Case) and stream.opened.event.key not in {None, ERASED}:
        found.add(("case_key", stream.key.casefold()))
    if isinstance(stream, Account):
        found |= {(f"account_{kind}", key) for kind, key in keys_of(stream)}
    return {(kind, value) for kind, value in found if value and value != ERASED}


def stand_ins(key: str, stream_id: UUID, lost: set[Lookup]) -> list[StandIn]:
    return [
        StandIn(kind=kind, digest=keyed_digest(key, value), stream=stream_id) for kind, value in sorted(lost)
    ]


def _reindexed(before: Stream, after: Stream) -> Iterator[Change]:
    """Drops the rows that only the erased text gave, then writes what a rebuild would."""
    changes = list(indexing.changes_for(after, after.history))
    kept = {_place(change) for change in changes if isinstance(change, Put)}
    for change in indexing.changes_for(before, before.history):
        if isinstance(change, Put) and (place := _place(change)) not in kept:
            yield Drop(change.table, dict(place[1]))
    yield from changes


def _place(put: Put) -> tuple[str, tuple[tuple[str, Any], ...]]:
    return put.table.name, tuple((column.name, put.row[column.name]) for column in put.table.primary_key)
