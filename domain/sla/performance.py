"""An account's service levels over one period: the figures of a monthly report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from fractions import Fraction

from pydantic import Field

from domain.model import Model
from domain.moments import Moment, day_of, instant
from domain.money import Number
from domain.names import ticket_key
from domain.sla.assessment import Pricing
from domain.sla.clocks import TicketClock
from domain.sla.credits import percent_figure
from domain.sla.downtime import Downtime, resources_of
from domain.sla.facts import CaseFacts, Contract, contract_for
from domain.sla.periods import Period
from domain.sla.results import OpenPoint, Row, Total
from domain.sla.rows import totals
from domain.sla.statement import by_case, points_in, priced
from domain.sla.tickets import Ticket


class Attainment(Model):
    metric: str
    priority: str | None
    binding: bool
    met: int
    missed: int
    open: int
    unknown: int
    percent: Number | None = Field(description="Met, of those met or missed; rounded down.")


class Incident(Model):
    ticket_id: str
    priority: str | None
    opened_at: Moment
    resolved_at: Moment | None
    missed: tuple[str, ...] = Field(description="The metrics whose targets it missed.")


class Performance(Model):
    first: date
    last: date
    tickets: int = Field(description="Opened in the period.")
    resolved: int = Field(description="Of those, the ones with a time of resolution.")
    mean_minutes_to_resolve: int | None = Field(description="Round the clock, where both times are known.")
    attainment: tuple[Attainment, ...]
    uptime_percent: Number | None = Field(
        description="The worst resource's. Null if the terms measure no uptime."
    )
    rows: tuple[Row, ...]
    carried_over: tuple[Row, ...] = Field(description="Earlier tickets whose targets ran out in this period.")
    totals: tuple[Total, ...] = Field(description="Of `rows` and `carried_over`.")
    incidents: tuple[Incident, ...]
    open_points: tuple[OpenPoint, ...] = Field((), description="Why the credits are incomplete, if they are.")


def performance(
    cases: Sequence[CaseFacts],
    contracts: Sequence[Contract],
    period: Period,
    as_of: datetime,
    offered: Mapping[str, Decimal],
) -> Performance:
    """Covers the tickets opened in `period`, as they stood at `as_of`. `cases` are all of the account's."""
    as_of = instant(as_of)
    pricing = priced(cases, contracts, as_of, offered)
    rows, _ = by_case(cases, (miss for miss in pricing.misses if miss.day in period))
    overrun = {read.key for read in pricing.clocks if _overran_into(period, read)}
    carried_over, _ = by_case(cases, (miss for miss in pricing.misses if miss.key in overrun))
    incidents = _incidents(period, pricing)
    resolved = [(incident.opened_at, incident.resolved_at) for incident in incidents if incident.resolved_at]
    waits = [
        instant(end) - instant(start)
        for start, end in resolved
        if isinstance(start, datetime) and isinstance(end, datetime)
    ]
    contract = contract_for(contracts, period.last) or contract_for(contracts, period.first)
    uptime = None
    if contract and (terms := contract.terms).measures_uptime:
        outages = [outage for case in cases for outage in case.outages]
        downtimes = (Downtime(outages, as_of, terms, resource) for resource in resources_of(terms))
        uptime = percent_figure(min(downtime.percent_up(period) for downtime in downtimes))
    return Performance(
        first=period.first,
        last=period.last,
        tickets=len(incidents),
        resolved=len(resolved),
        mean_minutes_to_resolve=round(sum(wait / timedelta(minutes=1) for wait in waits) / len(waits))
        if waits
        else None,
        attainment=_attainment(read for read in pricing.clocks if read.day in period),
        uptime_percent=uptime,
        rows=tuple(rows),
        carried_over=tuple(carried_over),
        totals=tuple(totals([*rows, *carried_over])),
        incidents=tuple(incidents),
        open_points=points_in(period, pricing),
    )


def _overran_into(period: Period, read: TicketClock) -> bool:
    # A stated response time is known from the start, so the ticket's own period has its breach.
    stated = read.clock.metric == "response" and read.ticket.response_time_h is not None
    overdue_at = read.deadlines.overdue_at
    if stated or overdue_at is None or read.day >= period.first:
        return False
    return day_of(overdue_at, read.book.zone) in period


def _incidents(period: Period, pricing: Pricing) -> list[Incident]:
    as_of, missed = pricing.as_of, defaultdict(list)
    for read in pricing.clocks:
        if read.clock.status in ("breached", "missed"):
            missed[read.clock.ticket_id].append(read.clock.metric)
    found: dict[str, Incident] = {}
    for ticket in (ticket for case in pricing.cases for ticket in case.tickets):
        contract = contract_for(pricing.books.contracts, ticket.opened_at)
        zone = contract.terms.zone if contract else UTC
        if day_of(ticket.opened_at, zone) in period and instant(ticket.opened_at, zone) <= as_of:
            later = [change for change in ticket.priority_changes if instant(change.at, zone) > as_of]
            incident = Incident(
                ticket_id=ticket.ticket_id,
                priority=min(later, key=lambda c: instant(c.at, zone)).previous if later else ticket.priority,
                opened_at=ticket.opened_at,
                resolved_at=_resolved_by(as_of, ticket, zone),
                missed=tuple(missed[ticket.ticket_id]),
            )
            found.setdefault(ticket_key(ticket.ticket_id), incident)
    return sorted(found.values(), key=lambda incident: (instant(incident.opened_at), incident.ticket_id))


def _resolved_by(as_of: datetime, ticket: Ticket, zone: tzinfo) -> date | None:
    """The resolution that stood at `as_of`, even if the ticket was reopened afterwards."""
    for resolved, reopened in ticket.reopenings:
        if instant(resolved, zone) <= as_of < instant(reopened, zone):
            return resolved
    return ticket.resolved_at if ticket.resolved_at and instant(ticket.resolved_at, zone) <= as_of else None


def _attainment(reads: Iterable[TicketClock]) -> tuple[Attainment, ...]:
    counts: dict[tuple[str, str, bool], Counter[str]] = defaultdict(Counter)
    for read in reads:
        counts[read.clock.metric, read.clock.priority or "", read.clock.binding][read.clock.status] += 1
    lines = []
    for (metric, priority, binding), count in sorted(counts.items()):
        met, missed = count["met"], count["breached"] + count["missed"]
        lines.append(
            Attainment(
                metric=metric,
                priority=priority or None,
                binding=binding,
                met=met,
                missed=missed,
                open=count["running"] + count["paused"],
                unknown=count["unknown"],
                percent=percent_figure(Fraction(100 * met, met + missed)) if met + missed else None,
            )
        )
    return tuple(lines)
