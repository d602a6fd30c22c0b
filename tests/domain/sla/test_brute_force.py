"""The interval arithmetic against a count that looks at the wall clock once a minute."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from domain.sla.calendars import WEEKDAYS
from tests.domain.sla.given import clock, target, ticket

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
HORIZON = 6 * 1440
# Each zone, with a day on which its clocks change, or its year does.
CHANGES = [
    ("Europe/Berlin", "2026-03-29"),
    ("Europe/Berlin", "2026-10-25"),
    ("America/New_York", "2026-03-08"),
    ("America/New_York", "2026-11-01"),
    ("America/Santiago", "2026-04-05"),
    ("America/Santiago", "2026-09-06"),
    ("America/Havana", "2026-11-01"),
    ("Australia/Lord_Howe", "2026-04-05"),
    ("Australia/Lord_Howe", "2026-10-04"),
    ("Pacific/Apia", "2011-12-30"),
    ("Pacific/Kiritimati", "2027-01-01"),
    ("Pacific/Pago_Pago", "2027-01-01"),
    ("Asia/Kathmandu", "2027-01-01"),
]

# Mostly the small hours, where clocks change.
times = st.one_of(st.integers(0, 14), st.integers(0, 95)).map(lambda quarter: quarter * 15)
shifts = st.lists(st.tuples(times, st.one_of(times, st.just(1440))), max_size=3)
minutes = st.integers(0, 4 * 1440)


def is_open(moment, zone, week, holidays):
    local = moment.astimezone(zone)
    for days_back in (0, 1):
        day, minute = local.date() - days_back * DAY, local.hour * 60 + local.minute + days_back * 1440
        if day not in holidays and any(
            a <= minute < (b if b > a else b + 1440) for a, b in week[day.weekday()]
        ):
            return True
    return False


@settings(max_examples=200)
@given(
    change=st.sampled_from(CHANGES),
    week=st.lists(shifts, min_size=7, max_size=7).filter(any),
    closed=st.sets(st.integers(-2, 3), max_size=2),
    lead=st.integers(0, 2 * 1440),
    pauses=st.lists(st.tuples(minutes, st.integers(0, 900)), max_size=3),
    allowed=st.integers(1, 2000),
    wait=minutes,
)
def test_clock_agrees_with_counting_every_minute(change, week, closed, lead, pauses, allowed, wait):
    zone, pivot = ZoneInfo(change[0]), datetime.fromisoformat(change[1]).replace(tzinfo=UTC)
    opened, holidays = pivot - lead * MINUTE, {pivot.date() + n * DAY for n in closed}
    counted = [
        n
        for n in range(HORIZON)
        if is_open(opened + n * MINUTE, zone, week, holidays) and not any(a <= n < a + b for a, b in pauses)
    ]
    hours = {
        day: [[f"{m // 60}:{m % 60:02}" for m in shift] for shift in own]
        for day, own in zip(WEEKDAYS, week, strict=True)
    }
    read = clock(
        ticket(
            opened_at=opened,
            responded_at=opened + wait * MINUTE,
            pauses=[(opened + a * MINUTE, opened + (a + b) * MINUTE) for a, b in pauses],
        ),
        target(f"{allowed}m", calendar={"timezone": zone.key, "hours": hours, "holidays": sorted(holidays)}),
        starts=None,
    )
    elapsed = sum(n < wait for n in counted)
    assert (read.elapsed_minutes, read.breached) == (elapsed, elapsed > allowed)
    if len(counted) >= allowed:
        assert read.due_at == opened + (counted[allowed - 1] + 1) * MINUTE
    else:
        assert read.due_at > opened + HORIZON * MINUTE
