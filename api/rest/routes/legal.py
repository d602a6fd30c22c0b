from uuid import UUID

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.cases import guidance
from application.cases.guidance import GuidanceView, NewGuidance, RaisedExclusion
from application.ledger.use_cases import Receipt
from projections.paging import Page

routes = Routes("Legal", prefix="/v1/cases/{case_id}")


@routes.write("/legal-guidance", guidance.give_guidance, creates=True)
def give_legal_guidance(call: Calling, case_id: CaseId, body: NewGuidance) -> Receipt:
    """On each question the guidance recorded last stands, so new guidance is also how to correct it."""
    return guidance.give_guidance(call, case_id, body)


@routes.read("/legal-guidance", guidance.list_guidance, past=True)
def list_legal_guidance(call: Calling, case_id: CaseId, window: Paging) -> Page[GuidanceView]:
    """What legal has said on this case, oldest first."""
    return guidance.list_guidance(call, case_id, window)


@routes.read("/legal-guidance/{guidance_id}", guidance.get_guidance, past=True)
def read_legal_guidance(call: Calling, case_id: CaseId, guidance_id: UUID) -> GuidanceView:
    """One piece of guidance, and what it rules."""
    return guidance.get_guidance(call, case_id, guidance_id)


@routes.write("/exclusions", guidance.raise_exclusion)
def raise_exclusion(call: Calling, case_id: CaseId, body: RaisedExclusion) -> Receipt:
    """Says that the facts trigger an exclusion. The credit is then provisional until legal rules."""
    return guidance.raise_exclusion(call, case_id, body)
