"""A customer's history, and what the caller may grant them, in one answer."""

from datetime import datetime
from decimal import Decimal
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.accounts.accounts import AccountView, account_view
from application.accounts.matching import surviving
from application.compensation.views import CompensationView, compensation_view
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.accounts.account import Account
from domain.authority.decision import as_a_duplicate
from domain.authority.earlier_grants import EarlierGrants
from domain.authority.limits import Allowance
from domain.cases.case import Case, Status
from domain.cases.compensations import Basis, Ground
from domain.cases.tickets import Tickets
from domain.moments import Moment, instant
from domain.money import Number
from projections.contracts import family_of, revenue_of
from projections.grants import customers_grants, decided_alone
from projections.indexes.cases import cases
from projections.offers import account_compensations

MOST = 20
"""Of each list. The lists' own routes have the rest."""


class PastCase(View):
    id: UUID
    key: str
    title: str
    status: Status
    opened_at: datetime
    outcome: str | None
    tickets: int


class PastGrant(View):
    amount: Number
    unit: str
    granted_at: Moment


class PastPayment(View):
    id: UUID = Field(description="A refund names it as `payment_id`.")
    amount: Number
    unit: str
    date: Moment
    description: str | None


class Room(View):
    unit: str
    limit: Number
    left: Number = Field(description="After what the customer has had, and within the caller's budget.")


class MayGrant(View):
    alone: list[Room] = Field(description="Any other unit, or more than is left, goes to a manager.")
    goodwill_escalates: list[Ground] = Field(description="Why goodwill of any size goes to a manager.")


class History(View):
    """Each list is newest first, and has at most 20 items."""

    account: AccountView
    cases: list[PastCase]
    has_more_cases: bool
    compensations: list[CompensationView]
    earlier_grants: list[PastGrant]
    payments: list[PastPayment]
    may_grant: MayGrant = Field(description="For the account as a whole. A dry run on a case is exact.")


@query(*READERS)
def read_history(ledger: Reading, account_id: UUID) -> History:
    account, own = surviving(ledger, account_id), cases.c
    listed = select(own.id).where(own.account_id == account.id, own.merged_into.is_(None))
    ids = ledger.db.scalars(listed.order_by(own.position.desc()).limit(MOST + 1)).all()
    grants = (grant for one in family_of(ledger, account) for grant in EarlierGrants.of(one).standing)
    payments = sorted(revenue_of(ledger, account), key=lambda one: instant(one.booking.date), reverse=True)
    return History(
        account=account_view(ledger, account),
        cases=[_past_case(case) for case in ledger.get_many(Case, ids[:MOST])],
        has_more_cases=len(ids) > MOST,
        compensations=[
            compensation_view(one) for one in account_compensations(ledger, account.id)[::-1][:MOST]
        ],
        earlier_grants=[
            PastGrant(amount=grant.amount, unit=grant.unit, granted_at=grant.granted_at)
            for grant in sorted(grants, key=lambda grant: instant(grant.granted_at), reverse=True)[:MOST]
        ],
        payments=[
            PastPayment(
                id=one.id, **one.booking.model_dump(include={"amount", "unit", "date", "description"})
            )
            for one in payments[:MOST]
        ],
        may_grant=_may_grant(ledger, account),
    )


def _past_case(case: Case) -> PastCase:
    return PastCase(
        id=case.id,
        key=case.key,
        title=case.title,
        status=case.status,
        opened_at=case.opened.recorded_at,
        outcome=case.closing.event.outcome if case.closing else None,
        tickets=len(Tickets.of(case).latest),
    )


def _may_grant(ledger: Reading, account: Account) -> MayGrant:
    caller, rules = ledger.caller, ledger.rules.compensation
    if caller.roles.isdisjoint(CASEWORKERS):
        return MayGrant(alone=[], goodwill_escalates=[])
    role, spent = caller.acting_as(CASEWORKERS), decided_alone(ledger, caller.principal_id)
    grants = list(customers_grants(ledger, account.id, set(), caller.principal_id, None))
    allowance = Allowance(grants, rules, ledger.now)
    is_barred = bool(account.probable_duplicates)
    return MayGrant(
        alone=[
            Room(
                unit=unit,
                limit=limit.amount,
                left=Decimal(0) if is_barred else allowance.room(unit, role, spent),
            )
            for unit, limit in rules.limits_of(role).items()
        ],
        goodwill_escalates=[*allowance.repeated(Basis.GOODWILL), *as_a_duplicate(account)],
    )
