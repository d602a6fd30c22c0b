from uuid import UUID

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.cases import lifecycle, listing, opening
from application.cases.lifecycle import Assignment, CaseChange, Closing, Reopening
from application.cases.listing import CaseView
from application.cases.opening import NewCase, OpenedCase
from application.ledger.use_cases import Receipt
from domain.cases.case import Status
from projections.paging import Page

routes = Routes("Cases", prefix="/v1/cases")


@routes.write("", opening.open_case, creates=True)
def open_case(call: Calling, body: NewCase) -> OpenedCase:
    return opening.open_case(call, body)


@routes.read("", listing.list_cases)
def list_cases(
    call: Calling, window: Paging, account_id: UUID | None = None, status: Status | None = None
) -> Page[CaseView]:
    return listing.list_cases(call, window, account_id, status)


@routes.read("/{case_id}", listing.get_case, past=True)
def read_case(call: Calling, case_id: CaseId) -> CaseView:
    return listing.get_case(call, case_id)


@routes.write("/{case_id}", lifecycle.change_case, method="PATCH")
def change_case(call: Calling, case_id: CaseId, body: CaseChange) -> Receipt:
    return lifecycle.change_case(call, case_id, body)


@routes.write("/{case_id}/assign", lifecycle.assign_case)
def assign_case(call: Calling, case_id: CaseId, body: Assignment) -> Receipt:
    return lifecycle.assign_case(call, case_id, body)


@routes.write("/{case_id}/close", lifecycle.close_case)
def close_case(call: Calling, case_id: CaseId, body: Closing | None = None) -> Receipt:
    return lifecycle.close_case(call, case_id, body or Closing())


@routes.write("/{case_id}/reopen", lifecycle.reopen_case)
def reopen_case(call: Calling, case_id: CaseId, body: Reopening | None = None) -> Receipt:
    return lifecycle.reopen_case(call, case_id, body or Reopening())
