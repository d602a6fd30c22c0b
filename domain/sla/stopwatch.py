"""Counts time against a target, across pauses and changes of priority."""

from bisect import bisect_right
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
    since: datetime
    """When the clock entered that stage."""
    before: timedelta
    """What it had counted by then."""
    allowed: timedelta | None
    elapsed: timedelta
    over: bool


@dataclass(frozen=True)
class Deadlines:
    warn_at: datetime | None = None
    due_at: datetime | None = None
    overdue_at: datetime | None = None
    """When counting goes on past the target. If it is used up at closing time, that is the next opening."""


@dataclass(frozen=True)
class Stopwatch:
    stages: Sequence[Stage]
    pauses: list[Span]

    def read(self, start: datetime, stop: datetime | timedelta, *, running: bool = False) -> Reading:
        """Runs from `start` to an instant, or for a stated amount of counted time."""
        stages = self.stages[bisect_right(self.stages, start, key=lambda stage: stage.until) :]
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
            allowed = self._allowed(stage, start)
            over = allowed is not None and total > allowed
            reading = missed or Reading(stage, since, elapsed, allowed, total, over)
            if last:
                break
            elapsed, since, missed = total, stage.until, reading if reading.over else None
        return reading if reading.elapsed == total else replace(reading, elapsed=total)

    def deadlines(self, reading: Reading, warn_share: float) -> Deadlines:
        if reading.allowed is None:
            return Deadlines()
        schedule, left = reading.stage.schedule, reading.allowed - reading.before
        warn_at = self.reach(schedule, reading.since, reading.allowed * warn_share - reading.before)
        due_at = self.reach(schedule, reading.since, left)
        if due_at is None or left < ZERO:
            return Deadlines(warn_at, due_at, due_at)
        beyond = self.reach(schedule, due_at, TICK)
        return Deadlines(warn_at, due_at, beyond and beyond - TICK)

    def reach(
        self, schedule: Schedule, start: datetime, needed: timedelta, limit: datetime = NEVER
    ) -> datetime | None:
        """The earliest instant by which `needed` time is counted; None if a pause or `limit` comes first."""
        if needed <= ZERO:
            return start
        if not self.pauses:
            return schedule.after(start, needed, limit)
        for since, until in without((start, limit), self.pauses):
            if reached := schedule.after(since, needed, until):
                return reached
            needed -= schedule.between(since, until)
        return None

    def is_paused(self, moment: datetime) -> bool:
        return bool(self.pauses) and any(start <= moment < end for start, end in self.pauses)

    def _count(self, schedule: Schedule, start: datetime, end: datetime) -> timedelta:
        if not self.pauses:
            return schedule.between(start, end)
        return sum((schedule.between(*span) for span in without((start, end), self.pauses)), ZERO)

    def _allowed(self, stage: Stage, start: datetime) -> timedelta | None:
        if stage.target is None:
            return None
        duration = stage.target.duration
        return duration.length or stage.schedule.business_days(start, duration.business_days)
