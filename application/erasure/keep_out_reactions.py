"""Whichever way data about an erased subject arrives, its text is erased before it is stored."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID
from weakref import WeakKeyDictionary

from application.erasure.clearing import ERASURES, lookups, stand_ins
from application.erasure.watch import Watch, accounts_of, is_party, outside_secrets, slots_lost
from application.ledger.transaction import Transaction, reacts_to, screens
from domain.accounts.events import ContactRecorded, NoteRecorded
from domain.cases.events import CaseOpened
from domain.erasure.erasure import Erasure
from domain.erasure.events import ErasureCleared
from domain.erasure.texts import LOOKUP_FIELDS, Texts, is_secret
from domain.events import Entry, Event
from domain.evidence.events import EvidenceLeftUnread, EvidenceRead
from domain.messages.events import MessageEdited
from domain.model import ERASED
from domain.streams import Stream
from projections.indexes.erasures import kept_out

SCREEN_FILE = "screen_file"
"""A job. Its key is the evidence's id."""

_of_transaction: WeakKeyDictionary[Transaction, Watch | None] = WeakKeyDictionary()
_latest: dict[str, Watch] = {}


def watch_of(tx: Transaction) -> Watch | None:
    """A ledger with no erasure pays one look-up for each command."""
    if tx not in _of_transaction:
        mark = tx.session.bookmarks.get(ERASURES)
        watch = _latest.get(mark) if mark else None
        if mark and watch is None:
            _latest.clear()
            watch = _latest[mark] = Watch(kept_out(tx.db))
        _of_transaction[tx] = watch
    return _of_transaction[tx]


@screens
def keep_out(tx: Transaction, stream: Stream) -> None:
    if isinstance(stream, Erasure) or (watch := watch_of(tx)) is None:
        return
    entries = stream.history[-len(stream.pending_events) :]
    behind = next(
        (watch.erased_accounts[id] for id in accounts_of(stream) if id in watch.erased_accounts), None
    )
    is_whole = behind is not None or _was_erased(stream)
    drafts: list[Event | None] = []
    for entry in entries:
        texts = Texts(entry.event)
        if hits := watch.candidates(texts.by_slot):
            hits = watch.confirmed(tx, stream, outside_secrets(entry.event.event_type, texts.fields, hits))
        if not hits and not is_whole:
            drafts.append(entry.event)
            continue
        fields, event_type = texts.fields, entry.event.event_type
        behind = behind or (watch.erasure_behind(hits) if hits else None)
        lost = slots_lost(event_type, fields, hits) if hits else set()
        if is_whole := is_whole or is_party(stream.kind, fields, hits):
            kept = LOOKUP_FIELDS | ({"key"} if isinstance(entry.event, CaseOpened) else set())
            lost |= {
                slot for slot, name in fields.items() if name not in kept and not is_secret(event_type, name)
            }
        event = texts.event_without(lost)
        drafts.append(None if event != entry.event and _adds_nothing(stream, entries, event) else event)
    if any(draft != entry.event for draft, entry in zip(drafts, entries, strict=True)):
        known_by = lookups(stream)
        stream.redraft(drafts)
        if behind and entries[0].originator_version == 1:
            _leave_stand_ins(tx, behind, stream, known_by)


@reacts_to(EvidenceRead, EvidenceLeftUnread)
def screen_file_later(tx: Transaction, entry: Entry[Any]) -> None:
    """Only once it is read, since a file may hold other customers' rows too."""
    if (watch := watch_of(tx)) and watch.subjects:
        tx.enqueue(SCREEN_FILE, entry.originator_id)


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
    changed = [getattr(event, name, None) for name in getattr(event, "changed", ())]
    texts = [text for value in changed for text in (value if isinstance(value, tuple) and value else [value])]
    return bool(texts) and getattr(event, "reason", None) is None and all(text == ERASED for text in texts)


def _leave_stand_ins(
    tx: Transaction, erasure_id: UUID, stream: Stream, known_by: set[tuple[str, str]]
) -> None:
    if lost := known_by - lookups(stream):
        erasure = tx.get(Erasure, erasure_id)
        left = ErasureCleared(stand_ins=tuple(stand_ins(erasure.subject.key, stream.id, lost)))
        erasure.record(left, tx.system)
        tx.save(erasure)
