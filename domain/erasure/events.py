from typing import Literal
from uuid import UUID

from domain.events import Event
from domain.model import Code, Model, Personal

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
