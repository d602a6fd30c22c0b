from domain.actors import Stamp
from domain.erasure.events import (
    ErasureCleared,
    ErasureCompleted,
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
        return self.started.event.subject

    @property
    def cleared(self) -> list[ErasureCleared]:
        return [entry.event for entry in self.entries(ErasureCleared)]

    @property
    def is_complete(self) -> bool:
        steps = [entry.event for entry in self.history if not isinstance(entry.event, ErasureLifted)]
        return isinstance(steps[-1], ErasureCompleted)

    @property
    def is_lifted(self) -> bool:
        return bool(self.entries(ErasureLifted))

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
