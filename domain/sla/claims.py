"""Claim windows. A late claim is flagged; it never lowers the credit."""

from datetime import date, datetime, timedelta

from domain.moments import day_of
from domain.sla.calendars import weekdays
from domain.sla.misses import Miss
from domain.sla.periods import months_after
from domain.sla.remedies import Credit
from domain.sla.schedule import DAY

CLOSING_DAYS = 7


def claim_by(miss: Miss) -> date | None:
    """The last day for a claim, if the credit has a window."""
    credit, terms = miss.credit, miss.contract.terms
    if credit is None:
        return None
    day = _opens(miss, credit)
    if credit.claim_within_days is not None:
        return day + timedelta(days=credit.claim_within_days)
    if credit.claim_within_working_days is not None:
        calendar = terms.calendars.get(credit.claim_calendar or "") or weekdays()
        return calendar.schedule(terms.zone).working_day_after(day, credit.claim_within_working_days)
    if credit.claim_within_months is not None:
        # Counted from the next day, so that a month after the end of February is the end of March.
        from_end = credit.claim_from in ("month_end", "quarter_end")
        shift = DAY if from_end else timedelta(0)
        return months_after(day + shift, credit.claim_within_months) - shift
    if credit.claim_within_cycles is None:
        return None
    cycle = terms.period(day)
    for _ in range(credit.claim_within_cycles):
        cycle = terms.period(cycle.last + DAY)
    return cycle.last


def _opens(miss: Miss, credit: Credit) -> date:
    terms = miss.contract.terms
    if credit.claim_from == "outage_end" and miss.interruption:
        return day_of(miss.interruption[1], terms.zone)
    if credit.claim_from in ("month_end", "quarter_end"):
        return terms.period(miss.occurred_on, "month" if credit.claim_from == "month_end" else "quarter").last
    return miss.occurred_on


def is_late(miss: Miss, claimed_at: date | None) -> bool:
    deadline = claim_by(miss)
    return bool(deadline and claimed_at and day_of(claimed_at, miss.contract.terms.zone) > deadline)


def note_claim_window(miss: Miss, claimed_at: date | None, as_of: datetime) -> None:
    deadline, zone = claim_by(miss), miss.contract.terms.zone
    if deadline is None or miss.exemption == "yes":
        return
    window = f"The window to claim for {miss.subject}"
    days_left = (deadline - day_of(as_of, zone)).days
    if claimed_at:
        if is_late(miss, claimed_at):
            claimed = day_of(claimed_at, zone)
            miss.note("claim_window_missed", f"{window} closed on {deadline}, before the claim of {claimed}.")
    elif days_left < 0:
        miss.note("claim_window_missed", f"{window} closed on {deadline}, and no written claim is on record.")
    elif days_left <= CLOSING_DAYS:
        miss.note(
            "claim_window_closing", f"{window} closes on {deadline}, and no written claim is on record."
        )
