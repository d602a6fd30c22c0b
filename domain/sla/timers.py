"""When a ticket's clocks next call for attention. Firing each once is the caller's job."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from domain.moments import instant
from domain.names import code_key
from domain.sla.clocks import TicketClock, read_clocks
from domain.sla.durations import parse_duration
from domain.sla.facts import Contract
from domain.sla.rulebook import Rulebooks
from domain.sla.tickets import Ticket


@dataclass(frozen=True)
class Timer:
    key: str
    """Unique within the account. It stays the same when a pause moves `at`."""
    kind: Literal["warning", "breach", "escalation"]
    at: datetime
    """The timer is due at any time after this."""
    ticket_id: str
    metric: str
    binding: bool
    priority: str | None
    due_at: datetime
    """When the target runs out."""
    to: str | None = None
    """For an escalation, the role or desk on its rung."""


def timers_for(ticket: Ticket, contracts: Sequence[Contract], as_of: datetime) -> list[Timer]:
    """The timers, past and future, of the clocks on which the customer still waits at `as_of`.

    Ask again just before firing one: an answer removes it, and a pause or a change of priority moves it.
    """
    reads = _read(ticket, contracts, as_of)
    return sorted((timer for read in reads for timer in _timers(read)), key=lambda timer: timer.at)


def awaited_metrics(ticket: Ticket, contracts: Sequence[Contract], as_of: datetime) -> set[str]:
    """The clocks that still run, or are only paused."""
    return {read.clock.metric for read in _read(ticket, contracts, as_of) if read.clock.waiting}


def _read(ticket: Ticket, contracts: Sequence[Contract], as_of: datetime) -> list[TicketClock]:
    book = Rulebooks(contracts).at(ticket.opened_at)
    return read_clocks(ticket, book, instant(as_of), book.metrics) if book else []


def _timers(read: TicketClock) -> Iterator[Timer]:
    clock = read.clock
    if not clock.waiting:
        return
    # Each wait for an update has a warning of its own.
    key = f"{read.key}:{len(read.ticket.updates or ())}" if clock.metric == "update" else read.key
    due_at, overdue_at = clock.due_at, read.deadlines.overdue_at
    if due_at is None:
        return
    about = (clock.ticket_id, clock.metric, clock.binding, clock.priority, due_at)
    if clock.warn_at and clock.status in ("running", "paused") and clock.warn_at != due_at:
        yield Timer(f"{key}:warning", "warning", clock.warn_at, *about)
    if overdue_at is None:
        return
    yield Timer(f"{read.key}:breach", "breach", overdue_at, *about)
    for rung in read.book.terms.ladder if clock.binding else ():
        same_priority = not rung.priority or code_key(rung.priority) == code_key(clock.priority or "")
        if same_priority and rung.metric in (None, clock.metric):
            delay = parse_duration(rung.after).length
            name = f"{read.key}:escalation:{int(delay.total_seconds()) // 60}:{code_key(rung.to)}"
            yield Timer(name, "escalation", overdue_at + delay, *about, to=rung.to)
