"""When the service was down, and how far. Outages that overlap count once, at the worse error rate."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from fractions import Fraction
from functools import cache
from itertools import pairwise

from domain.moments import day_of, instant
from domain.names import code_key
from domain.sla.durations import parse_duration
from domain.sla.facts import Contract, Outage, contract_for
from domain.sla.periods import Period
from domain.sla.remedies import Credit
from domain.sla.schedule import TICK, ZERO, Span, length, union, without
from domain.sla.terms import Terms

HOUR = timedelta(hours=1)


class Downtime:
    """Of one resource or of the whole service, up to `as_of`, as the terms count it."""

    def __init__(
        self, outages: Iterable[Outage], as_of: datetime, terms: Terms, resource: str | None = None
    ) -> None:
        self.terms = terms
        own = [outage for outage in outages if reaches(outage, resource)]
        planned = [outage for outage in own if outage.excluded]
        down = [(o, rate, span_of(o, as_of)) for o in own if not o.excluded and (rate := rate_of(o, terms))]
        rated = [(rate, span) for _, rate, span in down]
        self._interruptions = union(span for _, span in rated)
        least = _length_of(terms.uptime.shortest_outage if terms.uptime else None)

        @cache
        def excuses(parts: frozenset[str]) -> list[Span]:
            return union(span_of(work, as_of) for work in planned if _is_within(parts, work, resource))

        parts = union(part for o, _, span in down for part in without(span, excuses(o.parts)))
        self._excluded = [part for span in excuses(frozenset()) for part in without(span, parts)]
        self._spans = [(start, end) for start, end in parts if end - start >= least]
        # Each layer is the time that was at least this bad, and weighs what it adds to the layer below.
        self._layers = [
            (rate - lower, union(span for other, span in rated if other >= rate))
            for lower, rate in pairwise([Fraction(0), *sorted({rate for rate, _ in rated})])
        ]

    def hours(self, window: Span, credit: Credit | None = None) -> Fraction:
        """The downtime in the window; with a credit, only what is long enough to earn it."""
        stretches = list(filter(None, (clipped(span, window) for span in self.earning(credit))))
        weighed = (
            weight * ratio(_overlap(spans, one), HOUR) for weight, spans in self._layers for one in stretches
        )
        return sum(weighed, Fraction(0))

    def measured_hours(self, period: Period) -> Fraction:
        window, uptime = window_of(period, self.terms), self.terms.uptime
        leaves = uptime and uptime.excluded_time == "leaves_the_period"
        return ratio(length([window]) - (_overlap(self._excluded, window) if leaves else ZERO), HOUR)

    def percent_up(self, period: Period) -> Fraction:
        """Over the days of the period that the terms cover. The rest of an unfinished period counts as up."""
        total = self.measured_hours(period)
        return 100 - 100 * self.hours(window_of(period, self.terms)) / total if total > 0 else Fraction(100)

    def earning(self, credit: Credit | None) -> list[Span]:
        """The continuous stretches that are long enough to count."""
        least = _length_of(credit.outage_longer_than if credit else None)
        return [(start, end) for start, end in self._spans if end - start > least]

    def interruption_at(self, moment: datetime) -> Span:
        """The whole of it, however many outages were recorded for it."""
        return self._interruptions[bisect_right(self._interruptions, moment, key=lambda span: span[0]) - 1]


def _is_within(parts: frozenset[str], work: Outage, resource: str | None) -> bool:
    """Maintenance of one component excuses no other's downtime, though the terms cover the whole service."""
    return bool(resource) or not work.parts or parts <= work.parts


def reaches(outage: Outage, resource: str | None) -> bool:
    return not (resource and outage.component) or code_key(outage.component or "") == code_key(resource or "")


def resources_of(terms: Terms) -> Sequence[str | None]:
    return [resource.name for resource in terms.resources] or [None]


def rate_of(outage: Outage, terms: Terms) -> Fraction:
    rate = Fraction(1 if outage.error_rate is None else outage.error_rate)
    if threshold := terms.uptime and terms.uptime.down_from_error_percent:
        return Fraction(100 * rate >= Fraction(threshold))
    return rate


def span_of(outage: Outage, as_of: datetime) -> Span:
    return instant(outage.started_at), min(instant(outage.ended_at or as_of), as_of)


def window_of(period: Period, terms: Terms) -> Span:
    return Period(max(period.first, terms.starts or date.min), min(period.last, terms.last_day)).span(
        terms.zone
    )


def days_of(outages: Sequence[Outage], as_of: datetime) -> Period:
    days = [day_of(moment) for outage in outages for moment in (outage.started_at, outage.ended_at or as_of)]
    return Period(min(days), max(days))


def measured_around(contracts: Sequence[Contract], days: Period) -> Period:
    """The days, with the rest of each period over which their uptime is measured."""
    ends = (
        (day, contract.terms) for day in (days.first, days.last) if (contract := contract_for(contracts, day))
    )
    periods = [
        days,
        *(terms.period(day, terms.uptime_period) for day, terms in ends if terms.measures_uptime),
    ]
    return Period(min(each.first for each in periods), max(each.last for each in periods))


def clipped(span: Span, window: Span) -> Span | None:
    start, end = max(span[0], window[0]), min(span[1], window[1])
    return (start, end) if start < end else None


def ratio(part: timedelta, whole: timedelta) -> Fraction:
    return Fraction(part // TICK, whole // TICK)


def _length_of(text: str | None) -> timedelta:
    return parse_duration(text).length if text else ZERO


def _overlap(spans: list[Span], window: Span) -> timedelta:
    return length([window]) - length(without(window, spans))
