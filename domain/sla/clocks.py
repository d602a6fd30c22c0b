"""Reads a ticket's response, update and resolution clocks.

A date with no time could mean any instant of that day. So a ticket that has one is read twice, in the way
kindest to the desk and in the harshest, and a clock is met or breached only if both readings agree.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone, tzinfo
from itertools import pairwise
from typing import Literal

from domain.moments import day_of, instant
from domain.names import ticket_key
from domain.sla.results import Clock, ClockStatus, Notice
from domain.sla.rulebook import Rulebook
from domain.sla.schedule import DAY, NEVER, TICK, ZERO, Span, union
from domain.sla.stopwatch import Deadlines, Gap, Reading, Stage, Stopwatch
from domain.sla.terms import Target
from domain.sla.tickets import MAX_RESPONSE_HOURS, Ticket, precedes

_MINUTE = timedelta(minutes=1)

_State = Literal["unstarted", "stopped", "running", "paused", "unknown"]


@dataclass(frozen=True)
class TicketClock:
    """A clock, with what pricing it needs."""

    ticket: Ticket
    book: Rulebook
    clock: Clock
    target: Target | None
    deadlines: Deadlines
    """Given even where the clock shows none, as the latest that they can have been."""
    gap: Gap | None
    excuse: Notice | None = None
    """Why it is no breach, although it was late."""

    @property
    def target_priority(self) -> str | None:
        return self.target.priority if self.target else None

    @property
    def key(self) -> str:
        return breach_key(self.ticket.ticket_id, self.clock.metric)

    @property
    def day(self) -> date:
        return day_of(self.ticket.opened_at, self.book.zone)


def breach_key(ticket_id: str, metric: str) -> str:
    return f"{ticket_key(ticket_id)}:{metric}"


def read_clocks(ticket: Ticket, book: Rulebook, as_of: datetime, metrics: Iterable[str]) -> list[TicketClock]:
    """One clock for each of the metrics that the terms set for this ticket."""
    views = [_View(ticket, book, as_of, kind=True)]
    if ticket.has_bare_dates:
        views.append(_View(ticket, book, as_of, kind=False))
    return [read for metric in metrics if (read := _read_clock(metric, views))]


def _read_clock(metric: str, views: list["_View"]) -> TicketClock | None:
    ticket, book = views[0].ticket, views[0].book
    reading, state, watch = views[0].read(metric)
    harshest = views[1].read(metric)[0] if views[1:] else reading
    stage, target = reading.stage, reading.stage.target
    if target is None and stage.gap is None:
        return None
    status = _status(reading, harshest, state)
    timed = status != "unknown" and state != "unstarted"
    times = watch.deadlines(reading, float(book.terms.warn_at_percent) / 100) if timed else Deadlines()
    waiting = timed and state in ("running", "paused")
    # With no time of opening there is no due time to show, unless someone still has to meet it.
    shown = times if waiting or isinstance(ticket.opened_at, datetime) else Deadlines()
    undecided = status == "unknown" or (harshest.over and not reading.over)
    clock = Clock(
        ticket_id=ticket.ticket_id,
        metric=metric,
        priority=stage.priority,
        status=status,
        binding=target.binding if target else True,
        clause=target.clause if target else None,
        target_minutes=None if reading.allowed is None else _minutes(reading.allowed),
        due_at=_shown(shown.due_at, stage.schedule.zone),
        warn_at=_shown(shown.warn_at, stage.schedule.zone),
        elapsed_minutes=None if status == "unknown" else _minutes(reading.elapsed),
        breached=None if undecided else status == "breached",
        waiting=waiting,
    )
    return TicketClock(ticket, book, clock, target, times, stage.gap)


def _status(kindest: Reading, harshest: Reading, state: _State) -> ClockStatus:
    if kindest.stage.target is None:
        return "unknown"
    if kindest.over and harshest.over:
        return "breached" if kindest.stage.target.binding else "missed"
    if state == "stopped":
        return "unknown" if kindest.over or harshest.over else "met"
    return "running" if state == "unstarted" else state


def _minutes(counted: timedelta) -> int:
    return -(-counted // _MINUTE)


def _shown(moment: datetime | None, zone: tzinfo) -> datetime | None:
    if moment is None:
        return None
    if moment.microsecond == 999_999:
        moment += TICK
    # A fixed offset, because Python compares and subtracts times in one zone by the wall clock.
    return moment.astimezone(timezone(moment.astimezone(zone).utcoffset() or ZERO))


class _View:
    """A ticket as it stood at `as_of`, with each date pinned to one end of its day."""

    def __init__(self, ticket: Ticket, book: Rulebook, as_of: datetime, *, kind: bool) -> None:
        self.ticket, self.book, self.as_of, self.kind = ticket, book, as_of, kind
        self.opened = self._as_start(ticket.opened_at)
        updates = ticket.updates
        self.answer = ticket.responded_at or (min(updates, key=self._as_start) if updates else None)
        self.updates = sorted(filter(self._happened, updates), key=self._as_end) if updates else []
        hours = ticket.response_time_h
        # Exports round hours to a few decimals, so anything finer than a second is noise.
        self.stated = (
            None if hours is None else timedelta(seconds=round(min(float(hours), MAX_RESPONSE_HOURS) * 3600))
        )

    def read(self, metric: str) -> tuple[Reading, _State, Stopwatch]:
        watch = Stopwatch(self._stages(metric), self._pauses(metric))
        reading, state = _READERS[metric](self, watch)
        return reading, "paused" if state == "running" and watch.is_paused(self.as_of) else state, watch

    def _stages(self, metric: str) -> list[Stage]:
        ticket, book = self.ticket, self.book
        if not ticket.priority_changes:
            return [book.last_stage(metric, ticket.priority)]
        changes = sorted(ticket.priority_changes, key=lambda change: self._as_start(change.at))
        stages = [
            book.stage(metric, c.previous, self._as_start(c.at)) for c in changes if self._happened(c.at)
        ]
        current = next((c.previous for c in changes if not self._happened(c.at)), ticket.priority)
        return [*stages, book.last_stage(metric, current)]

    def _pauses(self, metric: str) -> list[Span]:
        closed = self.ticket.reopenings
        if not closed and not self.ticket.pauses:
            return []
        if metric == "response" and self.answer:
            # An answer given while the ticket was closed has been judged; reopening does not judge it again.
            closed = tuple(span for span in closed if not precedes(self.answer, span[1], self.book.zone))
        return union(
            (self._pinned(start, late=not self.kind), self._pinned(end, late=self.kind) if end else NEVER)
            for start, end in (*self.ticket.pauses, *closed)
        )

    def _response(self, watch: Stopwatch) -> tuple[Reading, _State]:
        ticket = self.ticket
        if self.stated is not None:
            return watch.read(self.opened, self.stated), "stopped"
        if answer := self.answer:
            running = not self._happened(answer)
            reading = watch.read(self.opened, self._as_end(answer), running=running)
            return reading, "running" if running else "stopped"
        if ticket.response_unknown or (ticket.is_closed and not ticket.seen_open_until):
            return watch.read(self.opened, self.opened), "unknown"
        end, state = self._end()
        return watch.read(
            self.opened, end, running=state == "running"
        ), "running" if state == "running" else "unknown"

    def _resolution(self, watch: Stopwatch) -> tuple[Reading, _State]:
        end, state = self._end()
        return watch.read(self.opened, end, running=state == "running"), state

    def _update(self, watch: Stopwatch) -> tuple[Reading, _State]:
        """The first gap that was too long, else the last. The first response starts the first gap."""
        if self.ticket.updates is None:
            return watch.read(self.opened, self.opened), "unknown"
        end, state = self._end()
        first = self._responded()
        contacts = [moment for moment in (first, *self.updates) if moment and self._happened(moment)]
        contacts = sorted((moment for moment in contacts if self._as_end(moment) <= end), key=self._as_end)
        if not contacts:
            return watch.read(self.opened, self.opened), "unstarted" if state == "running" else "unknown"
        for previous, following in pairwise(contacts):
            reading = watch.read(self._as_start(previous), self._as_end(following))
            if reading.over:
                return reading, "stopped"
        return watch.read(self._as_start(contacts[-1]), end, running=state == "running"), state

    def _responded(self) -> date | None:
        if self.ticket.responded_at or self.stated is None:
            return self.ticket.responded_at
        schedule = self.book.last_stage("response", self.ticket.priority).schedule
        return Stopwatch((), self._pauses("response")).reach(schedule, self.opened, self.stated)

    def _end(self) -> tuple[datetime, _State]:
        """Until when the ticket is known to have been open, and whether it still is."""
        ticket = self.ticket
        for closed, reopened in ticket.reopenings:
            if self._happened(closed) and not self._happened(reopened):
                return self._as_end(closed), "stopped"
        if not ticket.is_closed:
            return self.as_of, "running"
        if closed_at := ticket.resolved_at or ticket.seen_open_until:
            return self._as_end(closed_at), "stopped" if self._happened(closed_at) else "running"
        known = (self._as_end(moment) for moment in (*self.updates, *(span[1] for span in ticket.reopenings)))
        return max(known, default=self.opened), "unknown"

    def _happened(self, moment: date) -> bool:
        return instant(moment, self.book.zone) <= self.as_of

    def _as_start(self, moment: date) -> datetime:
        return self._pinned(moment, late=self.kind)

    def _as_end(self, moment: date) -> datetime:
        return min(self._pinned(moment, late=not self.kind), self.as_of)

    def _pinned(self, moment: date, *, late: bool) -> datetime:
        if late and not isinstance(moment, datetime):
            return instant(moment + DAY, self.book.zone) - TICK
        return instant(moment, self.book.zone)


_READERS = {"response": _View._response, "update": _View._update, "resolution": _View._resolution}
