"""All that an account is owed for a span of days, whichever cases its breaches are on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

from domain.model import Model
from domain.moments import day_of, instant
from domain.sla.assessment import Pricing
from domain.sla.facts import CaseFacts, Contract
from domain.sla.misses import Miss
from domain.sla.open_points import open_points
from domain.sla.periods import Period, months_after, months_between
from domain.sla.results import Breach, OpenPoint, Row, Total
from domain.sla.rows import tabulate, totals
from domain.sla.rulebook import Rulebooks
from domain.sla.schedule import DAY


class CaseBreach(Breach):
    case_id: UUID


class Statement(Model):
    rows: tuple[Row, ...]
    breaches: tuple[CaseBreach, ...]
    totals: tuple[Total, ...]
    open_points: tuple[OpenPoint, ...]


def statement(
    cases: Sequence[CaseFacts],
    contracts: Sequence[Contract],
    period: Period,
    as_of: datetime,
    offered: Mapping[str, Decimal],
) -> Statement:
    """For the tickets opened and the downtime begun in `period`. `cases` are the account's, if it has any."""
    pricing = priced(cases, contracts, as_of, offered)
    rows, breaches = by_case(cases, (miss for miss in pricing.misses if miss.day in period))
    return Statement(
        rows=tuple(rows),
        breaches=tuple(breaches),
        totals=tuple(totals(rows)),
        open_points=points_in(period, pricing),
    )


def priced(
    cases: Sequence[CaseFacts], contracts: Sequence[Contract], as_of: datetime, offered: Mapping[str, Decimal]
) -> Pricing:
    pricing = Pricing(Rulebooks(contracts), instant(as_of), offered, is_whole=True)
    for case in cases:
        pricing.add(case, case.tickets)
    pricing.price()
    return pricing


def by_case(cases: Sequence[CaseFacts], misses: Iterable[Miss]) -> tuple[list[Row], list[CaseBreach]]:
    claims = {case.case_id: case.claimed_at for case in cases}
    groups: dict[UUID, list[Miss]] = defaultdict(list, {case_id: [] for case_id in claims})
    for miss in misses:
        groups[miss.case_id].append(miss)
    rows, breaches = list[Row](), list[CaseBreach]()
    for case_id, group in groups.items():
        own_rows, own = tabulate(group, claims.get(case_id))
        rows += own_rows
        breaches += (CaseBreach(**dict(breach), case_id=case_id) for breach in own)
    return rows, breaches


def points_in(period: Period, pricing: Pricing) -> tuple[OpenPoint, ...]:
    """The days before an account's first terms lack nothing, unless it raised a ticket in them."""
    contracts, as_of = pricing.books.contracts, pricing.as_of
    zone = contracts[-1].terms.zone if contracts else UTC
    since = min((contract.first_day for contract in contracts), default=date.min)
    first, last = max(period.first, since), min(period.last, day_of(as_of, zone))
    # Nothing can change between these days: every period of a credit holds the first of a month, or an end.
    ends = (c.terms.ends + DAY for c in contracts if c.terms.ends and c.terms.ends < last)
    firsts = (months_after(first.replace(day=1), n) for n in range(1, months_between(first, last) + 2))
    changes = {first, last, *ends, *firsts, *(contract.first_day for contract in contracts)}
    days = sorted(day for day in changes if first <= day <= last)
    days += (ticket.opened_at for ticket in pricing.uncovered if day_of(ticket.opened_at, zone) in period)
    return open_points(
        contracts,
        days,
        as_of,
        clocks=(*(read for read in pricing.clocks if read.day in period), *pricing.clocks_around([period])),
        outages=pricing.outages_around(period),
        misses=[miss for miss in pricing.misses if miss.day in period],
    )
