"""A contract's minimum credit, which holds for the sum of a month's credits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from domain.money import Money
from domain.sla.credits import Offered
from domain.sla.misses import Miss, rounded
from domain.sla.periods import Period


def raise_to_minimum(misses: Sequence[Miss], offered: Offered) -> None:
    """Before caps. What is added stays with a breach that was offered it, and else goes to the first."""
    for minimum, period, group in _months(misses, "raised"):
        if (short := Fraction(minimum.amount) - sum(miss.earned for miss in group)) <= 0:
            continue
        for miss in group:
            miss.top_up = min(short, max(Fraction(offered.get(miss.key, 0)) - miss.earned, Fraction(0)))
            short -= miss.top_up
        group[0].top_up += short
        for miss in (miss for miss in group if miss.top_up):
            miss.minimum = f"raised so that the credits from {period} reach the minimum of {minimum}"


def drop_under_minimum(misses: Sequence[Miss]) -> None:
    """After caps."""
    for minimum, period, group in _months(misses, "not_paid"):
        if rounded(sum((miss.amount for miss in group), Fraction(0)), minimum.unit) < minimum.amount:
            for miss in group:
                miss.amount = Fraction(0)
                miss.minimum = (
                    f"not paid, because the credits from {period} are under the minimum of {minimum}"
                )
                miss.note("under_minimum", f"The credit for {miss.subject} is {miss.minimum}.")


def _months(misses: Sequence[Miss], rule: str) -> Iterator[tuple[Money, Period, list[Miss]]]:
    groups: dict[tuple[Money, Period], list[Miss]] = defaultdict(list)
    for miss in misses:
        terms = miss.contract.terms
        if miss.earned and terms.minimum_credit and terms.under_minimum == rule:
            groups[terms.minimum_credit, terms.period(miss.day)].append(miss)
    for (minimum, period), group in groups.items():
        yield minimum, period, sorted(group, key=lambda miss: (miss.occurred_at, miss.key))
