"""Escalations, and legal's guidance."""

from typing import Annotated, Literal
from uuid import UUID

from fastapi import Query

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.compensation.posting import CompensationRemark
from application.escalations import deciding, views
from application.escalations.deciding import EscalationReceipt, EscalationsApproval, Question
from application.escalations.views import EscalationFile, EscalationView
from application.ledger.use_cases import Reason, Receipt
from application.legal import guidance
from application.legal.guidance import GuidanceView, NewGuidance, RaisedExclusion
from domain.cases.escalations import EscalationStatus
from projections.paging import Page

routes = Routes("Escalations")

_ALL = "/cases/{case_id}/escalations"
_ONE = _ALL + "/{escalation_id}"


@routes.read("/escalations", views.read_queue)
def read_escalation_queue(
    call: Calling,
    window: Paging,
    to: Annotated[
        str | None, Query(max_length=200, description="`manager`, `legal`, a desk or `all`.")
    ] = None,
    status: EscalationStatus | Literal["all"] = EscalationStatus.OPEN,
) -> Page[EscalationView]:
    """Oldest first. By default the caller's own queues; a role that decides nothing sees them all."""
    return views.read_queue(call, window, to, status)


@routes.write(_ALL, deciding.ask, creates=True)
def raise_escalation(call: Calling, case_id: CaseId, body: Question) -> EscalationReceipt:
    """Asks a question. To ask for money, propose compensation: it escalates by itself."""
    return deciding.ask(call, case_id, body)


@routes.read(_ALL, views.list_escalations, past=True)
def list_case_escalations(call: Calling, case_id: CaseId, window: Paging) -> Page[EscalationView]:
    """In any status, oldest first."""
    return views.list_escalations(call, case_id, window)


@routes.read(_ONE, views.get_escalation, past=True)
def read_escalation(call: Calling, case_id: CaseId, escalation_id: UUID) -> EscalationFile:
    """With the findings and the calculation as they stood when it was raised."""
    return views.get_escalation(call, case_id, escalation_id)


@routes.write(_ONE + "/approve", deciding.approve)
def approve_escalation(
    call: Calling, case_id: CaseId, escalation_id: UUID, body: EscalationsApproval
) -> EscalationReceipt:
    """By a manager other than the proposer. It posts nothing until someone issues it."""
    return deciding.approve(call, case_id, escalation_id, body)


@routes.write(_ONE + "/reject", deciding.reject)
def reject_escalation(call: Calling, case_id: CaseId, escalation_id: UUID, body: Reason) -> EscalationReceipt:
    """By a manager other than the proposer."""
    return deciding.reject(call, case_id, escalation_id, body)


@routes.write(_ONE + "/withdraw", deciding.withdraw)
def withdraw_escalation(
    call: Calling, case_id: CaseId, escalation_id: UUID, body: CompensationRemark | None = None
) -> EscalationReceipt:
    """Takes it out of the queue, with any compensation that it asks for."""
    return deciding.withdraw(call, case_id, escalation_id, body or CompensationRemark())


legal_routes = Routes("Legal", prefix="/v1/cases/{case_id}")


@legal_routes.write("/legal-guidance", guidance.give_guidance, creates=True)
def give_legal_guidance(call: Calling, case_id: CaseId, body: NewGuidance) -> Receipt:
    """On each question the guidance recorded last stands, so new guidance is also how to correct it."""
    return guidance.give_guidance(call, case_id, body)


@legal_routes.read("/legal-guidance", guidance.list_guidance, past=True)
def list_legal_guidance(call: Calling, case_id: CaseId, window: Paging) -> Page[GuidanceView]:
    """What legal has said on this case, oldest first."""
    return guidance.list_guidance(call, case_id, window)


@legal_routes.read("/legal-guidance/{guidance_id}", guidance.get_guidance, past=True)
def read_legal_guidance(call: Calling, case_id: CaseId, guidance_id: UUID) -> GuidanceView:
    """One piece of guidance, and what it rules."""
    return guidance.get_guidance(call, case_id, guidance_id)


@legal_routes.write("/exclusions", guidance.raise_exclusion)
def raise_exclusion(call: Calling, case_id: CaseId, body: RaisedExclusion) -> Receipt:
    """Says that the facts trigger an exclusion. The credit is then provisional until legal rules."""
    return guidance.raise_exclusion(call, case_id, body)
