"""Outages: the service's, and a case's own."""

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application import outages as service
from application.cases import outages
from application.cases.outages import NewOutage, OutageChange, OutageReceipt, OutageView
from application.ledger.use_cases import Reason, Receipt
from application.outages import (
    NewServiceOutage,
    ServiceOutageCorrection,
    ServiceOutageReceipt,
    ServiceOutageView,
)
from projections.paging import Page

routes = Routes("Outages")

_ONE = "/outages/{outage_id:path}"
_OF_CASE = "/cases/{case_id}/outages"


@routes.write("/outages", service.record_service_outage, creates=True)
def record_service_outage(call: Calling, body: NewServiceOutage) -> ServiceOutageReceipt:
    """Records downtime of the service, or adds to it. It reaches every account with an uptime target."""
    return service.record_service_outage(call, body)


@routes.read("/outages", service.list_service_outages, past=True)
def list_service_outages(call: Calling, window: Paging) -> Page[ServiceOutageView]:
    """The service's outages, in the order recorded."""
    return service.list_service_outages(call, window)


@routes.read(_ONE, service.get_service_outage, past=True)
def read_service_outage(call: Calling, outage_id: str) -> ServiceOutageView:
    """One outage of the service, as it stands after corrections."""
    return service.get_service_outage(call, outage_id)


@routes.write(_ONE, service.correct_service_outage, method="PATCH")
def correct_service_outage(call: Calling, outage_id: str, body: ServiceOutageCorrection) -> Receipt:
    """Corrects it for every account, or brings a retracted one back. A repeated import does not undo this."""
    return service.correct_service_outage(call, outage_id, body)


@routes.write(_ONE + "/retract", service.retract_service_outage)
def retract_service_outage(call: Calling, outage_id: str, body: Reason) -> Receipt:
    """The outage no longer counts for any account."""
    return service.retract_service_outage(call, outage_id, body)


@routes.write(_OF_CASE, outages.record_outage, creates=True)
def record_outage(call: Calling, case_id: CaseId, body: NewOutage) -> OutageReceipt:
    """Records the account's own downtime, or adds to it. With only an id, it takes the service's outage."""
    return outages.record_outage(call, case_id, body)


@routes.read(_OF_CASE, outages.list_outages, past=True)
def list_outages(call: Calling, case_id: CaseId, window: Paging) -> Page[OutageView]:
    """The outages recorded on this case."""
    return outages.list_outages(call, case_id, window)


@routes.read(_OF_CASE + "/{outage_id:path}", outages.get_outage, past=True)
def read_outage(call: Calling, case_id: CaseId, outage_id: str) -> OutageView:
    """One outage, with its start and end."""
    return outages.get_outage(call, case_id, outage_id)


@routes.write(_OF_CASE + "/{outage_id:path}", outages.revise_outage, method="PATCH")
def revise_outage(call: Calling, case_id: CaseId, outage_id: str, body: OutageChange) -> OutageReceipt:
    """Ends or corrects an outage."""
    return outages.revise_outage(call, case_id, outage_id, body)


@routes.write(_OF_CASE + "/{outage_id:path}/retract", outages.retract_outage)
def retract_outage(call: Calling, case_id: CaseId, outage_id: str, body: Reason) -> Receipt:
    """The outage no longer counts against uptime."""
    return outages.retract_outage(call, case_id, outage_id, body)
