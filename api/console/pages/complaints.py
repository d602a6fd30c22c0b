"""The forms of a case's card on the complaint."""

from uuid import UUID

from fastapi import Response

from api.console.addresses import action
from api.console.pages.cases import case_page
from api.console.pages.casework import back_to_case
from api.console.visits import Visit
from application.complaints import stating
from application.complaints.stating import ComplaintChange, SentResponse
from application.ledger.use_cases import Reason

_CASE = "/cases/{case}"


@action(_CASE + "/complaint", stating.change_complaint, case_page)
def state_complaint(visit: Visit, case: str) -> Response:
    return _state(visit, case)


@action(_CASE + "/no-complaint", stating.deny_complaint, case_page)
def deny_complaint(visit: Visit, case: str) -> Response:
    stating.deny_complaint(visit.call, case, visit.sent.parse(Reason))
    return back_to_case(case, anchor="complaint")


@action(_CASE + "/referral", stating.change_complaint, case_page)
def record_referral(visit: Visit, case: str) -> Response:
    if visit.sent["intent"] == "retract":
        return _state(visit, case, referred=False, referred_at=None, referral_reference=None)
    return _state(visit, case, referred=True)


@action(_CASE + "/responses", stating.record_response, case_page)
def record_response(visit: Visit, case: str) -> Response:
    stating.record_response(visit.call, case, visit.sent.parse(SentResponse))
    return back_to_case(case, anchor="complaint")


@action(_CASE + "/responses/{response_id:uuid}/retract", stating.retract_response, case_page)
def retract_response(visit: Visit, case: str, response_id: UUID) -> Response:
    stating.retract_response(visit.call, case, response_id, visit.sent.parse(Reason))
    return back_to_case(case, anchor="complaint")


def _state(visit: Visit, case: str, **facts: object) -> Response:
    stating.change_complaint(visit.call, case, visit.sent.parse(ComplaintChange, **facts))
    return back_to_case(case, anchor="complaint")
