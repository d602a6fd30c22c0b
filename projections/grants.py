"""What counts against a limit: the customer's other grants, and what one person has decided alone."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from decimal import Decimal
from uuid import UUID

from sqlalchemy import ColumnElement, select

from domain.accounts.account import Account
from domain.authority.earlier_grants import EarlierGrantRetracted, EarlierGrants
from domain.authority.limits import Grant, months_before
from domain.cases.case import Case
from domain.cases.compensations import LIVE, OUTSTANDING, Basis, Compensation, CompensationStatus
from domain.moments import instant
from domain.money import Money
from projections.indexes.compensations import compensations
from projections.indexes.provenance import pairs_dismissed_by
from projections.offers import compensations_where, with_absorbed
from projections.view import LedgerView

_index = compensations.c


def live(ledger: LedgerView, *conditions: ColumnElement[bool]) -> list[Compensation]:
    return compensations_where(ledger, _index.status.in_(LIVE), *conditions)


def customers_grants(
    ledger: LedgerView, case: Case, person_id: UUID | None, leaving_out: Compensation | None
) -> Iterator[Grant]:
    """A flag that this person dismissed, or a grant that they retracted, makes no room for them."""
    rules, own = ledger.rules.compensation, {case.id, *case.absorbed}
    accounts = _with_twins(ledger, case.account_id, person_id)
    goodwill = (_index.basis == Basis.GOODWILL.value) & (
        (_index.counted_at > months_before(ledger.now, rules.goodwill_months))
        | _index.status.in_(OUTSTANDING)
    )
    counted = _index.case_id.in_(own) | _counts_within(ledger, rules.window_days) | goodwill
    for one in live(ledger, _index.account_id.in_(accounts), counted):
        if one is not leaving_out:
            yield Grant(one.basis, one.money, one.counted_at, one.status, on_this_case=one.case_id in own)
    for account in ledger.get_many(Account, accounts):
        grants, retractions = EarlierGrants.of(account), account.entries(EarlierGrantRetracted)
        theirs = [
            grants.recorded[e.event.grant_id]
            for e in retractions
            if person_id and e.actor.principal_id == person_id
        ]
        for earlier in (*grants.standing, *theirs):
            yield Grant(Basis.GOODWILL, earlier.money, instant(earlier.granted_at))


def decided_alone(ledger: LedgerView, person_id: UUID | None) -> list[Money]:
    """What counts against this person's budget, over all accounts."""
    query = select(_index.amount, _index.unit).where(
        _index.decided_alone_by == person_id,
        _index.current,
        _index.status.in_(LIVE),
        _index.position <= ledger.position,
        _counts_within(ledger, ledger.rules.compensation.budget_days),
    )
    rows = ledger.db.execute(query) if person_id else ()
    return [Money.model_construct(amount=Decimal(amount), unit=unit) for amount, unit in rows]


def _counts_within(ledger: LedgerView, days: int) -> ColumnElement[bool]:
    """An approved offer counts at any age, since it can be issued today."""
    is_recent = _index.counted_at > ledger.now - timedelta(days=days)
    return is_recent | (_index.status == CompensationStatus.APPROVED.value)


def _with_twins(ledger: LedgerView, account_id: UUID, person_id: UUID | None) -> Collection[UUID]:
    pairs = pairs_dismissed_by(ledger.db, person_id) if person_id else []
    found, waiting = set[UUID](), [account_id]
    while waiting:
        if (account := ledger.get(Account, waiting.pop())).merged_into:
            waiting.append(account.merged_into)
        elif account.id not in found:
            found.update(with_absorbed(ledger, account.id))
            waiting += {id for pair in pairs if found.intersection(pair) for id in pair} - found
    return found
