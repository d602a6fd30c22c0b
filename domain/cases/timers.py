"""Which of a ticket's timers may still fire."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import AwareDatetime

from domain.accounts.contracts import ContractConfirmed, ContractRecorded, Contracts
from domain.cases.case import Case, CaseMoved
from domain.cases.tickets import TicketLogged, Tickets, TicketState
from domain.events import Entry, Event
from domain.model import Code
from domain.moments import show_moment
from domain.names import ticket_key
from domain.sla.clocks import breach_key
from domain.sla.timers import Timer, timers_for
from domain.streams import Part


class TimerFired(Event):
    """The base of the events that a ticket's timers record. Each `timer` fires once in an account."""

    timer: str
    ticket_id: Code
    metric: Code
    due_at: AwareDatetime
    """When the target runs out, or ran out."""
    priority: Code | None = None


class SlaWarningRaised(TimerFired, name="case.sla_warning_raised"):
    binding: bool = True

    def describe(self) -> str:
        return f"Ticket {self.ticket_id} nears its {self.metric} target, due {show_moment(self.due_at)}"


class SlaBreached(TimerFired, name="case.sla_breached"):
    def describe(self) -> str:
        return f"Ticket {self.ticket_id} breached its {self.metric} target, due {show_moment(self.due_at)}"


class SlaTargetMissed(TimerFired, name="case.sla_target_missed"):
    """A target that is not binding ran out, which is no breach."""

    def describe(self) -> str:
        due = show_moment(self.due_at)
        return f"Ticket {self.ticket_id} missed its non-binding {self.metric} target, due {due}"


class SlaEscalated(TimerFired, name="case.sla_escalated"):
    """A breach reached a rung of the contract's ladder."""

    to: Code
    escalation_id: UUID | None = None

    def describe(self) -> str:
        return f"The {self.metric} breach of ticket {self.ticket_id} went up to {self.to}"


class TimerLog(Part[Case]):
    def __init__(self, stream: Case) -> None:
        super().__init__(stream)
        self.fired: set[str] = set()
        self.missed: set[str] = set()
        """The breach keys of the targets whose miss was recorded."""
        self.known_since: dict[str, datetime] = {}
        self.came_from: dict[str, list[UUID]] = {}

    def apply(self, entry: Entry[Any]) -> None:
        match event := entry.event:
            case TicketLogged() if earlier := event.moved_from:
                self.known_since.setdefault(ticket_key(event.ticket_id), entry.recorded_at)
                self.came_from.setdefault(ticket_key(event.ticket_id), []).append(earlier)
            case TicketLogged():
                self.known_since[ticket_key(event.ticket_id)] = entry.recorded_at
            case CaseMoved():
                # The new account's terms may put a target in the past.
                self.known_since = dict.fromkeys(self.known_since, entry.recorded_at)
            case TimerFired():
                self.fired.add(event.timer)
                if isinstance(event, SlaBreached | SlaTargetMissed):
                    self.missed.add(breach_key(event.ticket_id, event.metric))


def watched_ticket(case: Case, key: str) -> TicketState | None:
    """The ticket, if it is open. Closing its case silences it until there is news of it."""
    entry = Tickets.of(case).latest.get(key)
    if entry is None or entry.event.is_closed:
        return None
    shelved = case.closing is not None and entry.originator_version < case.closing.originator_version
    return None if shelved else entry.event


def unfired_timers(
    ticket: TicketState, holders: Sequence[Case], contracts: Contracts, now: datetime
) -> list[Timer]:
    """Past and future ones, in order of time. `holders` are the cases that the ticket has been on.

    A target that ran out before both the ticket and its confirmed terms were on record is history, and has
    no timer, not even for a later rung of the ladder.
    """
    timers = timers_for(ticket, [version for version in contracts.versions if version.confirmed], now)
    if not timers:
        return []
    key, logs = ticket_key(ticket.ticket_id), [TimerLog.of(case) for case in holders]
    since = max(min(log.known_since[key] for log in logs), _covered_since(ticket, contracts))
    history = {
        timer.metric
        for timer in timers
        if timer.kind == "breach"
        and timer.at < since
        and not any(breach_key(timer.ticket_id, timer.metric) in log.missed for log in logs)
    }
    return [t for t in timers if t.metric not in history and not any(t.key in log.fired for log in logs)]


def _covered_since(ticket: TicketState, contracts: Contracts) -> datetime:
    covering = {version.id for version in contracts.versions if version.covers(ticket.opened_at)}
    confirmations: list[Entry[ContractRecorded | ContractConfirmed]] = [
        *(entry for entry in contracts.stream.entries(ContractRecorded) if entry.event.confirmed),
        *contracts.stream.entries(ContractConfirmed),
    ]
    return min(entry.recorded_at for entry in confirmations if entry.event.contract_id in covering)
