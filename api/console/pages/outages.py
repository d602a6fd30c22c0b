"""The service's outages."""

from uuid import UUID

from fastapi import Response

from api.console.addresses import action, page
from api.console.visits import Screen, Visit, go_to
from application import outages
from application.ledger.use_cases import Reason
from application.outages import NewServiceOutage, ServiceOutageCorrection

_ONE = "/outages/{id:uuid}"


@page("/outages", outages.list_service_outages)
def outages_page(visit: Visit) -> Screen:
    listed = outages.list_service_outages(visit.call, visit.window, newest_first=True)
    return Screen("credits/outages.html", outages=listed)


@action("/outages/record", outages.correct_service_outage, outages_page)
def record_outage(visit: Visit) -> Response:
    recorded = outages.record_service_outage(visit.call, visit.sent.parse(NewServiceOutage))
    return go_to("outages_page", done="recorded" if recorded.outcome != "unchanged" else "nothing")


@action(f"{_ONE}/correct", outages.correct_service_outage, outages_page)
def correct_outage(visit: Visit, id: UUID) -> Response:
    """Whoever saves the form has looked at the outage, which settles any doubt about it."""
    sent = visit.sent
    stated = {"ended_at": sent.moment("ended_at"), "excluded": bool(sent["excluded"]), "in_doubt": False}
    outages.correct_service_outage(visit.call, str(id), sent.parse(ServiceOutageCorrection, **stated))
    return go_to("outages_page", done="recorded")


@action(f"{_ONE}/retract", outages.retract_service_outage, outages_page)
def retract_outage(visit: Visit, id: UUID) -> Response:
    outages.retract_service_outage(visit.call, str(id), visit.sent.parse(Reason))
    return go_to("outages_page", done="recorded")
