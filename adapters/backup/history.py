"""What happened to a ledger that a restore must not undo, and where a restore learns of it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import UUID

import structlog
from sqlalchemy import Connection, select

from adapters.backup.journal import FileJournal
from adapters.ledger.store import SqlStore
from adapters.ledger.tables import bookmarks, events
from application.erasure.erasing import journal_entry
from application.erasure.ports import JournalEntry
from application.ledger.callers import Caller
from application.ledger.ledger import Ledger
from application.restoring import PRECAUTIONS, RESTORE
from domain.erasure.erasure import Erasure, ErasureStarted, HoldPlaced, HoldReleased
from domain.events import Entry, Event
from domain.refusals import InvalidInput, RuleBroken

log = structlog.get_logger()

JOURNAL = "journal:"
"""A bookmark of this prefix has the id and the place of a journal that the ledger is writing to."""


class LaterErasuresUnknown(RuleBroken):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"This restore could bring back erased data and revoked tokens: {cause}. Nothing was changed. "
            "Give --journal DIR, the `erasures` folder of the home that the ledger last ran in, "
            "or --no-later-erasures if nothing was erased, revoked or put on hold since the backup."
        )


@dataclass
class History:
    erasures: dict[UUID, JournalEntry] = field(default_factory=dict)
    precautions: dict[bytes, Entry[Event]] = field(default_factory=dict)
    """By their records."""

    @classmethod
    def of_ledger(cls, store: SqlStore) -> "History":
        wanted = select(events.c.position, events.c.stream, events.c.type, events.c.record)
        with Ledger(store).reading(Caller.system(RESTORE)) as ledger:
            kinds = events.c.type.in_([ErasureStarted.event_type, *PRECAUTIONS])
            rows = ledger.db.execute(wanted.where(kinds, events.c.position <= ledger.position)).all()
            records = {row.position: row.record for row in rows if row.type in PRECAUTIONS}
            erasures = ledger.get_many(Erasure, [row.stream for row in rows if row.position not in records])
            streams = {row.stream for row in rows if row.position in records}
            entries = ledger.session.log.entries_of(streams, ledger.position)
        return cls(
            {erasure.id: journal_entry(erasure) for erasure in erasures},
            {records[entry.position]: entry for entry in entries if entry.position in records},
        )

    @classmethod
    def of_journals(cls, journals: Iterable[FileJournal]) -> "History":
        whole = cls()
        for journal in journals:
            whole |= cls({entry.id: entry for entry in journal.entries()}, journal.precautions())
        return whole

    def __or__(self, other: "History") -> "History":
        lifted = {id: entry for id, entry in self.erasures.items() if entry.lifted}
        return History(self.erasures | other.erasures | lifted, self.precautions | other.precautions)

    @property
    def held(self) -> list[UUID]:
        """The cases and accounts under a legal hold."""
        taken = self.precautions.values()
        released = {entry.originator_id for entry in taken if isinstance(entry.event, HoldReleased)}
        standing = (entry.event for entry in taken if entry.originator_id not in released)
        return [event.target_id for event in standing if isinstance(event, HoldPlaced)]

    def covers(self, other: "History") -> bool:
        taken = {record for record, entry in other.precautions.items() if entry.actor.channel != RESTORE}
        return other.erasures.keys() <= self.erasures.keys() and taken <= self.precautions.keys()

    def write_to(self, journal: FileJournal) -> None:
        lifted = {entry.id for entry in journal.entries() if entry.lifted}
        for entry in self.erasures.values():
            if entry.id not in lifted:
                journal.note(entry)
        journal.note_precautions(self.precautions)


def keep_journal(store: SqlStore, journal: FileJournal, catch_up: bool = False) -> None:
    """Has the ledger say where its journal is, so that a backup does. A new one starts with the past."""
    try:
        if catch_up or not journal.ids:
            History.of_ledger(store).write_to(journal)
        name = JOURNAL + journal.begin()
        # The ledger goes on here, so the restores into other homes were trials.
        journal.forget_successors()
    except (OSError, InvalidInput) as error:
        log.warning("journal_not_kept", error=type(error).__name__, folder=str(journal.root))
        return
    with store.housekeeping() as session:
        session.bookmarks.put(name, str(journal.root))


def note_precautions(journal: FileJournal, records: Iterable[bytes]) -> None:
    try:
        journal.note_precautions(records)
    except OSError as error:
        # A revocation must hold even so. The next backup makes up for it.
        log.warning("journal_not_kept", error=type(error).__name__, folder=str(journal.root))


def journals_noted(db: Connection, ledger_id: UUID) -> dict[str, FileJournal]:
    rows = db.execute(select(bookmarks).where(bookmarks.c.name.startswith(JOURNAL)))
    return {row.name.removeprefix(JOURNAL): FileJournal(Path(row.value), ledger_id) for row in rows}


def journal_at(place: Path, ledger_id: UUID) -> FileJournal:
    """`place` is a home, its `erasures` folder, or the ledger's folder in that."""
    place = place.expanduser().resolve()
    for root in (place, place / "erasures", *([place.parent] if place.name == str(ledger_id) else [])):
        if (journal := FileJournal(root, ledger_id)).exists:
            return journal
    raise LaterErasuresUnknown(f"{place} holds no journal of the ledger {ledger_id}")


def readable(journals: Iterable[FileJournal]) -> list[FileJournal]:
    found = []
    for journal in journals:
        with suppress(PermissionError):
            found += [journal] if journal.exists else []
    return found


def require_whole(found: Sequence[FileJournal], noted: Mapping[str, FileJournal]) -> None:
    """Refuses unless the journals that were `found` are all that the ledger has written to since."""
    ids = {id for journal in found for id in journal.ids}
    if missing := sorted(str(journal.root) for id, journal in noted.items() if id not in ids):
        raise LaterErasuresUnknown(f"the ledger kept its journal in {missing[0]}, and it is not there")
    if not found:
        raise LaterErasuresUnknown("this home has no journal of the ledger")


def require_no_successor(history: History, found: Sequence[FileJournal], lost_counts: bool) -> None:
    """Refuses if the ledger went on in another home. With `lost_counts`, also if that cannot be told."""
    seen, waiting = set(found), list(found)
    while waiting:
        for successor in set(waiting.pop().successors()) - seen:
            is_there = bool(readable([successor]))
            # What was erased there may as well have been a trial, so it is not repeated unasked.
            if not history.covers(History.of_journals([successor])) if is_there else lost_counts:
                raise LaterErasuresUnknown(
                    f"the ledger was restored before, and may have gone on with the journal {successor.root}"
                )
            seen.add(successor)
            waiting += [successor] if is_there else []
