"""What downtime earns under each of a credit's formulas."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from fractions import Fraction
from math import ceil, floor

from domain.moments import day_of
from domain.money import plain
from domain.sla.credits import price_tier, show_percent
from domain.sla.downtime import HOUR, Downtime, clipped, ratio, window_of
from domain.sla.durations import parse_duration
from domain.sla.fees import Price, credit_fee, fee, percent_of, service_for
from domain.sla.misses import Miss, rounded, shown
from domain.sla.periods import Period
from domain.sla.remedies import Credit
from domain.sla.schedule import DAY, TICK, ZERO, Span
from domain.sla.terms import Terms

_COUNTS: dict[str, Callable[[Fraction], Fraction | int]] = {
    "exact": Fraction,
    "completed": floor,
    "started": ceil,
}


def price_downtime(misses: Sequence[Miss], period: Period, downtime: Downtime, within: Span | None) -> Price:
    """For breaches under one version: of the whole period, or of the one interruption `within` it."""
    miss, credit, terms = misses[0], misses[0].credit, misses[0].contract.terms
    assert credit is not None
    window = window_of(period, terms)
    window = (within and clipped(within, window)) or window
    when = f"{f'of {miss.resource} ' if miss.resource else ''}from {period}"
    if credit.tiers_by == "downtime_minutes":
        minutes = 60 * downtime.hours(window)
        return price_tier(minutes, f"{_figure(minutes)} minutes down {when}", misses)
    if credit.tiers:
        figure = downtime.percent_up(period)
        return price_tier(figure, f"uptime of {show_percent(figure)} {when}", misses)
    if credit.fraction_per_hour:
        count, what = _steps(credit, downtime, window), f"× {credit.step} down" if credit.step else "h down"
        base, text = credit_fee(miss)
        rate, text = base * Fraction(credit.fraction_per_hour), f"{credit.fraction_per_hour} × {text}"
    elif credit.pro_rata_times:
        count = _lost_hours(credit, terms, downtime, period, window)
        what = "h down beyond the target" if credit.beyond_target else "h down"
        rate, text = _hourly_multiple(credit, miss)
    else:
        count = Fraction(
            sum(day in period and terms.runs_on(day) for day in {*_days(credit, terms, downtime)})
        )
        what = f"day{'' if count == 1 else 's'} with an outage"
        rate, text = _for_a_day(credit, miss)
    return count * rate, f"{_figure(count)} {what} {when} × {text} = {shown(count * rate, terms.unit)}"


def _steps(credit: Credit, downtime: Downtime, window: Span) -> Fraction:
    """Counted from each outage's own start, so that an hour across the period's end counts once."""
    count, step = _COUNTS[credit.hours_counted], parse_duration(credit.step or "1h").length

    def until(start: Span, end: int) -> Fraction:
        return Fraction(count(downtime.hours((start[0], min(start[1], window[end]))) * ratio(HOUR, step)))

    touched = (span for span in downtime.earning(credit) if clipped(span, window))
    return sum((until(span, 1) - until(span, 0) for span in touched), Fraction(0))


def _lost_hours(credit: Credit, terms: Terms, downtime: Downtime, period: Period, window: Span) -> Fraction:
    allowed = Fraction(0)
    if credit.beyond_target and terms.uptime:
        allowed = downtime.measured_hours(period) * (100 - Fraction(terms.uptime.percent)) / 100
    start = window_of(period, terms)[0]
    before, by_its_end = (max(downtime.hours((start, end), credit) - allowed, Fraction(0)) for end in window)
    return by_its_end - before


def _hourly_multiple(credit: Credit, miss: Miss) -> Price:
    terms, times = miss.contract.terms, credit.pro_rata_times or 1
    kind = credit.fee or "month"
    start, end = terms.period(miss.day, kind).span(terms.zone)
    (base, text), hours = fee(miss.contract, kind, miss.day, miss.resource), ratio(end - start, HOUR)
    multiple = "" if times == 1 else f"{_figure(Fraction(times))} × "
    return Fraction(times) * base / hours, f"{multiple}{text} ÷ {_figure(hours)} h"


def _days(credit: Credit, terms: Terms, downtime: Downtime) -> Iterator[date]:
    """Each day that has enough of an outage by itself. One that no day has enough of counts on its first."""
    least = parse_duration(credit.outage_longer_than).length if credit.outage_longer_than else ZERO
    for start, end in downtime.earning(credit):
        first, last = day_of(start, terms.zone), day_of(end - TICK, terms.zone)
        days = (first + n * DAY for n in range((last - first).days + 1))
        parts = ((day, clipped((start, end), Period(day, day).span(terms.zone))) for day in days)
        yield from [day for day, part in parts if part and part[1] - part[0] > least] or [first]


def _for_a_day(credit: Credit, miss: Miss) -> Price:
    if credit.amount_per_day:
        return Fraction(credit.amount_per_day.amount), str(credit.amount_per_day)
    if credit.percent_per_day:
        return percent_of(credit.percent_per_day, credit_fee(miss))
    hours, (rate, text) = Fraction(credit.hours_per_day or 0), service_for(miss, 8760)
    return hours * rate, f"{_figure(hours)} h × {text}"


def _figure(number: Fraction) -> str:
    return plain(round(rounded(number, None), 4))
