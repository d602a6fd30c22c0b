"""Caps hold across an account's cases: what was offered counts first, then breaches in order of time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction

from domain.sla.credits import Offered, fee, percent_of_fee
from domain.sla.misses import Miss, rounded, shown
from domain.sla.periods import Period
from domain.sla.remedies import Cap


@dataclass(frozen=True)
class _Pool:
    """The breaches that one cap adds up."""

    scope: tuple[str, str] | None
    period: Period
    unit: str | None

    def holds(self, miss: Miss) -> bool:
        return miss.day in self.period and self.scope in (None, miss.scope) and self.unit == miss.unit


def apply_caps(misses: Sequence[Miss], offered: Offered) -> None:
    alike = {_situation(miss): miss for miss in misses if miss.earned}
    limits = {situation: list(_limits(miss)) for situation, miss in alike.items()}
    pools = {pool for found in limits.values() for pool, _, _ in found}
    already = [(miss, Fraction(offered[miss.key])) for miss in misses if miss.key in offered]
    used = {
        pool: sum((amount for miss, amount in already if pool.holds(miss)), Fraction(0)) for pool in pools
    }
    rows: dict[tuple[object, ...], Fraction] = defaultdict(Fraction)
    for miss in sorted(misses, key=lambda miss: (miss.occurred_at, miss.key)):
        own = Fraction(offered.get(miss.key, 0))
        miss.amount = miss.earned
        for pool, limit, cap in limits.get(_situation(miss), ()):
            room = own + max(limit - used[pool], Fraction(0))
            if room < _payable(miss, rows[miss.row]):
                clause = f" (clause {cap.clause})" if cap.clause else ""
                miss.amount, miss.cap = (
                    room,
                    f"the cap of {shown(limit, miss.unit)} for {pool.period}{clause}",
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


def _situation(miss: Miss) -> tuple[int, int, date]:
    return id(miss.contract), id(miss.credit), miss.day


def _limits(miss: Miss) -> Iterator[tuple[_Pool, Fraction, Cap]]:
    terms = miss.contract.terms
    for scope, caps in ((miss.scope, miss.credit.all_caps if miss.credit else ()), (None, terms.caps)):
        for cap in caps:
            if cap.amount:
                limit = Fraction(cap.amount.amount)
            elif cap.percent:
                limit = percent_of_fee(cap.percent, terms, cap.period)[0]
            else:
                limit = fee(terms, "year")[0] * (cap.days or 0) / 365
            pool = _Pool(scope, Period.around(miss.day, cap.period, terms.starts), miss.unit)
            yield pool, Fraction(rounded(limit, miss.unit)), cap
