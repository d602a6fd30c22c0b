"""Figures that the terms call for and no system supplies: invoices, and credits that no formula fits."""

from datetime import date
from typing import Annotated
from uuid import UUID, uuid4

from pydantic import ConfigDict, Field

from application.accounts.matching import surviving
from application.cases.opening import start_case
from application.credit_runs.month import AccountMonth
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, View, command, query
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.accounts.figures import AmountApproved, AmountEntered, Figures, InvoiceEntered
from domain.actors import Role
from domain.authority.rules import exact_money
from domain.model import Code, Model, Prose
from domain.moments import day_of
from domain.money import Number, Unit
from domain.names import code_key
from domain.refusals import InvalidInput
from domain.sla.calendars import Day
from domain.sla.entered import breaches_by_day
from domain.sla.facts import contract_for
from domain.sla.terms import Terms
from projections.contracts import family_of, home_of
from projections.paging import Page, Window


class _Figure(Model):
    day: Day = Field(title="A day of the period")
    amount: Annotated[Number, Field(ge=0)]
    unit: Unit


class NewInvoice(_Figure):
    """The whole fee for one billing cycle. It goes before billing's transactions and earlier entries."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"day": "2026-05-01", "amount": "1840", "unit": "EUR"}]}
    )

    resource: Code | None = Field(default=None, description="If the terms have a fee for each resource.")


class NewAmount(_Figure):
    """It takes the place of an earlier amount for the period, once it is approved."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"clause": "9.2", "day": "2026-05-01", "amount": "240", "unit": "EUR", "reason": "3 × 80 EUR"}
            ]
        }
    )

    clause: Code = Field(description="One of the terms' `other_credits`.")
    reason: Prose = Field(title="How it was worked out")


class AmountReceipt(Receipt):
    case_id: UUID | None = Field(description="The case through which it is paid. An amount of 0 has none.")


class InvoiceView(View):
    day: date
    amount: Number
    unit: str
    resource: str | None
    entered_by: UUID | None


class AmountView(View):
    id: UUID
    clause: str
    first: date
    last: date
    amount: Number
    unit: str
    reason: str
    entered_by: UUID | None
    approved_by: UUID | None
    case_id: UUID | None


@command(Role.MANAGER, area="terms")
def enter_invoice(tx: Transaction, account_id: UUID, request: NewInvoice) -> Receipt:
    account = tx.about(surviving(tx, account_id))
    terms = _terms_for(account, request)
    if not terms.invoiced_in:
        raise InvalidInput(
            "is under terms whose fee is fixed; an invoice counts only with invoiced_in", "day"
        )
    resources = {code_key(resource.name): resource.name for resource in terms.resources}
    if request.resource and code_key(request.resource) not in resources:
        raise InvalidInput(f"is not one of the terms': {', '.join(resources.values()) or 'none'}", "resource")
    account.record(InvoiceEntered(**dict(request)), tx.by)
    tx.save(account)
    return Receipt(id=account.id)


@command(Role.MANAGER, area="terms")
def enter_amount(tx: Transaction, account_id: UUID, request: NewAmount) -> Receipt:
    account = tx.about(surviving(tx, account_id))
    terms = _terms_for(account, request)
    credits = {code_key(credit.clause): credit for credit in terms.other_credits}
    if (credit := credits.get(code_key(request.clause))) is None:
        known = ", ".join(one.clause for one in terms.other_credits) or "none"
        raise InvalidInput(f"is not among the terms' other_credits, which are: {known}", "clause")
    period = terms.period(request.day, credit.period)
    if period.first > day_of(tx.now, terms.zone):
        raise InvalidInput("is in a period that has not begun", "day")
    entered = AmountEntered(
        **request.model_dump(include={"amount", "unit", "reason"}),
        amount_id=uuid4(),
        clause=credit.clause,
        first=period.first,
        last=period.last,
        breaches=breaches_by_day(credit, AccountMonth(tx, account, period).misses, period),
    )
    account.record(entered, tx.by)
    tx.save(account)
    return Receipt(id=entered.amount_id)


@command(Role.MANAGER, area="terms")
def approve_amount(tx: Transaction, account_id: UUID, amount_id: UUID) -> AmountReceipt:
    """Opens the case through which it is paid, unless an earlier amount for the period has one."""
    account = tx.about(surviving(tx, account_id))
    figures = Figures.of(account)
    if entered := figures.awaiting(amount_id, tx.by):
        earlier = (
            a.event
            for id, a in figures.approvals.items()
            if figures.amounts[id].event.subject == entered.subject
        )
        case_id = next(filter(None, (home_of(tx, approval.case_id, account) for approval in earlier)), None)
        if case_id is None and entered.amount:
            case_id = start_case(
                tx, account.id, f"Credit under clause {entered.clause}, {entered.period}", origin="credit"
            ).id
        account.record(AmountApproved(amount_id=amount_id, case_id=case_id), tx.by)
        tx.save(account)
    return AmountReceipt(
        id=amount_id, case_id=home_of(tx, figures.approvals[amount_id].event.case_id, account)
    )


@query(*READERS)
def list_invoices(ledger: Reading, account_id: UUID, window: Window) -> Page[InvoiceView]:
    """With those of the accounts that were merged into it, which count for it too."""
    family = family_of(ledger, ledger.get(Account, account_id))
    entries = sorted((e for one in family for e in Figures.of(one).invoices), key=lambda e: e.position)
    return window.of_items([InvoiceView(**dict(e.event), entered_by=e.actor.principal_id) for e in entries])


@query(*READERS)
def list_amounts(ledger: Reading, account_id: UUID, window: Window) -> Page[AmountView]:
    account = ledger.get(Account, account_id)
    family, views = map(Figures.of, family_of(ledger, account)), []
    for figures, entry in ((one, each) for one in family for each in one.standing):
        approval = figures.approvals.get(id := entry.event.amount_id)
        # One that was still waiting when its account was merged can no longer be approved.
        if not approval and figures.stream is not account:
            continue
        views.append(
            AmountView(
                **entry.event.model_dump(exclude={"amount_id", "breaches"}),
                id=id,
                entered_by=entry.actor.principal_id,
                approved_by=approval.actor.principal_id if approval else None,
                case_id=home_of(ledger, approval.event.case_id, account) if approval else None,
            )
        )
    return window.of_items(views)


def _terms_for(account: Account, figure: _Figure) -> Terms:
    """Those of the day, or those that begin later in its month."""
    versions = Contracts.of(account).versions
    later = (v for v in reversed(versions) if v.first_day in v.terms.period(figure.day))
    if (contract := contract_for(versions, figure.day) or next(later, None)) is None:
        raise InvalidInput("is not covered by the account's terms", "day")
    if (unit := contract.terms.unit) and unit != figure.unit:
        raise InvalidInput(f"must be {unit}, as in the terms; units are never converted", "unit")
    if figure.amount:
        exact_money(figure.amount, figure.unit)
    return contract.terms
