"""Caps hold across an account's cases: what was offered counts first, then breaches in order of time."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction

from domain.sla.credits import Offered, caps_on
from domain.sla.fees import cap_limit, twelve_months_to
from domain.sla.misses import Miss, rounded, shown
from domain.sla.periods import Period
from domain.sla.remedies import Cap


@dataclass(frozen=True)
class _Pool:
    """The breaches that one cap adds up."""

    scope: tuple[str, str] | None
    resource: str | None
    period: Period | None
    """None for a cap on one outage or ticket, which `incident` names."""
    incident: Hashable
    unit: str | None

    def holds(self, miss: Miss) -> bool:
        is_in = miss.day in self.period if self.period else _incident(miss) == self.incident
        is_own = self.scope in (None, miss.scope) and self.resource in (None, miss.resource)
        return is_in and is_own and self.unit == miss.unit


def apply_caps(misses: Sequence[Miss], offered: Offered) -> None:
    alike = {_situation(miss): miss for miss in misses if miss.earned}
    already = [(miss, Fraction(offered[miss.key])) for miss in misses if miss.key in offered]
    paid_days = {miss.day for miss, _ in already}
    limits = {situation: list(_limits(miss, paid_days)) for situation, miss in alike.items()}
    pools = {pool for found in limits.values() for pool, _, _ in found}
    used = {
        pool: sum((amount for miss, amount in already if pool.holds(miss)), Fraction(0)) for pool in pools
    }
    rows: dict[tuple[object, ...], Fraction] = defaultdict(Fraction)
    for miss in sorted(misses, key=lambda miss: (miss.occurred_at, miss.key)):
        own = Fraction(offered.get(miss.key, 0))
        miss.amount = miss.earned + miss.top_up
        for pool, limit, cap in limits.get(_situation(miss), ()):
            room = own + max(limit - used[pool], Fraction(0))
            if room < _payable(miss, rows[miss.row]):
                clause = f" (clause {cap.clause})" if cap.clause else ""
                miss.amount, miss.cap = (
                    room,
                    f"the cap of {shown(limit, miss.unit)} for {pool.period or miss.subject}{clause}",
                )
        if miss.cap:
            miss.note("cap_reached", f"The credit for {miss.subject} is lowered by {miss.cap}.")
        payable = _payable(miss, rows[miss.row])
        rows[miss.row] += miss.amount
        for pool in pools:
            if payable > own and pool.holds(miss):
                used[pool] += payable - own


def _payable(miss: Miss, before: Fraction) -> Fraction:
    """What it adds to its rounded row. A cap counts that, or rows rounded up would together pass it."""
    return Fraction(rounded(before + miss.amount, miss.unit) - rounded(before, miss.unit))


def _incident(miss: Miss) -> Hashable:
    return miss.interruption or miss.subject


def _situation(miss: Miss) -> Hashable:
    """Breaches in one situation have the same limits."""
    is_alone = any(cap.period == "breach" for cap, _ in caps_on(miss))
    return id(miss.contract), id(miss.credit), miss.day, miss.resource, is_alone and _incident(miss)


def _limits(miss: Miss, paid_days: set[date]) -> Iterator[tuple[_Pool, Fraction, Cap]]:
    terms, own = miss.contract.terms, len(miss.credit.all_caps) if miss.credit else 0
    for index, (cap, resource) in enumerate(caps_on(miss)):
        scope, limit = miss.scope if index < own else None, rounded(cap_limit(cap, miss, resource), miss.unit)
        periods: list[Period | None] = [None]
        if cap.period == "12_months":
            # News of an earlier breach must also fit into the 12 months before each later one that was paid.
            windows = map(twelve_months_to, sorted({miss.day, *paid_days}))
            periods = [window for window in windows if miss.day in window]
        elif cap.period != "breach":
            periods = [terms.period(miss.day, cap.period)]
        for period in periods:
            pool = _Pool(scope, resource, period, None if period else _incident(miss), miss.unit)
            yield pool, Fraction(limit), cap
