from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.cases import outages
from application.cases.outages import NewOutage, OutageChange, OutageReceipt, OutageView
from application.ledger.use_cases import Reason, Receipt
from projections.paging import Page

routes = Routes("Outages", prefix="/v1/cases/{case_id}/outages")


@routes.write("", outages.record_outage, creates=True)
def record_outage(call: Calling, case_id: CaseId, body: NewOutage) -> OutageReceipt:
    """Records downtime, or adds to the account's outage with this id."""
    return outages.record_outage(call, case_id, body)


@routes.read("", outages.list_outages, past=True)
def list_outages(call: Calling, case_id: CaseId, window: Paging) -> Page[OutageView]:
    """The outages recorded on this case."""
    return outages.list_outages(call, case_id, window)


@routes.read("/{outage_id:path}", outages.get_outage, past=True)
def read_outage(call: Calling, case_id: CaseId, outage_id: str) -> OutageView:
    """One outage, with its start and end."""
    return outages.get_outage(call, case_id, outage_id)


@routes.write("/{outage_id:path}", outages.revise_outage, method="PATCH")
def revise_outage(call: Calling, case_id: CaseId, outage_id: str, body: OutageChange) -> OutageReceipt:
    """Ends or corrects an outage."""
    return outages.revise_outage(call, case_id, outage_id, body)


@routes.write("/{outage_id:path}/retract", outages.retract_outage)
def retract_outage(call: Calling, case_id: CaseId, outage_id: str, body: Reason) -> Receipt:
    """The outage no longer counts against uptime."""
    return outages.retract_outage(call, case_id, outage_id, body)
