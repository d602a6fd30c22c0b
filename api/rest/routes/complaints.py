"""A case as a complaint: its particulars, and responses that were sent by other means."""

from uuid import UUID

from api.rest.parameters import AsOf, Calling, CaseId
from api.rest.routing import Routes
from application.complaints import stating, views
from application.complaints.stating import ComplaintChange, SentResponse
from application.complaints.views import ComplaintView
from application.ledger.use_cases import Reason, Receipt

routes = Routes("Complaints", prefix="/v1/cases/{case_id}")


@routes.read("/complaint", views.get_complaint, past=True)
def read_complaint(call: Calling, case_id: CaseId, as_of: AsOf = None) -> ComplaintView:
    """Whether the case is a complaint, with its dates, responses, deadlines, outcome and redress."""
    return views.get_complaint(call, case_id, as_of)


@routes.write("/complaint", stating.change_complaint, method="PATCH")
def change_complaint(call: Calling, case_id: CaseId, body: ComplaintChange) -> Receipt:
    """Marks a case as a complaint, corrects its receipt, or records a referral to the ombudsman."""
    return stating.change_complaint(call, case_id, body)


@routes.write("/responses", stating.record_response)
def record_response(call: Calling, case_id: CaseId, body: SentResponse) -> Receipt:
    """Records a response that was sent by other means. It keeps or extends the deadlines as of `sent_at`."""
    return stating.record_response(call, case_id, body)


@routes.write("/responses/{response_id}/retract", stating.retract_response)
def retract_response(call: Calling, case_id: CaseId, response_id: UUID, body: Reason) -> Receipt:
    """It was recorded by mistake. The deadlines that it kept run again."""
    return stating.retract_response(call, case_id, response_id, body)
