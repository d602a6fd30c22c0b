"""Asking a question, and approving, rejecting or withdrawing any escalation."""

from typing import Annotated, Literal
from uuid import UUID, uuid4

from pydantic import Field

from application.cases.lookup import addressed_case
from application.compensation.authority import Authority, record_basis
from application.compensation.posting import CompensationRemark, drop
from application.compensation.views import receipt_for
from application.findings.assessing import record_assessment
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, command
from domain.actors import Role, Stamp
from domain.authority.credits import cut_to
from domain.authority.deciders import require_decider
from domain.authority.decision import require_still_valid
from domain.authority.rules import exact_money
from domain.authority.wording import tell_of_question
from domain.cases.case import Case
from domain.cases.compensations import (
    Compensation,
    CompensationApproved,
    CompensationRejected,
    Compensations,
    CompensationWithdrawn,
)
from domain.cases.escalations import (
    LEGAL,
    MANAGER,
    QUESTION,
    TAKEOVER,
    Escalation,
    EscalationApproved,
    EscalationRaised,
    EscalationRejected,
    Escalations,
    EscalationStatus,
    EscalationWithdrawn,
)
from domain.model import Code, Model, Prose
from domain.money import Number, Unit
from domain.refusals import Forbidden, InvalidInput, RuleBroken


def raise_escalation(
    tx: Transaction,
    case: Case,
    *,
    reason: str,
    by: Stamp,
    to: str = MANAGER,
    topic: str = QUESTION,
    subject: str | None = None,
    tickets: tuple[str, ...] = (),
) -> Escalation:
    """Asks a question and saves the case. With a `subject`, it asks once for that topic and subject."""
    raised = EscalationRaised(
        escalation_id=uuid4(), to=to, topic=topic, reason=reason, subject=subject, tickets=tickets
    )
    escalation = Escalations.of(case).ask(raised, by)
    tx.save(case)
    return escalation


class MoreThanProposed(RuleBroken):
    pass


class Question(Model):
    reason: Prose = Field(examples=["The customer asks to speak to a manager."])
    to: Code = Field(default=MANAGER, description="`manager`, `legal`, or a desk of the policy.")
    topic: Literal["question", "takeover"] = Field(
        default="question", description="The manager who approves a `takeover` becomes the case's owner."
    )


class EscalationsApproval(Model):
    reason: Prose = Field(examples=["The calculation is right."])
    amount: Annotated[Number, Field(gt=0)] | None = Field(
        default=None, description="To approve less than was proposed.", examples=[None]
    )
    unit: Unit | None = Field(default=None, description="If given, it is the proposal's.", examples=[None])


class EscalationReceipt(Receipt):
    status: EscalationStatus
    to: str
    compensation_id: UUID | None
    tell_customer: str = Field(description="A sentence that is true of the status.")


@command(*CASEWORKERS, area="escalation")
def ask(tx: Transaction, reference: str, question: Question) -> EscalationReceipt:
    case = addressed_case(tx, reference)
    case.require_open()
    known = {name.casefold(): name for name in (MANAGER, LEGAL, *tx.rules.compensation.desks)}
    if (to := known.get(question.to.casefold())) is None:
        raise InvalidInput(f"is one of {', '.join(known.values())}", "to")
    if to == LEGAL and question.topic == TAKEOVER:
        raise InvalidInput("legal gives guidance, and takes over no case", "topic")
    escalation = raise_escalation(tx, case, to=to, topic=question.topic, reason=question.reason, by=tx.by)
    return _receipt(case, escalation)


@command(Role.MANAGER, area="escalation")
def approve(
    tx: Transaction, reference: str, escalation_id: UUID, approval: EscalationsApproval
) -> EscalationReceipt:
    case, escalation, compensation = _to_decide(tx, reference, escalation_id)
    award = _award(tx, case, compensation, approval) if compensation else None
    if award is None and (approval.amount or approval.unit):
        raise InvalidInput(
            "this escalation is a question, and grants nothing; propose compensation", "amount"
        )
    Escalations.of(case).end(EscalationApproved(escalation_id=escalation_id, reason=approval.reason), tx.by)
    if award:
        Compensations.of(case).approve(award, tx.by)
    if escalation.topic == TAKEOVER:
        case.assign(tx.by.actor.principal_id, tx.by)
    tx.save(case)
    return _receipt(case, escalation)


@command(Role.MANAGER, area="escalation")
def reject(tx: Transaction, reference: str, escalation_id: UUID, request: Reason) -> EscalationReceipt:
    case, escalation, compensation = _to_decide(tx, reference, escalation_id)
    if compensation:
        record_assessment(tx, case, "rejection")
    Escalations.of(case).end(EscalationRejected(escalation_id=escalation_id, reason=request.reason), tx.by)
    if compensation:
        Compensations.of(case).drop(CompensationRejected(compensation_id=compensation.id), tx.by)
    tx.save(case)
    return _receipt(case, escalation)


@command(*CASEWORKERS, area="escalation")
def withdraw(
    tx: Transaction, reference: str, escalation_id: UUID, remark: CompensationRemark
) -> EscalationReceipt:
    case = addressed_case(tx, reference)
    escalation, actor = Escalations.of(case).get(escalation_id), tx.by.actor
    escalation.require_open()
    if escalation.compensation_id:
        drop(
            tx, case, CompensationWithdrawn(compensation_id=escalation.compensation_id, reason=remark.reason)
        )
        return _receipt(case, escalation)
    Escalations.of(case).end(EscalationWithdrawn(escalation_id=escalation_id, reason=remark.reason), tx.by)
    if actor.role is not Role.MANAGER and actor.principal_id != escalation.raised.actor.principal_id:
        raise Forbidden("Only a manager, or whoever asked, withdraws a question.")
    tx.save(case)
    return _receipt(case, escalation)


def _to_decide(tx: Transaction, reference: str, id: UUID) -> tuple[Case, Escalation, Compensation | None]:
    case = addressed_case(tx, reference)
    escalation = Escalations.of(case).get(id)
    compensation = (
        Compensations.of(case).get(escalation.compensation_id) if escalation.compensation_id else None
    )
    unit = compensation.proposed.event.unit if compensation else None
    require_decider(escalation, unit, tx.by.actor, tx.rules.compensation)
    escalation.require_open()
    return case, escalation, compensation


def _award(
    tx: Transaction, case: Case, compensation: Compensation, approval: EscalationsApproval
) -> CompensationApproved:
    authority, asked, terms = (
        Authority(tx, case, leaving_out=compensation),
        compensation.money,
        compensation.terms,
    )
    if approval.unit and approval.unit != terms["unit"]:
        raise InvalidInput("differs from the proposal's, and units are never converted", "unit")
    if asked:
        money = exact_money(approval.amount or asked.amount, asked.unit)
        if money.amount > asked.amount:
            raise MoreThanProposed(f"{asked} was proposed. Approve that or less; more needs a new proposal.")
        authority.allowance.require_within(authority.rules.ceilings_for(money.unit), money)
        terms |= {"amount": money.amount, "breaches": cut_to(money.amount, compensation.breaches)}
    elif approval.amount:
        raise InvalidInput("a remedy has no amount", "amount")
    award = CompensationApproved(**terms)
    require_still_valid(authority, compensation, award)
    return CompensationApproved(**terms, assessed_at=record_basis(tx, authority, "approval"))


def _receipt(case: Case, escalation: Escalation) -> EscalationReceipt:
    id = escalation.compensation_id
    sentence = (
        receipt_for(Compensations.of(case).get(id)).tell_customer if id else tell_of_question(escalation)
    )
    return EscalationReceipt(
        id=escalation.id,
        status=escalation.status,
        to=escalation.to,
        compensation_id=id,
        tell_customer=sentence,
    )
