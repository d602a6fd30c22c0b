"""What breaches earn before caps. The arithmetic is exact; only a row is rounded."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from math import floor

from domain.moments import day_of
from domain.money import plain
from domain.sla.clocks import TicketClock
from domain.sla.misses import Miss, scope_of, shown
from domain.sla.periods import MONTHS, Period, PeriodKind
from domain.sla.remedies import Credit
from domain.sla.schedule import TICK
from domain.sla.terms import Terms

Offered = Mapping[str, Decimal]
Price = tuple[Fraction, str]
"""An amount, and how it was worked out."""


def fee(terms: Terms, kind: PeriodKind) -> Price:
    if terms.annual_value is None:
        return Fraction(0), "an unknown fee"
    parts = 12 // MONTHS[kind]
    return Fraction(
        terms.annual_value.amount
    ) / parts, f"{terms.annual_value}{f' ÷ {parts}' if parts > 1 else ''}"


def percent_of_fee(percent: Decimal, terms: Terms, kind: PeriodKind) -> Price:
    amount, text = fee(terms, kind)
    return amount * Fraction(percent) / 100, f"{plain(percent)}% × {text}"


def percent_figure(figure: Fraction) -> Decimal:
    """Rounded down, so that a figure under a bound never shows as the bound."""
    return Decimal(floor(figure * 10_000)) / 10_000


def show_percent(figure: Fraction) -> str:
    return f"{plain(percent_figure(figure))}%"


def payable(miss: Miss) -> Credit | None:
    """The credit that this breach earns, if one can be worked out."""
    credit, terms = miss.credit, miss.contract.terms
    if credit is None or miss.exemption == "yes":
        return None
    needs_fee = credit.needs_fee or any(not cap.amount for cap in terms.caps)
    if (needs_fee and not terms.annual_value) or any(money.unit != terms.unit for money in credit.fixed_sums):
        miss.arithmetic = (
            "the terms lack an annual value in the credit's unit, so no amount can be worked out"
        )
        miss.note("incomplete_terms", f"For {miss.subject}, {miss.arithmetic}.")
        return None
    return credit


def price_tickets(
    misses: Sequence[Miss], kept: Sequence[TicketClock], as_of: datetime, offered: Offered
) -> None:
    """`kept` are the clocks that are on time. Where a credit has tiers, both are the whole account's."""
    tiered: dict[tuple[tuple[str, str], Period], list[Miss]] = defaultdict(list)
    for miss in misses:
        if (credit := payable(miss)) is None:
            continue
        if credit.percent_per_breach:
            price = percent_of_fee(credit.percent_per_breach, miss.contract.terms, credit.fee or "year")
            miss.earned, miss.arithmetic = price
        elif credit.amount_per_breach:
            miss.earned, miss.arithmetic = (
                Fraction(credit.amount_per_breach.amount),
                str(credit.amount_per_breach),
            )
        else:
            tiered[miss.scope, miss.period(credit)].append(miss)
    for (scope, period), group in tiered.items():
        on_time = sum(read.day in period and _scope(read) == scope for read in kept)
        for version in by_version(group):
            price = _price_period(version, len(group), on_time, period, as_of)
            share_out(price, version, group, offered)


def price_tier(figure: Fraction, measured: str, kind: PeriodKind, misses: Sequence[Miss]) -> Price:
    """The largest credit among the tiers that hold `figure`, for breaches under one version."""
    credit, terms = misses[0].credit, misses[0].contract.terms
    assert credit is not None
    prices = [
        (Fraction(tier.amount.amount), str(tier.amount))
        if tier.amount
        else percent_of_fee(tier.percent or Decimal(0), terms, credit.fee or kind)
        for tier in credit.tiers
        if tier.holds(figure)
    ]
    if not prices:
        for miss in misses:
            miss.note("no_tier", f"No tier of the credit covers {measured}.")
        return Fraction(0), f"{measured} is in no tier"
    amount, text = max(prices)
    return amount, f"{measured}: {text} = {shown(amount, terms.unit)}"


def by_version(misses: Sequence[Miss]) -> list[list[Miss]]:
    versions: dict[int, list[Miss]] = defaultdict(list)
    for miss in misses:
        versions[id(miss.contract)].append(miss)
    return list(versions.values())


def share_out(price: Price, misses: Sequence[Miss], whole_period: Sequence[Miss], offered: Offered) -> None:
    """Shares a period's credit by weight. A breach keeps what was already offered, and the rest is shared."""
    weight = sum(miss.weight for miss in misses)
    left = price[0] * weight / sum(miss.weight for miss in whole_period)
    for miss in sorted(misses, key=lambda miss: -Fraction(offered.get(miss.key, 0)) / miss.weight):
        miss.earned = min(left, max(Fraction(offered.get(miss.key, 0)), left * miss.weight / weight))
        miss.shared, miss.arithmetic = price
        left, weight = left - miss.earned, weight - miss.weight


def _price_period(
    misses: Sequence[Miss], breaches: int, on_time: int, period: Period, as_of: datetime
) -> Price:
    credit, terms = misses[0].credit, misses[0].contract.terms
    assert credit is not None
    kind = credit.period or "month"
    if credit.tiers_by == "breaches":
        counted = f"{breaches} breach{'es' if breaches > 1 else ''} from {period}"
        return price_tier(Fraction(breaches), counted, kind, misses)
    attainment = Fraction(100 * on_time, on_time + breaches)
    measured = f"attainment of {show_percent(attainment)} ({on_time} of {on_time + breaches}) from {period}"
    # Attainment can still rise, and a credit cannot be taken back.
    if day_of(as_of + TICK, terms.zone) <= period.last:
        for miss in misses:
            miss.note("period_open", f"The credit depends on attainment, which is known after {period.last}.")
        return Fraction(0), f"{measured} so far; nothing is owed until the period ends"
    return price_tier(attainment, measured, kind, misses)


def _scope(read: TicketClock) -> tuple[str, str]:
    return scope_of(read.clock.metric, read.book.credit_for(read.clock.metric, read.clock.priority))
