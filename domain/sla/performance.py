"""An account's service levels over one period: the figures of a monthly report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

from pydantic import Field

from domain.model import Model
from domain.moments import day_of, instant
from domain.money import Number
from domain.names import ticket_key
from domain.sla.clocks import TicketClock
from domain.sla.credits import percent_figure
from domain.sla.facts import CaseFacts, Contract, contract_for
from domain.sla.periods import Period
from domain.sla.pricing import Pricing
from domain.sla.results import Row, Total
from domain.sla.rows import tabulate, totals
from domain.sla.rulebook import Rulebooks
from domain.sla.tickets import Ticket
from domain.sla.uptime import Downtime


class Attainment(Model):
    metric: str
    priority: str | None
    binding: bool
    met: int
    missed: int
    open: int
    unknown: int
    percent: Number | None = Field(description="Met, of those met or missed; rounded down.")


class Performance(Model):
    first: date
    last: date
    tickets: int = Field(description="Opened in the period.")
    resolved: int = Field(description="Of those, the ones with a time of resolution.")
    mean_minutes_to_resolve: int | None = Field(description="Round the clock, where both times are known.")
    attainment: tuple[Attainment, ...]
    uptime_percent: Number | None = Field(description="Null unless the terms measure uptime.")
    rows: tuple[Row, ...]
    totals: tuple[Total, ...]


def performance(
    cases: Sequence[CaseFacts],
    contracts: Sequence[Contract],
    period: Period,
    as_of: datetime,
    offered: Mapping[str, Decimal],
) -> Performance:
    """Covers the tickets opened in `period`, as they stood at `as_of`. `cases` are all of the account's."""
    as_of = instant(as_of)
    pricing = Pricing(Rulebooks(contracts), as_of, offered)
    for case in cases:
        pricing.add(case, case.tickets)
    pricing.price()
    by_case = defaultdict(list)
    for miss in pricing.misses:
        if miss.day in period:
            by_case[miss.case_id].append(miss)
    rows = [row for case in cases for row in tabulate(by_case[case.case_id], case.claimed_at)[0]]
    tickets = _opened_in(period, cases, contracts, as_of)
    resolved = [
        (t.opened_at, t.resolved_at) for t in tickets if t.resolved_at and instant(t.resolved_at) <= as_of
    ]
    waits = [
        instant(end) - instant(start)
        for start, end in resolved
        if isinstance(start, datetime) and isinstance(end, datetime)
    ]
    contract = contract_for(contracts, period.last) or contract_for(contracts, period.first)
    uptime = None
    if contract and (contract.terms.uptime or contract.terms.credit_for("uptime")):
        downtime = Downtime((outage for case in cases for outage in case.outages), as_of)
        uptime = percent_figure(downtime.percent_up(period, contract.terms))
    return Performance(
        first=period.first,
        last=period.last,
        tickets=len(tickets),
        resolved=len(resolved),
        mean_minutes_to_resolve=round(sum(wait / timedelta(minutes=1) for wait in waits) / len(waits))
        if waits
        else None,
        attainment=_attainment(read for read in pricing.clocks if read.day in period),
        uptime_percent=uptime,
        rows=tuple(rows),
        totals=tuple(totals(rows)),
    )


def _opened_in(
    period: Period, cases: Sequence[CaseFacts], contracts: Sequence[Contract], as_of: datetime
) -> list[Ticket]:
    found: dict[str, Ticket] = {}
    for ticket in (ticket for case in cases for ticket in case.tickets):
        contract = contract_for(contracts, ticket.opened_at)
        zone = contract.terms.zone if contract else UTC
        if day_of(ticket.opened_at, zone) in period and instant(ticket.opened_at, zone) <= as_of:
            found.setdefault(ticket_key(ticket.ticket_id), ticket)
    return list(found.values())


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
