"""Whichever way an erased subject's data arrives, its text is erased before it is stored."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID
from weakref import WeakKeyDictionary

from application.erasure.clearing import ERASURES, lookups, mark_change, stand_ins
from application.erasure.watch import Watch, Wording
from application.ledger.transaction import Transaction, reacts_to
from domain.accounts.account import Account, AccountMerged, ContactRecorded, NoteRecorded
from domain.cases.case import Case, CaseMoved
from domain.erasure.erasure import Erasure, ErasureCleared, ErasureExtended, HoldReleased
from domain.erasure.texts import LOOKUP_FIELDS, Texts, is_secret
from domain.events import Entry, Event
from domain.evidence import Evidence, EvidenceLeftUnread, EvidenceLinked, EvidenceRead
from domain.messages import MessageEdited, MessageLinked
from domain.model import ERASED
from domain.refusals import RuleBroken
from domain.streams import Stream
from projections.holds import Holds
from projections.indexes.erasures import kept_out

SCREEN_FILE = "screen_file"
"""A job, for what can only be judged once it is stored. Its key is a stream's id, or see `screen_later`."""

_of_transaction: WeakKeyDictionary[Transaction, Watch | None] = WeakKeyDictionary()
_latest: dict[str, Watch] = {}


class AccountWasErased(RuleBroken):
    pass


def watch_of(tx: Transaction) -> Watch | None:
    """A ledger with no erasure pays one look-up for each command."""
    if tx not in _of_transaction:
        mark = tx.session.bookmarks.get(ERASURES)
        watch = _latest.get(mark) if mark else None
        if mark and watch is None:
            _latest.clear()
            watch = _latest[mark] = Watch(kept_out(tx.db))
        _of_transaction[tx] = watch if watch and watch.subjects else None
    return _of_transaction[tx]


def keep_out(tx: Transaction, stream: Stream) -> None:
    if isinstance(stream, Erasure) or (watch := watch_of(tx)) is None:
        return
    entries = stream.history[-len(stream.pending_events) :]
    for entry in entries:
        _refuse_joining(watch, stream, entry.event)
    behind, drafts = _blanked(tx, watch, stream, entries)
    if behind is None or all(draft == entry.event for draft, entry in zip(drafts, entries, strict=True)):
        return
    erasure = tx.get(Erasure, behind)
    if Holds(tx).over(stream):
        erasure.defer([stream.id], tx.system)
    else:
        known_by, is_new = lookups(stream), entries[0].originator_version == 1
        for source in filter(None, {getattr(entry.event, "source", None) for entry in entries}):
            screen_later(tx, behind, stream.id, source.evidence_id)
        stream.redraft(drafts)
        tx.blanked_by = behind
        if is_new and (lost := known_by - lookups(stream)):
            left = stand_ins(erasure.subject.key, stream.id, lost)
            erasure.record(ErasureCleared(stand_ins=tuple(left)), tx.system)
        if is_new and isinstance(stream, Account) and stream.name == ERASED:
            erasure.record(ErasureExtended(account_id=stream.id), tx.system)
            mark_change(tx)
            del _of_transaction[tx]
    tx.save(erasure)


def screen_later(tx: Transaction, erasure_id: UUID, stream_id: UUID, file_id: UUID | None = None) -> None:
    """With `file_id`, the stream's blanked text was read from that file. One job does for all its rows."""
    payload = {"erasure": str(erasure_id), "stream": str(stream_id), "file": file_id and str(file_id)}
    tx.enqueue(SCREEN_FILE, f"{file_id or stream_id}:{erasure_id}", payload)


@reacts_to(EvidenceRead, EvidenceLeftUnread, EvidenceLinked, MessageLinked)
def screen_once_stored(tx: Transaction, entry: Entry[Any]) -> None:
    """A file only once it is read, since it may hold other customers' rows too."""
    if (watch := watch_of(tx)) is None:
        return
    is_filing = isinstance(entry.event, EvidenceLinked | MessageLinked)
    if not is_filing or watch.owner_of(tx, tx.get(Stream, entry.originator_id)):
        tx.enqueue(SCREEN_FILE, entry.originator_id)


@reacts_to(HoldReleased)
def take_up_deferred(tx: Transaction, _: Entry[HoldReleased]) -> None:
    watch = watch_of(tx)
    for erasure in tx.get_many(Erasure, watch.subjects if watch else ()):
        for stream in tx.get_many(Stream, sorted(erasure.deferred)):
            screen_later(tx, erasure.id, stream.id, stream.id if isinstance(stream, Evidence) else None)


def _refuse_joining(watch: Watch, stream: Stream, event: Event) -> None:
    """A living customer's records would be erased with it, on the strength of one click."""
    if not isinstance(event, AccountMerged | CaseMoved):
        return
    target = event.into_id if isinstance(event, AccountMerged) else event.account_id
    origin = stream.opened.event.account_id if isinstance(stream, Case) else stream.id
    if (erasure_id := watch.erased_accounts.get(target)) and origin not in watch.erased_accounts:
        raise AccountWasErased(
            f"Account {target} was erased, so it takes over no records. "
            f"If the customer is back, an admin lifts erasure {erasure_id} first."
        )


def _blanked(
    tx: Transaction, watch: Watch, stream: Stream, entries: Sequence[Entry[Event]]
) -> tuple[UUID | None, list[Event | None]]:
    """The erasure behind it, and each event as it may be stored. None for one that adds nothing."""
    texts = [Texts(entry.event) for entry in entries]
    wordings = [
        Wording(entry.event.event_type, held.by_slot, held.fields, getattr(entry.event, "contact_id", None))
        for entry, held in zip(entries, texts, strict=True)
    ]
    of_account = watch.owner_of(tx, stream)
    behind, is_whole = of_account, of_account is not None
    taken: list[set[int]] = [set() for _ in entries]
    for slots, wording in zip(taken, () if is_whole else wordings, strict=False):
        for claim in (c for c in watch.claims(tx, stream, wording) if c.is_own or c.taken):
            slots |= claim.taken
            behind = claim.erasure_id
            is_whole |= claim.is_own or (wording.contact_id is not None and _is_new_person(stream, entries))
    if behind is None and _was_erased(stream):
        behind, is_whole = next(reversed(list(watch.subjects))), True
    drafts: list[Event | None] = []
    for entry, held, wording, slots in zip(entries, texts, wordings, taken, strict=True):
        for slot, field in wording.fields.items() if is_whole else ():
            # A file's hash goes with its bytes, once those have been read.
            is_needed = field == "sha256" or is_secret(wording.event_type, field)
            if not (is_needed or watch.spares(tx, stream, wording, slot, is_gone=of_account is not None)):
                slots.add(slot)
        event = held.event_without(slots) if slots else entry.event
        drafts.append(None if event != entry.event and _adds_nothing(stream, entries, event) else event)
    return behind, drafts


def _is_new_person(stream: Stream, entries: Sequence[Entry[Event]]) -> bool:
    return isinstance(stream, Account) and entries[0].originator_version == 1 and stream.is_person


def _was_erased(stream: Stream) -> bool:
    """A message or a file that is edited or read again."""
    return any(getattr(stream.history[0].event, name, None) == ERASED for name in LOOKUP_FIELDS)


def _adds_nothing(stream: Stream, unsaved: Sequence[Entry[Event]], event: Event) -> bool:
    """An import sees that its text differs from what was erased, and would record that on every run."""
    saved = [entry.event for entry in stream.history[: -len(unsaved)]]
    if isinstance(event, ContactRecorded):
        return True
    if isinstance(event, NoteRecorded | EvidenceRead | MessageEdited):
        last = next((earlier for earlier in reversed(saved) if type(earlier) is type(event)), None)
        return last is not None and last.model_dump(exclude={"source"}) == event.model_dump(
            exclude={"source"}
        )
    changed = {name: getattr(event, name, None) for name in getattr(event, "changed", ())}
    if not changed or getattr(event, "reason", None) is not None:
        return False
    ticket_id = getattr(event, "ticket_id", None)
    before = next(
        (e for e in reversed(saved) if ticket_id and getattr(e, "ticket_id", None) == ticket_id), None
    )
    return all(
        set(value if isinstance(value, tuple) and value else [value]) == {ERASED}
        or getattr(before, name, ...) == value
        for name, value in changed.items()
    )
