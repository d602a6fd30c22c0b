"""From a case's facts and the account's contracts to clocks, breaches and credits."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from domain.moments import day_of, instant, show_moment
from domain.names import code_key, ticket_key
from domain.sla.caps import apply_caps
from domain.sla.claims import note_claim_window
from domain.sla.clocks import TicketClock, breach_key, read_clocks
from domain.sla.credits import Offered, price_tickets
from domain.sla.downtime import clipped, days_of, measured_around, span_of
from domain.sla.entered import entered_misses
from domain.sla.exclusions import summed_up, triggered
from domain.sla.facts import CaseFacts, Contract, Outage, Ruling, contract_for
from domain.sla.minimums import drop_under_minimum, raise_to_minimum
from domain.sla.misses import Miss
from domain.sla.open_points import doubt_the_dependent, open_points, pooled_over
from domain.sla.overpaid import Cover, covers, lapsed, moved, net_of, still_capped
from domain.sla.periods import Period
from domain.sla.results import (
    RULES_VERSION,
    WITHOUT_A_TICKET,
    Assessment,
    Breach,
    Clock,
    Notice,
    Row,
    Total,
    TriggeredExclusion,
)
from domain.sla.rows import tabulate, totals
from domain.sla.rulebook import Rulebooks
from domain.sla.schedule import DAY
from domain.sla.shares import excused, tolerated
from domain.sla.tickets import Ticket
from domain.sla.uptime import uptime_misses

__all__ = [
    "RULES_VERSION",
    "Assessment",
    "Breach",
    "CaseFacts",
    "Clock",
    "Contract",
    "Notice",
    "Outage",
    "Row",
    "Ruling",
    "Total",
    "TriggeredExclusion",
    "assess",
    "assess_together",
    "breach_key",
    "contract_for",
]

# No cap or tier looks further than a contract year, plus a quarter that straddles its end.
_REACH = timedelta(days=366 + 92)


@dataclass
class Pricing:
    books: Rulebooks
    as_of: datetime
    offered: Offered
    cases: list[CaseFacts] = field(default_factory=list)
    clocks: list[TicketClock] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)
    uncovered: list[Ticket] = field(default_factory=list)
    alerts: list[tuple[Miss, Notice]] = field(default_factory=list)
    is_whole: bool = False
    """Whether it has all the cases that bear on its breaches' periods."""
    covers: list[Cover] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)
    _kept: list[tuple[TicketClock, CaseFacts]] = field(default_factory=list)

    def add(self, case: CaseFacts, tickets: Iterable[Ticket], *, credited_only: bool = False) -> None:
        """Reads the clocks. A ticket that an earlier case brought is skipped, so that it earns once."""
        self.cases.append(case)
        for ticket in tickets:
            book, key = self.books.at(ticket.opened_at), ticket_key(ticket.ticket_id)
            if key in self._seen or (book and instant(ticket.opened_at, book.zone) > self.as_of):
                continue
            self._seen.add(key)
            if book is None:
                self.uncovered.append(ticket)
                continue
            for read in read_clocks(
                ticket, book, self.as_of, book.credited if credited_only else book.metrics
            ):
                self.clocks.append(read)
                if read.clock.breached:
                    self.misses.append(Miss.of(read, case))
                else:
                    self._kept.append((read, case))

    def price(self) -> None:
        # A clock that still runs counts as on time, so that a credit for attainment can only grow.
        on_time = [
            r for r in self.clocks if r.clock.binding and r.clock.status not in ("breached", "unknown")
        ]
        undone: list[Miss] = []
        if excuses := tolerated(self.clocks, self.as_of):
            self.clocks = [excused(r, excuses[r.key]) if r.key in excuses else r for r in self.clocks]
            undone += (miss for miss in self.misses if miss.key in excuses and miss.key in self.offered)
            self.misses = [miss for miss in self.misses if miss.key not in excuses]
        price_tickets(self.misses, on_time, self.as_of, self.offered)
        outages, self.alerts = uptime_misses(self.cases, self.books.contracts, self.as_of, self.offered)
        self.misses += (*outages, *entered_misses(self.books.contracts, self.as_of))
        raise_to_minimum(self.misses, self.offered)
        if self.misses:
            # A correction undid the breach, but the money went out and still uses up the cap.
            undone += (Miss.of(read, case) for read, case in self._kept if read.key in self.offered)
            self._cap([*self.misses, *undone])
        drop_under_minimum(self.misses)
        doubt_the_dependent(self.misses)

    def _cap(self, misses: list[Miss]) -> None:
        if not self.is_whole:
            apply_caps(misses, self.offered)
            return
        known = {miss.key for miss in misses}
        gone = list(lapsed(self.misses, known, self._seen, self.books.contracts, self.offered))
        self.covers = covers(misses, gone, self.offered)
        counted = [*misses, *filter(still_capped, gone)]
        apply_caps(counted, moved(counted, self.offered, self.covers))

    def clocks_around(self, days: Collection[Period]) -> Iterator[TicketClock]:
        """Those that are counted together with the tickets of these days."""
        for read in self.clocks:
            if read.clock.breached is None and (pool := pooled_over(read)) and any(map(pool.overlaps, days)):
                yield read

    def outages_around(self, days: Period) -> Iterator[Outage]:
        """Those whose downtime is added up with that of these days."""
        contracts = self.books.contracts
        span = measured_around(contracts, days).span(contracts[-1].terms.zone if contracts else UTC)
        outages = (outage for case in self.cases for outage in case.outages)
        spans = ((outage, span_of(outage, self.as_of)) for outage in outages)
        return (
            outage for outage, own in spans if clipped(own, span) or span[0] <= own[0] == own[1] < span[1]
        )


def assess(
    case: CaseFacts,
    contracts: Sequence[Contract],
    as_of: datetime,
    *,
    others: Callable[[], Iterable[CaseFacts]],
    offered: Mapping[str, Decimal],
) -> Assessment:
    """Reads the case's clocks at `as_of`, and prices its breaches.

    `contracts` are the account's versions in recorded order. `others` gives its other cases, and is called
    only if a cap, a tier or an outage needs them. `offered` is what was offered or paid, by breach key.
    """
    return assess_together([case], contracts, as_of, others=others, offered=offered)[0]


def assess_together(
    cases: Sequence[CaseFacts],
    contracts: Sequence[Contract],
    as_of: datetime,
    *,
    others: Callable[[], Iterable[CaseFacts]],
    offered: Mapping[str, Decimal],
) -> list[Assessment]:
    """As `assess` for each of these cases, which share no ticket, but the account is priced only once."""
    pricing, spans = Pricing(Rulebooks(contracts), instant(as_of), offered), []
    for case in cases:
        first, known = len(pricing.clocks), len(pricing.uncovered)
        pricing.add(case, case.tickets)
        spans.append((slice(first, len(pricing.clocks)), pricing.uncovered[known:]))
    _add_other_cases(pricing, cases, others)
    pricing.price()
    misses: dict[object, list[Miss]] = defaultdict(list)
    for miss in pricing.misses:
        misses[miss.case_id].append(miss)
    return [
        _assessment(pricing, case, pricing.clocks[own], uncovered, misses[case.case_id])
        for case, (own, uncovered) in zip(cases, spans, strict=True)
    ]


def _assessment(
    pricing: Pricing,
    case: CaseFacts,
    clocks: Sequence[TicketClock],
    uncovered: Sequence[Ticket],
    misses: Sequence[Miss],
) -> Assessment:
    contracts, as_of = pricing.books.contracts, pricing.as_of
    notices = [
        Notice(
            code="no_terms",
            message=f"No contract terms cover {ticket.ticket_id}, opened {show_moment(ticket.opened_at)}.",
            ticket_id=ticket.ticket_id,
        )
        for ticket in uncovered
    ]
    notices += (notice for read in clocks for notice in _clock_notices(read))
    for miss in misses:
        note_claim_window(miss, case.claimed_at, as_of)
        notices += miss.notices
    notices += (notice for miss, notice in pricing.alerts if miss.case_id == case.case_id)
    rows, breaches = tabulate(misses, case.claimed_at)
    pooled = [m for m in misses if m.metric in WITHOUT_A_TICKET or _depends_on_other_cases(m)]
    net = net_of(pricing.covers) if pooled else {}
    beside = pricing.clocks_around({Period(m.day, m.day) for m in pooled}) if pooled else ()
    relied_on = [*(miss.contract for miss in misses), *(read.book.contract for read in clocks)]
    if not relied_on:
        relied_on = [current] if (current := contract_for(contracts, as_of)) else list(contracts[-1:])
    return Assessment(
        rows=tuple(rows),
        clocks=tuple(read.clock for read in clocks),
        breaches=tuple(breaches),
        exclusions=_exclusions(case, misses, relied_on),
        notices=tuple(dict.fromkeys(notices)),
        totals=tuple(totals(rows)),
        covered={miss.key: net[miss.key] for miss in misses if miss.key in net},
        open_points=open_points(
            contracts,
            _days_of(case, misses, as_of),
            as_of,
            clocks=(*clocks, *beside),
            outages=(
                *case.outages,
                *(pricing.outages_around(days_of(case.outages, as_of)) if case.outages else ()),
            ),
            misses=misses,
        ),
    )


def _days_of(case: CaseFacts, misses: Sequence[Miss], as_of: datetime) -> list[date]:
    """Those whose terms the case rests on. One with no ticket or outage yet rests on today's."""
    days = [*(ticket.opened_at for ticket in case.tickets), *(miss.day for miss in misses)]
    days += (outage.started_at for outage in case.outages if not outage.excluded)
    return [day for day in days if instant(day) <= as_of + DAY] or [as_of]


def _add_other_cases(
    pricing: Pricing, cases: Sequence[CaseFacts], others: Callable[[], Iterable[CaseFacts]]
) -> None:
    days = [miss.day for miss in pricing.misses if _depends_on_other_cases(miss)]
    contracts, own = pricing.books.contracts, {case.case_id for case in cases}
    days += (one.period.first for c in contracts[:1] for one in c.amounts if one.case_id in own)
    if any(contract.terms.measures_uptime for contract in contracts):
        days += (
            day_of(moment)
            for case in cases
            for o in case.outages
            for moment in (o.started_at, o.ended_at or pricing.as_of)
        )
    if days:
        pricing.is_whole = True
        first, last = min(days) - _REACH, max(days) + _REACH
        for other in others():
            if other.case_id not in own:
                near = (ticket for ticket in other.tickets if first <= day_of(ticket.opened_at) <= last)
                pricing.add(other, near, credited_only=True)


def _depends_on_other_cases(miss: Miss) -> bool:
    terms = miss.contract.terms
    if miss.credit is None or miss.exemption == "yes":
        return any(target.share_percent for target in terms.targets)
    return bool(miss.credit.tiers or miss.credit.all_caps) or terms.pools_all_credits


def _clock_notices(read: TicketClock) -> Iterator[Notice]:
    clock, name = read.clock, read.clock.ticket_id
    if read.excuse:
        yield read.excuse
    elif clock.status == "missed":
        clause = f" (clause {clock.clause})" if clock.clause else ""
        message = (
            f"{name} missed its {clock.metric} target{clause}, which is not binding and earns no credit."
        )
        yield Notice(code="non_binding_target_missed", message=message, ticket_id=name)
    if read.gap == "unmapped_priority":
        message = f"The terms do not know the priority {clock.priority!r} of {name}. Map it under priorities."
        yield Notice(code="unmapped_priority", message=message, ticket_id=name)
    if read.gap == "no_calendar":
        message = f"The {clock.metric} target of {name} is in business time, but names no calendar."
        yield Notice(code="incomplete_terms", message=message, ticket_id=name)


def _exclusions(
    case: CaseFacts, misses: Iterable[Miss], contracts: Iterable[Contract]
) -> tuple[TriggeredExclusion, ...]:
    """Each once: as it stands for the breaches, or else under the first version that triggers it."""
    breached = {miss.subject: miss.contract for miss in misses}
    found = summed_up({id: triggered(case, contract, subject=id) for id, contract in breached.items()})
    for contract in {id(contract): contract for contract in contracts}.values():
        for exclusion in triggered(case, contract):
            found.setdefault(code_key(exclusion.id), exclusion)
    return tuple(found.values())
