"""Uptime from recorded outages, and the credits for it. Outages that overlap count once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from fractions import Fraction
from math import ceil, floor

from domain.moments import day_of, instant
from domain.money import plain
from domain.names import ticket_key
from domain.sla.credits import Offered, Price, by_version, fee, payable, price_tier, share_out, show_percent
from domain.sla.durations import parse_duration
from domain.sla.exclusions import triggered
from domain.sla.facts import CaseFacts, Contract, Outage, contract_for
from domain.sla.misses import Miss, rounded, shown
from domain.sla.periods import Period, PeriodKind
from domain.sla.remedies import Credit
from domain.sla.results import Notice
from domain.sla.schedule import DAY, TICK, ZERO, Span, length, union, without
from domain.sla.terms import Terms

_HOUR = timedelta(hours=1)
_HOUR_COUNTS: dict[str, Callable[[Fraction], Fraction | int]] = {
    "exact": Fraction,
    "completed": floor,
    "started": ceil,
}


class Downtime:
    """When the service was down, up to `as_of`."""

    def __init__(self, outages: Iterable[Outage], as_of: datetime) -> None:
        spans = [(outage.excluded, _span(outage, as_of)) for outage in outages]
        self.excluded = union(span for excluded, span in spans if excluded)
        down = union(span for excluded, span in spans if not excluded)
        self.spans = [part for span in down for part in without(span, self.excluded)]

    def percent_up(self, period: Period, terms: Terms) -> Fraction:
        """Over the days of the period that the terms cover. The rest of an unfinished period counts as up."""
        window = _window(period, terms)
        total = length([window])
        if terms.uptime and terms.uptime.excluded_time == "leaves_the_period":
            total -= _overlap(self.excluded, window)
        return 100 - 100 * _ratio(_overlap(self.spans, window), total) if total > ZERO else Fraction(100)

    def earning(self, credit: Credit | None) -> list[Span]:
        """The continuous stretches that are long enough to count."""
        least = (
            parse_duration(credit.outage_longer_than).length if credit and credit.outage_longer_than else ZERO
        )
        return [(start, end) for start, end in self.spans if end - start > least]


def period_kind(terms: Terms) -> PeriodKind:
    credit = terms.credit_for("uptime")
    return terms.uptime.period if terms.uptime else (credit and credit.period) or "month"


def uptime_misses(
    cases: Sequence[CaseFacts], contracts: Sequence[Contract], as_of: datetime, offered: Offered
) -> tuple[list[Miss], list[tuple[Miss, Notice]]]:
    """A priced breach for each outage in each period that fell short; and misses that are not binding."""
    outages = [outage for case in cases for outage in case.outages]
    candidates: dict[str, tuple[Miss, Period, Span]] = {}
    for case in cases:
        for outage in case.outages:
            for miss, period, span in sorted(
                _parts(outage, case, contracts, as_of), key=lambda part: part[2]
            ):
                candidates.setdefault(miss.key, (miss, period, span))
    exempt = {miss.subject for miss, _, _ in candidates.values() if miss.exemption == "yes"}
    everything = Downtime(outages, as_of)
    counted = Downtime((o for o in outages if o.excluded or o.outage_id not in exempt), as_of)

    misses, alerts = [], []
    periods: dict[Period, list[Miss]] = defaultdict(list)
    for miss, period, span in candidates.values():
        terms, downtime = miss.contract.terms, everything if miss.exemption == "yes" else counted
        miss.weight = _ratio(_overlap(downtime.earning(miss.credit), span), _HOUR)
        figure = downtime.percent_up(period, terms)
        if not miss.weight or not _falls_short(figure, terms):
            continue
        if terms.uptime and not terms.uptime.binding:
            message = f"Uptime from {period} is {show_percent(figure)}, under a target that is not binding."
            alerts.append(
                (miss, Notice(code="non_binding_target_missed", message=message, ticket_id=miss.subject))
            )
            continue
        misses.append(miss)
        if payable(miss):
            periods[period].append(miss)
    for period, group in periods.items():
        for version in by_version(group):
            share_out(_price(version, period, counted), version, group, offered)
    return misses, alerts


def _parts(
    outage: Outage, case: CaseFacts, contracts: Sequence[Contract], as_of: datetime
) -> Iterator[tuple[Miss, Period, Span]]:
    """The outage, cut at the ends of the periods over which uptime is measured."""
    for contract in () if outage.excluded else contracts:
        terms, credit = contract.terms, contract.terms.credit_for("uptime")
        if not (terms.uptime or credit):
            continue
        start, end = _span(outage, as_of)
        start = max(
            [start, *(instant(day, terms.zone) for day in (terms.starts, contract.effective_from) if day)]
        )
        while start < end and terms.covers(day := day_of(start, terms.zone)):
            period = Period.around(day, period_kind(terms), terms.starts)
            cut = instant(period.last + DAY, terms.zone)
            if contract_for(contracts, start) is contract:
                miss = Miss(
                    key=f"{ticket_key(outage.outage_id)}:uptime:{period.first}",
                    case_id=case.case_id,
                    subject=outage.outage_id,
                    metric="uptime",
                    clause=(terms.uptime and terms.uptime.clause) or (credit and credit.clause) or "",
                    breach_type="uptime",
                    contract=contract,
                    credit=credit,
                    exclusions=triggered(case, contract, "uptime", outage.outage_id),
                    day=day,
                    occurred_at=start,
                )
                yield miss, period, (start, min(end, _window(period, terms)[1]))
            start = cut


def _falls_short(figure: Fraction, terms: Terms) -> bool:
    if terms.uptime:
        return figure < Fraction(terms.uptime.percent)
    credit = terms.credit_for("uptime")
    return credit is not None and (not credit.tiers or any(tier.holds(figure) for tier in credit.tiers))


def _price(misses: Sequence[Miss], period: Period, downtime: Downtime) -> Price:
    credit, terms = misses[0].credit, misses[0].contract.terms
    assert credit is not None
    if credit.fraction_per_hour is None:
        figure = downtime.percent_up(period, terms)
        return price_tier(
            figure, f"uptime of {show_percent(figure)} from {period}", period_kind(terms), misses
        )
    first, last = _window(period, terms)
    count = _HOUR_COUNTS[credit.hours_counted]
    # Counted from each outage's own start, so that an hour across the period's end counts once.
    hours = sum(
        Fraction(
            count(_ratio(min(end, last) - start, _HOUR)) - count(_ratio(max(first - start, ZERO), _HOUR))
        )
        for start, end in downtime.earning(credit)
        if start < last and end > first
    )
    base, text = fee(terms, credit.fee or "month")
    amount = hours * Fraction(credit.fraction_per_hour) * base
    down = f"{plain(round(rounded(Fraction(hours), None), 4))} h down from {period}"
    return amount, f"{down} × {credit.fraction_per_hour} × {text} = {shown(amount, terms.unit)}"


def _span(outage: Outage, as_of: datetime) -> Span:
    return instant(outage.started_at), min(instant(outage.ended_at or as_of), as_of)


def _window(period: Period, terms: Terms) -> Span:
    return Period(max(period.first, terms.starts or date.min), min(period.last, terms.ends or date.max)).span(
        terms.zone
    )


def _overlap(spans: Iterable[Span], window: Span) -> timedelta:
    return sum((max(min(end, window[1]) - max(start, window[0]), ZERO) for start, end in spans), ZERO)


def _ratio(part: timedelta, whole: timedelta) -> Fraction:
    return Fraction(part // TICK, whole // TICK)
