"""Each open ticket, and each case with commitments, has at most one job, set for its next timer.

A job only wakes us. What fires is worked out again from the ledger, so a stale job does no harm.
"""

from collections.abc import Iterable
from datetime import timedelta

from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.cases.case import Case
from domain.cases.commitments import Commitments
from domain.cases.timers import TimerLog, unfired_timers, watched_ticket
from domain.sla.timers import Timer

TICKET_TIMER = "ticket_timer"
COMMITMENT_TIMER = "commitment_timer"
ACCOUNT_TIMERS = "account_timers"

# Exactly on target is on time.
_JUST_AFTER = timedelta(milliseconds=1)


def timers_of(ledger: Reading, case: Case, key: str) -> list[Timer]:
    if (ticket := watched_ticket(case, key)) is None:
        return []
    holders = [case]
    for holder in holders:
        earlier = ledger.get_many(Case, TimerLog.of(holder).came_from.get(key, ()))
        holders += [one for one in earlier if one not in holders and one.account_id == case.account_id]
    return unfired_timers(ticket, holders, Contracts.of(ledger.get(Account, case.account_id)), ledger.now)


def schedule_tickets(tx: Transaction, case: Case, keys: Iterable[str]) -> None:
    for key in keys:
        timers, job_key = timers_of(tx, case, key), f"{case.id}:{key}"
        ahead = [timer for timer in timers if timer.at >= tx.now]
        if tx.quiet and len(ahead) < len(timers):
            # An import wakes nobody for the past, nor puts off a job that is already due.
            if ahead:
                tx.session.jobs.add_if_absent(TICKET_TIMER, job_key, ahead[0].at + _JUST_AFTER)
        elif timers:
            tx.enqueue(TICKET_TIMER, job_key, due_at=timers[0].at + _JUST_AFTER)


def schedule_commitments(tx: Transaction, case: Case) -> None:
    if alarms := [at for commitment in Commitments.of(case).outstanding if (at := commitment.next_alarm)]:
        tx.enqueue(COMMITMENT_TIMER, case.id, due_at=min(alarms) + _JUST_AFTER)
