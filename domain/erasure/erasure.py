from collections.abc import Iterable
from uuid import UUID

from domain.actors import Stamp
from domain.erasure.events import (
    ErasureCleared,
    ErasureCompleted,
    ErasureDeferred,
    ErasureExtended,
    ErasureLifted,
    ErasureStarted,
    HoldPlaced,
    HoldReleased,
    Subject,
)
from domain.events import Entry
from domain.refusals import RuleBroken
from domain.streams import Stream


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
