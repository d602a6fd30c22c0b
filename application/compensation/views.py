from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.accounts.matching import surviving
from application.cases.lookup import find_case
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import Receipt, View, query
from domain.actors import Role
from domain.authority.wording import tell_customer
from domain.cases.case import Case
from domain.cases.compensations import (
    Award,
    Basis,
    BreachPayment,
    Compensation,
    CompensationProposed,
    Compensations,
    CompensationStatus,
    Ground,
)
from domain.money import Money, Number
from domain.refusals import Forbidden
from projections.indexes.compensations import compensations
from projections.offers import account_compensations
from projections.paging import Page, Window


class Offer(View):
    status: CompensationStatus
    tell_customer: str = Field(
        description="A sentence that is true of the status.",
        examples=["A goodwill credit of 50 USD is approved, but it is not on your account yet."],
    )
    escalation_id: UUID | None
    basis: Basis
    amount: Number | None = Field(description="As approved, which may be less than was proposed.")
    unit: str | None
    remedy: str | None
    breaches: tuple[BreachPayment, ...]
    payment_id: UUID | None
    limit: Money | None = Field(description="What the proposer could decide alone in this unit.")
    grounds: tuple[Ground, ...] = Field(description="Why it was escalated.")


class CompensationReceipt(Offer, Receipt):
    pass


class DryRun(Offer):
    id: None = None
    position: int = Field(description="The ledger's position, which has not moved.")
    dry_run: bool = True


class CompensationView(Offer):
    id: UUID
    case_id: UUID
    account_id: UUID = Field(description="That to which it was posted, or else for which it was proposed.")
    proposed_amount: Number | None
    reason: str
    proposed_by: UUID | None
    proposed_at: datetime
    approved_by: UUID | None
    access_issued_by: list[UUID] = Field(
        description="Whoever else handed out a token that a step was taken with."
    )
    issued_at: datetime | None
    billing_reference: str | None = Field(description="Set once billing has settled it.")
    position: int


class Balance(View):
    """Each list has one total for each unit."""

    issued: list[Money] = Field(description="Posted to the account, and not reversed.")
    approved: list[Money] = Field(description="Approved, and not posted yet.")
    escalated: list[Money] = Field(description="Waiting for a decision.")


def offer_fields(status: CompensationStatus, proposal: CompensationProposed, award: Award) -> dict[str, Any]:
    proposed = {name: getattr(proposal, name) for name in ("escalation_id", "payment_id", "limit", "grounds")}
    given = {name: getattr(award, name) for name in ("basis", "amount", "unit", "remedy", "breaches")}
    return proposed | given | {"status": status, "tell_customer": tell_customer(status, proposal, award)}


def receipt_for(compensation: Compensation) -> CompensationReceipt:
    return CompensationReceipt(id=compensation.id, **_offer(compensation))


def compensation_view(compensation: Compensation) -> CompensationView:
    proposed = compensation.proposed
    steps = proposed, compensation.approved, compensation.issued
    return CompensationView(
        **_offer(compensation),
        id=compensation.id,
        case_id=compensation.case_id,
        account_id=(compensation.issued or proposed).event.account_id,
        proposed_amount=proposed.event.amount,
        reason=proposed.event.reason,
        proposed_by=compensation.proposer_id,
        proposed_at=proposed.recorded_at,
        approved_by=compensation.approver_id,
        access_issued_by=sorted({id for step in steps if step for id in step.actor.issuers[:1]}),
        issued_at=compensation.issued.recorded_at if compensation.issued else None,
        billing_reference=compensation.billing_reference,
        position=proposed.position,
    )


@query(*READERS)
def list_compensations(ledger: Reading, reference: str, window: Window) -> Page[CompensationView]:
    return window.of_items([compensation_view(c) for c in Compensations.of(find_case(ledger, reference)).all])


@query(*READERS)
def get_compensation(ledger: Reading, reference: str, compensation_id: UUID) -> CompensationView:
    return compensation_view(Compensations.of(find_case(ledger, reference)).get(compensation_id))


@query(*READERS, Role.BRIDGE)
def search_compensations(
    ledger: Reading,
    window: Window,
    account_id: UUID | None = None,
    status: CompensationStatus | None = None,
    settled: bool | None = None,
) -> Page[CompensationView]:
    """A bridge, such as billing, reads only what was issued, and without the reasons."""
    if is_bridge := ledger.caller.roles.isdisjoint(READERS):
        if status not in (None, CompensationStatus.ISSUED):
            raise Forbidden("A bridge lists only issued compensation.")
        status = CompensationStatus.ISSUED
    index = compensations.c
    listed = select(index.id, index.case_id).where(index.current, index.position <= ledger.position)
    if account_id:
        listed = listed.where(index.account_id == surviving(ledger, account_id).id)
    if status:
        listed = listed.where(index.status == status.value)
    if settled is not None:
        listed = listed.where(index.billing_key.is_not(None) if settled else index.billing_key.is_(None))
    rows, cursor = window.of_rows(ledger.db, listed, index.position)
    cases = {case.id: case for case in ledger.get_many(Case, (row.case_id for row in rows))}
    views = [compensation_view(Compensations.of(cases[row.case_id]).get(row.id)) for row in rows]
    withheld: dict[str, Any] = {"reason": "", "grounds": ()} if is_bridge else {}
    return Page(items=[view.model_copy(update=withheld) for view in views], next=cursor)


@query(*READERS)
def read_balance(ledger: Reading, account_id: UUID) -> Balance:
    found = account_compensations(ledger, surviving(ledger, account_id).id)

    def totals(status: str) -> list[Money]:
        return Money.totals(c.money for c in found if c.money and c.status == status)

    return Balance(**{status: totals(status) for status in Balance.model_fields})


def _offer(compensation: Compensation) -> dict[str, Any]:
    return offer_fields(compensation.status, compensation.proposed.event, compensation.award.event)
