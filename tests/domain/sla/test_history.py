"""Whatever happens to a ticket later, a breach that was on record stays."""

from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.domain.sla.given import OFFICE, assessed, at, case, contract, target, ticket

VERSION = contract(
    targets=[
        target(within, metric, priority=priority, calendar=calendar)
        for metric in ("response", "update", "resolution")
        for within, priority, calendar in (("3h", "P1", None), ("1 business day", "P2", OFFICE))
    ]
)
STEPS = ["P1", "P2", "Unmapped", "Open", "Closed", "respond", "update", "resolve", "pause", "resume"]


def report(step, known, now):
    return {
        "Open": {"status": "Open"},
        "Closed": {"status": "Closed"},
        "respond": {"responded_at": known.responded_at or min(known.updates, default=now)},
        "update": {"updates": [now]},
        "resolve": {"resolved_at": now},
        "pause": {"pauses": [(now, None)]},
        "resume": {"pauses": [(start, end or now) for start, end in known.pauses]},
    }.get(step, {"priority": step})


@settings(max_examples=150)
@given(
    opened=st.sampled_from([at("09:00"), at("09:00").date()]),
    steps=st.lists(st.tuples(st.integers(1, 30), st.sampled_from(STEPS)), max_size=8),
)
def test_breach_survives_every_later_report(opened, steps):
    def breached():
        return {breach.key for breach in assessed(case(known), VERSION, as_of=now.isoformat()).breaches}

    known, now, seen = ticket(opened_at=opened, priority="P1", updates=[]), at("09:00"), set()
    for hours, step in steps:
        now += timedelta(hours=hours)
        seen |= breached()
        known = known.revised_by(ticket(opened_at=opened, **report(step, known, now)), now)
        assert seen <= breached()
