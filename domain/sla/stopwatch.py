"""Counts time against a target, across pauses and changes of priority."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from domain.sla.schedule import ALWAYS, NEVER, TICK, ZERO, Schedule, Span, without
from domain.sla.terms import Target

Gap = Literal["no_priority", "unmapped_priority", "no_calendar"]


@dataclass(frozen=True)
class Stage:
    """The time that a ticket spent at one priority. It starts where the stage before it ends."""

    until: datetime
    priority: str | None
    target: Target | None
    schedule: Schedule = ALWAYS
    gap: Gap | None = None
    """Why no target can be applied, although one may exist."""


@dataclass(frozen=True)
class Reading:
    stage: Stage
    """The first stage whose target was missed, else the last."""
    elapsed: timedelta
    allowed: timedelta | None = None
    due_at: datetime | None = None
    warn_at: datetime | None = None
    overdue_at: datetime | None = None
    """When counting goes on past the target. If it is used up at closing time, that is the next opening."""
    over: bool = False


@dataclass(frozen=True)
class Stopwatch:
    stages: Sequence[Stage]
    pauses: list[Span]
    warn_share: float

    def read(self, start: datetime, stop: datetime | timedelta, *, running: bool = False) -> Reading:
        """Runs from `start` to an instant, or for a stated amount of counted time."""
        stages = [stage for stage in self.stages if stage.until > start]
        elapsed, since, missed = ZERO, start, None
        for index, stage in enumerate(stages):
            # Time at a priority with no target is counted as the next target counts it.
            schedule = next((later.schedule for later in stages[index:] if later.target), ALWAYS)
            if isinstance(stop, timedelta):
                last = stage is stages[-1] or bool(self.reach(schedule, since, stop - elapsed, stage.until))
                total = stop if last else elapsed + self._count(schedule, since, stage.until)
            else:
                # A change of priority at the very instant of reading applies only to a clock that goes on.
                last = stop < stage.until or (stop == stage.until and not running)
                total = elapsed + self._count(schedule, since, min(stop, stage.until))
            reading = missed or self._against_target(stage, start, since, elapsed, total)
            if last:
                break
            elapsed, since, missed = total, stage.until, reading if reading.over else None
        return replace(reading, elapsed=total)

    def reach(
        self, schedule: Schedule, start: datetime, needed: timedelta, limit: datetime = NEVER
    ) -> datetime | None:
        """The earliest instant by which `needed` time is counted; None if a pause or `limit` comes first."""
        if needed <= ZERO:
            return start
        for since, until in without((start, limit), self.pauses):
            if reached := schedule.after(since, needed, until):
                return reached
            needed -= schedule.between(since, until)
        return None

    def is_paused(self, moment: datetime) -> bool:
        return any(start <= moment < end for start, end in self.pauses)

    def _count(self, schedule: Schedule, start: datetime, end: datetime) -> timedelta:
        return sum((schedule.between(*span) for span in without((start, end), self.pauses)), ZERO)

    def _against_target(
        self, stage: Stage, start: datetime, since: datetime, before: timedelta, total: timedelta
    ) -> Reading:
        if stage.target is None:
            return Reading(stage, total)
        duration = stage.target.duration
        allowed = duration.length or stage.schedule.business_days(start, duration.business_days)
        due_at = self.reach(stage.schedule, since, allowed - before)
        warn_at = self.reach(stage.schedule, since, allowed * self.warn_share - before)
        overdue_at = due_at
        if due_at and before <= allowed:
            beyond = self.reach(stage.schedule, due_at, TICK)
            overdue_at = beyond and beyond - TICK
        return Reading(stage, total, allowed, due_at, warn_at, overdue_at, over=total > allowed)
