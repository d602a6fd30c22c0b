"""Open time as intervals. A year is laid out once; after that, counting within it is a binary search."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import accumulate

Span = tuple[datetime, datetime]
Shift = tuple[int, int]
"""Minutes after the midnight that starts its day. An overnight shift ends after 1440."""

ZERO = timedelta(0)
TICK = timedelta(microseconds=1)
DAY = timedelta(days=1)
NEVER = datetime(2400, 1, 1, tzinfo=UTC)
"""Later than any moment that can be stated."""


def union(spans: Iterable[Span]) -> list[Span]:
    """The same time, as sorted spans that neither touch nor overlap."""
    joined: list[Span] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def without(span: Span, holes: list[Span]) -> Iterator[Span]:
    """What is left of `span` outside `holes`, which are a `union`."""
    start, end = span
    for index in range(bisect_right(holes, start, key=lambda hole: hole[1]), len(holes)):
        if holes[index][0] >= end:
            break
        if holes[index][0] > start:
            yield start, holes[index][0]
        start = holes[index][1]
    if start < end:
        yield start, end


def length(spans: Iterable[Span]) -> timedelta:
    return sum((end - start for start, end in spans), ZERO)


@dataclass(frozen=True)
class Schedule:
    """When a clock counts. Every instant that goes in or comes out is in UTC."""

    zone: tzinfo = UTC
    week: tuple[tuple[Shift, ...], ...] | None = None
    """Shifts from Monday to Sunday. None is round the clock."""
    holidays: frozenset[date] = frozenset()
    workdays: frozenset[date] = frozenset()

    def between(self, start: datetime, end: datetime) -> timedelta:
        """The open time from `start` to `end`."""
        if end <= start or self.week is None:
            return max(end - start, ZERO)
        years = (_lay_out(self, year) for year in range(start.year, end.year + 1))
        return sum((year.until(end) - year.until(start) for year in years), ZERO)

    def after(self, start: datetime, needed: timedelta, limit: datetime = NEVER) -> datetime | None:
        """The earliest instant by which `needed` open time has passed, if that is no later than `limit`."""
        if needed <= ZERO or self.week is None:
            reached = start + max(needed, ZERO)
            return reached if reached <= limit else None
        for number in range(start.year, limit.year + 1):
            year = _lay_out(self, number)
            needed += year.until(start)
            if needed <= year.totals[-1]:
                index = bisect_left(year.totals, needed) - 1
                reached = year.spans[index][0] + needed - year.totals[index]
                return reached if reached <= limit else None
            needed -= year.totals[-1]
        return None

    def business_days(self, start: datetime, count: int) -> timedelta:
        """The open time from `start` to the same point of the `count`th working day after it."""
        day = start.astimezone(self.zone).date() - 2 * DAY
        while not (spans := self.spans_on(day)) or spans[-1][1] <= start:
            day += DAY
        into_day = length((opens, min(closes, start)) for opens, closes in spans if opens < start)
        last = self.spans_on(self.working_day_after(day, count))
        if not last:
            return self.between(start, self.spans_on(self.working_day_after(day, count + 1))[0][0])
        end = self.after(last[0][0], min(into_day, length(last)))
        return self.between(start, end or NEVER)

    def working_day_after(self, day: date, count: int) -> date:
        while count > 0:
            day += DAY
            count -= bool(self.shifts_on(day))
        return day

    def shifts_on(self, day: date) -> tuple[Shift, ...]:
        if self.week is None:
            return ((0, 1440),)
        if day in self.workdays:
            # A weekend day that is worked has the week's most usual hours.
            return self.week[day.weekday()] or max(filter(None, self.week), key=self.week.count)
        return () if day in self.holidays else self.week[day.weekday()]

    def spans_on(self, day: date) -> list[Span]:
        """The open time of the shifts that start on `day`."""
        midnight = datetime.combine(day, time.min, UTC)
        return union(
            span
            for opens, closes in self.shifts_on(day)
            for span in self._while_wall_shows(
                midnight + timedelta(minutes=opens), midnight + timedelta(minutes=closes)
            )
        )

    def _while_wall_shows(self, opens: datetime, closes: datetime) -> list[Span]:
        """When the local time is between two readings, even if it skips or repeats an hour meanwhile."""
        low, high = opens - DAY, closes + DAY
        before, later = self._offset(low), self._offset(high)
        if before == later:
            return [(opens - before, closes - before)]
        seconds = range(int((high - low).total_seconds()))
        change = low + timedelta(
            seconds=bisect_left(
                seconds, True, key=lambda n: self._offset(low + timedelta(seconds=n)) != before
            )
        )
        return [(opens - before, min(closes - before, change)), (max(opens - later, change), closes - later)]

    def _offset(self, moment: datetime) -> timedelta:
        return moment.astimezone(self.zone).utcoffset() or ZERO


ALWAYS = Schedule()


@dataclass(frozen=True)
class _Year:
    spans: list[Span]
    totals: list[timedelta]
    """The open time before each span, and lastly in the whole year."""

    def until(self, moment: datetime) -> timedelta:
        index = bisect_right(self.spans, moment, key=lambda span: span[0]) - 1
        if index < 0:
            return ZERO
        start, end = self.spans[index]
        return self.totals[index] + min(moment, end) - start


@lru_cache(maxsize=512)
def _lay_out(schedule: Schedule, year: int) -> _Year:
    first, last = datetime(year, 1, 1, tzinfo=UTC), datetime(year + 1, 1, 1, tzinfo=UTC)
    days = (first.date() + n * DAY for n in range(-3, 368))
    spans = union(
        (max(start, first), min(end, last)) for day in days for start, end in schedule.spans_on(day)
    )
    return _Year(spans, list(accumulate((end - start for start, end in spans), initial=ZERO)))
