"""Money that went out for a breach which has since been undone, renamed or made cheaper.

A period earns one credit, however its breaches come to be named or shared out. So until that money is
reversed, it covers what the period's other breaches are owed.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from uuid import UUID

from domain.moments import instant
from domain.sla.credits import Offered
from domain.sla.facts import Contract, contract_for
from domain.sla.misses import Miss, rounded
from domain.sla.periods import Period
from domain.sla.results import ENTERED, WITHOUT_A_TICKET


@dataclass(frozen=True)
class Credited:
    """A breach as it stood when its credit was proposed."""

    key: str
    case_id: UUID
    metric: str
    day: date


class DatedOffers(Mapping[str, Decimal], ABC):
    """What was offered or paid by breach key, where it is also known for which days."""

    @abstractmethod
    def lapsed(self, known: Collection[str], tickets: Collection[str], since: date) -> Iterator[Credited]:
        """Those whose keys are not `known`, though their tickets are gone or among the `tickets` judged."""


@dataclass(frozen=True)
class Cover:
    """A part of what was given for one breach, which is owed for another."""

    giver: str
    taker: str
    amount: Decimal


def lapsed(
    misses: Sequence[Miss],
    known: Collection[str],
    tickets: Collection[str],
    contracts: Sequence[Contract],
    offered: Offered,
) -> Iterator[Miss]:
    """For each credit whose breach is no longer there at all, a breach that earns nothing."""
    if not (misses and isinstance(offered, DatedOffers)):
        return
    since = min(period_of(miss).first for miss in misses)
    if any(contract.terms.measures_uptime or contract.terms.other_credits for contract in contracts):
        since = since.replace(year=since.year - 1, day=1)
    for one in offered.lapsed(known, tickets, since):
        if contract := contract_for(contracts, one.day):
            credit = None if one.metric == ENTERED else contract.terms.credit_for(one.metric)
            at = instant(one.day, contract.terms.zone)
            yield Miss(one.key, one.case_id, one.key, one.metric, "", "", contract, credit, [], one.day, at)


def still_capped(miss: Miss) -> bool:
    """Whether a lapsed breach's money goes on using up the caps. A retracted ticket's does not."""
    return miss.metric in WITHOUT_A_TICKET


def period_of(miss: Miss) -> Period:
    """The days over which its credit is worked out."""
    terms = miss.contract.terms
    if miss.metric == "uptime":
        return terms.period(miss.day, terms.uptime_period)
    if miss.credit:
        return miss.period(miss.credit)
    periods = (one.period for one in miss.contract.amounts if miss.entered and miss.day in one.period)
    return next(periods, terms.period(miss.day))


def covers(misses: Sequence[Miss], gone: Sequence[Miss], offered: Offered) -> list[Cover]:
    """Before caps. Each overpayment is used once, and only for what is owed for certain."""
    ordered = sorted([*misses, *gone], key=lambda miss: (miss.occurred_at, miss.key))
    left = {miss.key: _claim(miss) - offered.get(miss.key, Decimal(0)) for miss in ordered}
    # A row is rounded as a whole, so a share may be a cent over.
    givers = [miss for miss in ordered if left[miss.key] < -Decimal("0.01") and not miss.open_point]
    takers = [m for m in ordered if left[m.key] > 0 and m.exemption == "no" and m.contract.confirmed]
    lost, found = {miss.key for miss in gone}, []

    def is_one_breach(giver: Miss, taker: Miss) -> bool:
        is_same = giver.day == taker.occurred_on if giver.key in lost else giver.subject == taker.subject
        return is_same and giver.metric == taker.metric

    for is_near in (is_one_breach, _share_a_credit, _share_a_bill):
        for giver in givers:
            for taker in (one for one in takers if one.unit == giver.unit and is_near(giver, one)):
                if (part := min(-left[giver.key], left[taker.key])) > 0:
                    left[giver.key], left[taker.key] = left[giver.key] + part, left[taker.key] - part
                    found.append(Cover(giver.key, taker.key, part))
    return found


def _share_a_credit(giver: Miss, taker: Miss) -> bool:
    """A plain rate for each breach is no credit of a period: each breach is owed its own."""
    return taker.shared is not None and giver.metric == taker.metric and giver.day in period_of(taker)


def _share_a_bill(giver: Miss, taker: Miss) -> bool:
    is_for_the_month = taker.shared is not None or taker.contract.terms.minimum_credit
    return bool(is_for_the_month) and giver.day in taker.contract.terms.period(taker.day)


def _claim(miss: Miss) -> Decimal:
    return rounded(Fraction(miss.earned + miss.top_up), miss.unit)


def net_of(found: Sequence[Cover]) -> dict[str, Decimal]:
    """By key, what it takes, or less than nothing for what it gives."""
    net: dict[str, Decimal] = defaultdict(Decimal)
    for one in found:
        net[one.taker] += one.amount
        net[one.giver] -= one.amount
    return dict(net)


def moved(misses: Sequence[Miss], offered: Offered, found: Sequence[Cover]) -> Offered:
    """`offered` with each cover at its taker, so that a cap counts it once."""
    if not (net := net_of(found)):
        return offered
    keys = (miss.key for miss in misses if miss.key in net or miss.key in offered)
    return {key: offered.get(key, Decimal(0)) + net.get(key, Decimal(0)) for key in keys}
