"""The month-end run: every account's credit for a month."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Literal
from uuid import UUID

import structlog
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from application.accounts.matching import surviving
from application.credit_runs.month import AccountMonth, Amounts, Credit, sums
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from domain.accounts.account import Account
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.compensations import OUTSTANDING, Basis, CompensationStatus, Ground
from domain.moments import day_of
from domain.money import Number
from domain.refusals import InvalidInput, Unavailable
from domain.sla.periods import Period, month_named
from domain.sla.results import OpenPoint
from domain.sla.rows import arithmetic
from projections.health.report import Amount
from projections.indexes.accounts import accounts
from projections.indexes.compensations import compensations

log = structlog.get_logger()

_EARLIEST_ZONE = timedelta(hours=14)


class CreditLine(View):
    clause: str
    breach_type: str
    breach_count: int
    amount: Number
    unit: str | None
    arithmetic: str = Field(description="Holds nothing that the customer may not read.")
    note: str = Field(description="The arithmetic, and what it waits for.")
    case_id: UUID | None = Field(description="Null for outages of the service that no case holds yet.")


class RunCredit(View):
    id: UUID
    case_id: UUID
    case_key: str
    status: CompensationStatus
    amount: Number = Field(description="The part that is for this month.")
    unit: str
    escalation_id: UUID | None
    grounds: tuple[Ground, ...] = Field(description="Why it was escalated.")
    proposed_by: UUID | None
    issued_at: datetime | None
    billing_reference: str | None


class RunAccount(View):
    """Each list of amounts has one for each unit, and is empty for none."""

    account_id: UUID
    name: str
    external_id: str | None
    status: Literal["judged", "incomplete"]
    open_points: list[OpenPoint]
    owed: list[Amount] = Field([], description="For an incomplete account, what is owed so far.")
    provisional: list[Amount] = Field([], description="The part that waits for legal or confirmed terms.")
    offered: list[Amount] = Field([], description="Proposed or approved, and not yet issued.")
    issued: list[Amount] = Field([], description="Posted, and not reversed.")
    covered: list[Amount] = Field(
        [], description="Issued in another month of the same period. Negative in that month."
    )
    to_propose: list[Amount] = Field([], description="What proposing the run would ask for.")
    difference: list[Amount] = Field(
        [],
        description="Once something is issued: owed, less offered, issued and covered. Negative if overpaid.",
    )
    lines: list[CreditLine] = Field([], description="How `owed` is worked out.")
    credits: list[RunCredit] = Field([], description="In any status.")


class CreditRun(View):
    month: str = Field(examples=["2026-05"])
    first: date
    last: date
    as_of: datetime
    is_over: bool = Field(description="False while the month lasts, so that more may come to be owed.")
    accounts: list[RunAccount]


class BillingLine(View):
    id: UUID = Field(description="The compensation's, which billing settles.")
    case_id: UUID
    account_id: UUID
    account: str
    external_id: str | None
    amount: Number = Field(description="The part that is for this month.")
    unit: str
    issued_at: datetime
    billing_reference: str | None = Field(description="Set once billing has settled it.")


class Billing(View):
    month: str
    items: list[BillingLine]


@query(*READERS)
def read_run(ledger: Reading, month: str, account_id: UUID | None = None) -> CreditRun:
    period = month_begun(ledger, month)
    found = [
        run_account(ledger, id, period) for id in account_ids(ledger, [account_id] if account_id else ())
    ]
    return CreditRun(
        month=f"{period.first:%Y-%m}",
        first=period.first,
        last=period.last,
        as_of=ledger.now,
        is_over=day_of(ledger.now) > period.last,
        accounts=sorted(found, key=lambda account: account.name.casefold()),
    )


@query(*READERS, Role.BRIDGE)
def read_billing(ledger: Reading, month: str) -> Billing:
    """What was issued for the month. It holds no reason or message, so billing's token may read it."""
    period, lines = month_begun(ledger, month), []
    for id in credited_accounts(ledger):
        ledger.forget()
        account = ledger.get(Account, id)
        for credit in AccountMonth(ledger, account, period).billed:
            facts = _credit(ledger, credit).model_dump(include=set(BillingLine.model_fields))
            names = {"account": account.name, "external_id": _external_id(account)}
            lines.append(BillingLine(**facts, **names, account_id=id))
    return Billing(month=f"{period.first:%Y-%m}", items=lines)


def credited_accounts(ledger: Reading) -> list[UUID]:
    own = compensations.c
    credited = select(own.account_id).where(
        own.basis == Basis.SLA_CREDIT.value, own.position <= ledger.position
    )
    ids = set(ledger.db.scalars(credited.distinct()))
    return [id for id in account_ids(ledger) if id in ids]


def month_begun(ledger: Reading, month: str) -> Period:
    period = month_named(month)
    if period.first > day_of(ledger.now + _EARLIEST_ZONE):
        raise InvalidInput("has not begun", "month")
    return period


def account_ids(ledger: Reading, chosen: Sequence[UUID] = ()) -> list[UUID]:
    """Every account, unless some are chosen. One that was merged counts as its survivor."""
    if not chosen:
        own = accounts.c
        listed = select(own.id, own.merged_into).where(own.position <= ledger.position).order_by(own.position)
        rows = ledger.db.execute(listed).all()
        return [id for id, into in rows if not (into and ledger.get(Account, id).merged_into)]
    return list(dict.fromkeys(surviving(ledger, id).id for id in chosen))


def run_account(ledger: Reading, account_id: UUID, period: Period) -> RunAccount:
    """A fault in one account's records makes that account incomplete, and stops nothing."""
    ledger.forget()
    known = {"account_id": account_id, "name": str(account_id), "external_id": None}
    try:
        account = ledger.get(Account, account_id)
        known |= {"name": account.name, "external_id": _external_id(account)}
        return RunAccount.model_validate(known | _figures(AccountMonth(ledger, account, period)))
    except (Unavailable, DBAPIError):
        raise
    except Exception as error:
        log.error("account_not_judged", account=str(account_id), error=type(error).__name__)
        message = f"Its records could not be worked through ({type(error).__name__}). Tell an admin."
        point = OpenPoint(code="not_judged", message=message)
        return RunAccount.model_validate(known | {"status": "incomplete", "open_points": [point]})


def _figures(month: AccountMonth) -> dict[str, object]:
    issued, wanted = month.total(CompensationStatus.ISSUED), month.to_propose
    return {
        "status": "incomplete" if month.open_points else "judged",
        "open_points": month.open_points,
        "owed": _listed(month.owed),
        "provisional": _listed(month.provisional),
        "offered": _listed(month.total(*OUTSTANDING)),
        "issued": _listed(issued),
        "covered": _listed(month.covered),
        "to_propose": _listed(sums((breach.unit or "", part) for breach, part in wanted)),
        "difference": _listed(month.outstanding if issued else {}),
        "lines": list(_lines(month)),
        "credits": [_credit(month.ledger, credit) for credit in month.credits],
    }


def _external_id(account: Account) -> str | None:
    return next(iter(account.profile.external_ids), None)


def _listed(amounts: Amounts) -> list[Amount]:
    return [Amount(amount=amount, unit=unit) for unit, amount in amounts.items()]


def _lines(month: AccountMonth) -> Iterator[CreditLine]:
    misses = {miss.key: miss for miss in month.misses}
    for row in month.rows:
        group = [misses[key] for key in row.breach_keys]
        yield CreditLine(
            clause=row.sla_clause,
            breach_type=row.breach_type,
            breach_count=row.breach_count,
            amount=row.compensation_amount,
            unit=row.unit,
            arithmetic="; ".join(dict.fromkeys(arithmetic(group))),
            note=row.note,
            case_id=None if group[0].case_id == month.account.id else group[0].case_id,
        )


def _credit(ledger: Reading, credit: Credit) -> RunCredit:
    one = credit.compensation
    return RunCredit(
        id=one.id,
        case_id=one.case_id,
        case_key=ledger.get(Case, one.case_id).key,
        status=one.status,
        amount=credit.amount,
        unit=credit.unit,
        escalation_id=one.escalation_id,
        grounds=one.proposed.event.grounds,
        proposed_by=one.proposer_id,
        issued_at=one.issued.recorded_at if one.issued else None,
        billing_reference=one.billing_reference,
    )
