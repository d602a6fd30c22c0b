from uuid import UUID

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.cases import risks
from application.cases.risks import NewRisk, RiskView
from application.ledger.use_cases import Reason, Receipt
from projections.paging import Page

routes = Routes("Social-media risks", prefix="/v1/cases/{case_id}/social-media-risks")


@routes.write("", risks.flag_risk, creates=True)
def flag_social_media_risk(call: Calling, case_id: CaseId, body: NewRisk) -> Receipt:
    """Records that the complaint is, or may become, public."""
    return risks.flag_risk(call, case_id, body)


@routes.read("", risks.list_risks, past=True)
def list_social_media_risks(call: Calling, case_id: CaseId, window: Paging) -> Page[RiskView]:
    """The social-media risks flagged on this case."""
    return risks.list_risks(call, case_id, window)


@routes.read("/{risk_id}", risks.get_risk, past=True)
def read_social_media_risk(call: Calling, case_id: CaseId, risk_id: UUID) -> RiskView:
    """One flagged risk, and whether it was cleared."""
    return risks.get_risk(call, case_id, risk_id)


@routes.write("/{risk_id}/clear", risks.clear_risk)
def clear_social_media_risk(call: Calling, case_id: CaseId, risk_id: UUID, body: Reason) -> Receipt:
    """The post is gone, or there never was one. Its finding stays listed, as resolved."""
    return risks.clear_risk(call, case_id, risk_id, body)
