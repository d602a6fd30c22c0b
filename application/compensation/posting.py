"""What becomes of an offer: it is issued, declined or withdrawn, and then settled or reversed."""

from uuid import UUID

from pydantic import Field

from application.cases.lookup import addressed_case
from application.compensation.authority import Authority, record_basis
from application.compensation.views import CompensationReceipt, receipt_for
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, command
from domain.actors import Role
from domain.authority.decision import require_still_valid
from domain.cases.case import Case
from domain.cases.compensations import (
    Compensation,
    CompensationDeclined,
    CompensationDropped,
    Compensations,
    CompensationWithdrawn,
)
from domain.cases.escalations import Escalations, EscalationWithdrawn
from domain.model import Code, Model, Prose


class CompensationRemark(Model):
    reason: Prose | None = Field(default=None, examples=["The customer wants a replacement instead."])


class Settlement(Model):
    billing_reference: Code = Field(description="Billing's id for the credit note.", examples=["CN-2041"])


@command(Role.MANAGER, Role.AGENT, area="compensation")
def issue(tx: Transaction, reference: str, compensation_id: UUID) -> CompensationReceipt:
    case = addressed_case(tx, reference)
    compensation = Compensations.of(case).get(compensation_id)
    compensation.require_approved()
    authority = Authority(tx, case, leaving_out=compensation)
    require_still_valid(authority, compensation, compensation.award.event)
    Compensations.of(case).issue(compensation_id, record_basis(tx, authority, "issue"), tx.by)
    tx.save(case)
    return receipt_for(compensation)


@command(*CASEWORKERS, area="compensation")
def decline(
    tx: Transaction, reference: str, compensation_id: UUID, remark: CompensationRemark
) -> CompensationReceipt:
    declined = CompensationDeclined(compensation_id=compensation_id, reason=remark.reason)
    return receipt_for(drop(tx, addressed_case(tx, reference), declined))


@command(*CASEWORKERS, area="compensation")
def withdraw(
    tx: Transaction, reference: str, compensation_id: UUID, remark: CompensationRemark
) -> CompensationReceipt:
    withdrawn = CompensationWithdrawn(compensation_id=compensation_id, reason=remark.reason)
    return receipt_for(drop(tx, addressed_case(tx, reference), withdrawn))


@command(Role.MANAGER, Role.OPERATOR, Role.BRIDGE, area="compensation")
def settle(tx: Transaction, reference: str, compensation_id: UUID, request: Settlement) -> Receipt:
    """Billing may call it as a bridge, which reads nothing, so the answer is a bare receipt."""
    case = addressed_case(tx, reference)
    Compensations.of(case).settle(compensation_id, request.billing_reference, tx.by)
    tx.save(case)
    return Receipt(id=compensation_id)


@command(Role.MANAGER, area="compensation")
def reverse(tx: Transaction, reference: str, compensation_id: UUID, request: Reason) -> CompensationReceipt:
    case = addressed_case(tx, reference)
    Compensations.of(case).reverse(compensation_id, request.reason, tx.by)
    tx.save(case)
    return receipt_for(Compensations.of(case).get(compensation_id))


def drop(tx: Transaction, case: Case, ending: CompensationDropped) -> Compensation:
    """Ends an offer, and takes its escalation out of the queue."""
    compensation, escalations = Compensations.of(case).get(ending.compensation_id), Escalations.of(case)
    Compensations.of(case).drop(ending, tx.by)
    if compensation.escalation_id and not escalations.get(compensation.escalation_id).ended:
        escalations.end(EscalationWithdrawn(escalation_id=compensation.escalation_id), tx.by)
    tx.save(case)
    return compensation
