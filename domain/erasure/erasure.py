"""Erasures, and the legal holds and retention periods that stop them."""

from collections.abc import Iterable
from typing import Literal
from uuid import UUID

from pydantic import Field

from domain.actors import Stamp
from domain.events import Entry, Event
from domain.model import Code, Model, Personal
from domain.refusals import RuleBroken
from domain.streams import Stream

Scope = Literal["person", "account", "retention"]


class Subject(Model):
    """Whom an erasure is about. It names nobody, yet is enough to find their data again."""

    scope: Scope
    accounts: tuple[UUID, ...] = ()
    """Those that are erased, or those to which the person belongs."""
    own_accounts: tuple[UUID, ...] = ()
    """Those of `accounts` that are the person themselves, and so go whole."""
    streams: tuple[UUID, ...] = ()
    """Streams that lose all their text, beside those that are found through links."""
    contacts: tuple[UUID, ...] = ()
    chosen: tuple[UUID, ...] = ()
    """Records that are not the subject's, whose mentions of them a person chose to erase."""
    spared: tuple[UUID, ...] = ()
    """What was once filed under them, and had been moved to another customer."""
    left_behind: tuple[tuple[UUID, int], ...] = ()
    """Their events on another customer's case, as its id and their position."""
    shares_address: bool = False
    """Another customer uses an address of theirs too, so it says nothing in other accounts."""
    key: Personal
    """The key of every digest of this erasure, in hex."""
    digests: Personal
    """Of names and addresses, separated by spaces."""

    @property
    def erased_accounts(self) -> tuple[UUID, ...]:
        return self.accounts if self.scope == "account" else self.own_accounts


class ErasureStarted(Event, name="erasure.started"):
    subject: Subject
    reason: Personal
    left_elsewhere: int = 0
    """Records that mention the subject, are not theirs, and were not chosen."""
    repeated: bool = False
    """It was done before, and is done again on a restored backup."""

    def describe(self) -> str:
        return f"Erasure {'repeated after a restore' if self.repeated else 'started'} ({self.subject.scope})"


class ClearedTexts(Model):
    position: int
    slots: tuple[int, ...]


class StandIn(Model):
    """Lets intake recognise an erased stream by what it used to be looked up by."""

    kind: Code
    digest: Personal
    stream: UUID


class ErasureCleared(Event, name="erasure.cleared"):
    """Accounts for vault rows and files that are gone. Verification reads it."""

    texts: tuple[ClearedTexts, ...] = ()
    files: tuple[UUID, ...] = ()
    streams: tuple[UUID, ...] = ()
    """Those that lost something."""
    own: tuple[UUID, ...] = ()
    """Those of `streams` that were the subject's own."""
    stand_ins: tuple[StandIn, ...] = ()
    cancelled_jobs: int = 0

    def describe(self) -> str:
        return f"Erased {sum(len(cleared.slots) for cleared in self.texts)} texts and {len(self.files)} files"


class ErasureDeferred(Event, name="erasure.deferred"):
    """These arrived under a legal hold, and keep their text until it is released."""

    streams: tuple[UUID, ...]

    def describe(self) -> str:
        return "Erasure deferred for what a legal hold preserves"


class ErasureExtended(Event, name="erasure.extended"):
    """An account was opened for the erased person, and is kept empty too."""

    account_id: UUID


class ErasureCompleted(Event, name="erasure.completed"):
    """The database has let go of the bytes, as far as it can be made to."""


class ErasureLifted(Event, name="erasure.lifted"):
    """New data about the subject is stored again. Nothing that was erased comes back by itself."""

    reason: Personal


class HoldPlaced(Event, name="hold.placed"):
    target: Literal["account", "case"]
    target_id: UUID
    reason: Personal

    def describe(self) -> str:
        return f"Legal hold placed on one {self.target}"


class HoldReleased(Event, name="hold.released"):
    reason: Personal

    def describe(self) -> str:
        return "Legal hold released"


class ErasureStillPending(RuleBroken):
    pass


class Erasure(Stream, kind="erasure"):
    @property
    def started(self) -> Entry[ErasureStarted]:
        return self.entries(ErasureStarted)[0]

    @property
    def subject(self) -> Subject:
        subject = self.started.event.subject
        if later := tuple(entry.event.account_id for entry in self.entries(ErasureExtended)):
            grown = {"accounts": subject.accounts + later, "own_accounts": subject.own_accounts + later}
            return subject.model_copy(update=grown)
        return subject

    @property
    def deferred(self) -> set[UUID]:
        """What waits for a hold to be released."""
        waiting: set[UUID] = set()
        for entry in self.history:
            if isinstance(entry.event, ErasureDeferred):
                waiting.update(entry.event.streams)
            elif isinstance(entry.event, ErasureCleared):
                waiting.difference_update(entry.event.streams)
        return waiting

    @property
    def cleared(self) -> list[ErasureCleared]:
        return [entry.event for entry in self.entries(ErasureCleared)]

    @property
    def is_complete(self) -> bool:
        for entry in reversed(self.history):
            if isinstance(entry.event, ErasureCompleted):
                return True
            if isinstance(entry.event, ErasureCleared) and entry.event.streams:
                break
        return False

    @property
    def is_lifted(self) -> bool:
        return bool(self.entries(ErasureLifted))

    @property
    def keeps_out(self) -> bool:
        return self.subject.scope != "retention" and not self.is_lifted

    def defer(self, streams: Iterable[UUID], by: Stamp) -> None:
        if new := set(streams) - self.deferred:
            self.record(ErasureDeferred(streams=tuple(sorted(new))), by)

    def complete(self, by: Stamp) -> None:
        if not self.is_complete:
            self.record(ErasureCompleted(), by)

    def lift(self, reason: str, by: Stamp) -> None:
        if not self.is_complete:
            raise ErasureStillPending("This erasure is still pending. Lift it once it is complete.")
        if not self.is_lifted:
            self.record(ErasureLifted(reason=reason), by)


class Hold(Stream, kind="hold"):
    @property
    def placed(self) -> Entry[HoldPlaced]:
        return self.entries(HoldPlaced)[0]

    @property
    def released(self) -> Entry[HoldReleased] | None:
        return next(iter(self.entries(HoldReleased)), None)

    def release(self, reason: str, by: Stamp) -> None:
        if self.released is None:
            self.record(HoldReleased(reason=reason), by)


class RetentionRules(Model):
    keep_days: int | None = Field(
        default=None,
        ge=0,
        le=36_600,
        description="An erasure is refused while it would touch a case that is open, or closed for less.",
    )
    erase_after_days: int | None = Field(
        default=None, ge=1, le=36_600, description="A case closed for longer loses its texts and files."
    )
