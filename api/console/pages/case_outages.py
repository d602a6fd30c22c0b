"""The outages on one case. An id may hold any character, so it travels in the form.

The number in an address only tells one outage's form from another's.
"""

import zlib

from fastapi import Response

from api.console.addresses import action, page
from api.console.edits import change_of, changed_in, values_in
from api.console.pages.corrections import about_case, on_to_case
from api.console.visits import Screen, Visit, go_to
from application.cases import outages
from application.casework import moving
from application.ledger.use_cases import Reason
from projections.paging import WHOLE

_ONE = "/cases/{case}/outages/{number}"


@page("/cases/{case}/outages", outages.list_outages)
def case_outages_page(visit: Visit, case: str) -> Screen:
    listed = [
        (
            zlib.crc32(one.outage_id.encode()),
            one,
            values_in(visit, one, "started_at", "ended_at", "note") | {"excluded": "true" * one.excluded},
        )
        for one in outages.list_outages(visit.call, case, WHOLE).items
    ]
    return about_case(visit, "correct/outages.html", case, outages=listed)


@action(_ONE + "/correct", outages.retract_outage, case_outages_page)
def correct_case_outage(visit: Visit, case: str) -> Response:
    sent = visit.sent
    flags = {"excluded": bool(sent["excluded"])} if "excluded" in changed_in(sent) else {}
    outages.revise_outage(visit.call, case, sent["outage"], change_of(sent, outages.OutageChange, **flags))
    return go_to("case_outages_page", case=case, done="corrected")


@action(_ONE + "/move", moving.move_outage, case_outages_page)
def move_case_outage(visit: Visit, case: str) -> Screen | Response:
    moved = moving.move_outage(visit.call, case, visit.sent["outage"], visit.sent.parse(moving.Move))
    return on_to_case(moved.id, "moved", moved.warnings)


@action(_ONE + "/retract", outages.retract_outage, case_outages_page)
def retract_case_outage(visit: Visit, case: str) -> Response:
    outages.retract_outage(visit.call, case, visit.sent["outage"], visit.sent.parse(Reason))
    return go_to("case_outages_page", case=case, done="retracted")
