"""Claim windows. A late claim is flagged; it never lowers the credit."""

from datetime import date, datetime, timedelta

from domain.moments import day_of
from domain.sla.misses import Miss
from domain.sla.periods import Period

CLOSING_DAYS = 7


def claim_by(miss: Miss) -> date | None:
    """The last day for a claim, if the credit has a window."""
    credit, day = miss.credit, miss.occurred_on
    if credit is None or credit.claim_within_days is None:
        return None
    if credit.claim_from != "breach":
        day = Period.around(day, "month" if credit.claim_from == "month_end" else "quarter").last
    return day + timedelta(days=credit.claim_within_days)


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
