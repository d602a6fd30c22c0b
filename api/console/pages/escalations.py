"""An amount or a question, with its evidence, on one screen."""

from uuid import UUID

from fastapi import Response

from api.console.addresses import action, page
from api.console.pages.casework import back_to_case, record_guidance
from api.console.visits import Screen, Visit, go_to
from application.compensation.posting import CompensationRemark
from application.compensation.views import read_balance
from application.escalations import deciding
from application.escalations.views import get_escalation
from application.findings.reviewing import case_report
from application.ledger.use_cases import Reason
from application.legal.guidance import give_guidance
from domain.cases.escalations import EXCLUSION

_ESCALATION = "/cases/{case}/escalations/{escalation_id:uuid}"


@page(_ESCALATION, get_escalation)
def escalation_page(visit: Visit, case: str, escalation_id: UUID) -> Screen:
    escalation = get_escalation(visit.call, case, escalation_id)
    return Screen(
        "escalation.html",
        escalation=escalation,
        report=case_report(visit.call, case),
        balance=read_balance(visit.call, escalation.account_id),
    )


@action(f"{_ESCALATION}/approve", deciding.approve, escalation_page)
def approve_escalation(visit: Visit, case: str, escalation_id: UUID) -> Response:
    deciding.approve(visit.call, case, escalation_id, visit.sent.parse(deciding.EscalationsApproval))
    return back_to_case(case, "approved", "compensation")


@action(f"{_ESCALATION}/reject", deciding.reject, escalation_page)
def reject_escalation(visit: Visit, case: str, escalation_id: UUID) -> Response:
    deciding.reject(visit.call, case, escalation_id, visit.sent.parse(Reason))
    return go_to("home", done="rejected")


@action(f"{_ESCALATION}/withdraw", deciding.withdraw, escalation_page)
def withdraw_escalation(visit: Visit, case: str, escalation_id: UUID) -> Response:
    deciding.withdraw(visit.call, case, escalation_id, visit.sent.parse(CompensationRemark))
    return back_to_case(case, "withdrawn")


@action(f"{_ESCALATION}/guidance", give_guidance, escalation_page)
def answer_with_guidance(visit: Visit, case: str, escalation_id: UUID) -> Response:
    # A ruling answers the question on its exclusion by itself, and nothing else does.
    is_on_exclusion = get_escalation(visit.call, case, escalation_id).topic == EXCLUSION
    record_guidance(visit, case, [] if is_on_exclusion else [escalation_id])
    return back_to_case(case, "guided", "guidance")
