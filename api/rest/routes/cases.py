from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from fastapi import Query
from pydantic import BeforeValidator, WithJsonSchema

from api.parsing import parse_as_of
from api.rest.parameters import AsOf, Calling, CaseId, Paging
from api.rest.routing import Routes
from application.cases import lifecycle, listing, opening
from application.cases.lifecycle import Assignment, CaseChange, Closing, Reopening, WarnedReceipt
from application.cases.listing import CaseFilter, CaseSummary, CaseView
from application.cases.opening import NewCase, OpenedCase
from application.ledger.use_cases import Receipt
from domain.cases.case import Status
from domain.cases.review_events import FindingType
from domain.model import storable
from projections.paging import Page

routes = Routes("Cases", prefix="/v1/cases")

DueTime = Annotated[
    datetime | None,
    BeforeValidator(parse_as_of),
    WithJsonSchema({"type": "string"}),
    Query(description="A bound, inclusive, on the case's next SLA target or commitment."),
]


@routes.write("", opening.open_case, creates=True)
def open_case(call: Calling, body: NewCase) -> OpenedCase:
    """Starts a case for an account. Its key can stand for its id in any path."""
    return opening.open_case(call, body)


@routes.read("", listing.list_cases)
def list_cases(
    call: Calling,
    window: Paging,
    account_id: UUID | None = None,
    status: Status | None = None,
    owner_id: Annotated[UUID | Literal["me", "none"] | None, Query(description="Or `me`, or `none`.")] = None,
    tag: Annotated[list[str] | None, Query(max_length=20, description="Repeat it to need several.")] = None,
    field: Annotated[
        list[str] | None, Query(max_length=20, description="A custom field: `name:value`.")
    ] = None,
    q: Annotated[str | None, Query(max_length=500, description="Words to search for.")] = None,
    finding_type: Annotated[FindingType | None, Query(description="A finding that stands.")] = None,
    due_before: DueTime = None,
    due_after: DueTime = None,
    order: Literal["oldest", "newest"] = "oldest",
) -> Page[CaseView]:
    """Filtered by finding or due time, a page may be short or empty. Follow `next` until it is null."""
    wanted = CaseFilter(
        account_id=account_id,
        status=status,
        owner=owner_id,
        tags=[storable(one) for one in tag or ()],
        fields=[storable(one) for one in field or ()],
        text=q,
        finding=finding_type,
        due_before=due_before,
        due_after=due_after,
        newest_first=order == "newest",
    )
    return listing.list_cases(call, window, wanted)


@routes.read("/{case_id}", listing.get_case, past=True, from_memory=True)
def read_case(call: Calling, case_id: CaseId, as_of: AsOf = None) -> CaseSummary:
    """Where the case stands: its owner, labels, running clocks, and what is outstanding."""
    return listing.get_case(call, case_id, as_of)


@routes.write("/{case_id}", lifecycle.change_case, method="PATCH")
def change_case(call: Calling, case_id: CaseId, body: CaseChange) -> Receipt:
    """Gives the case another title."""
    return lifecycle.change_case(call, case_id, body)


@routes.write("/{case_id}/assign", lifecycle.assign_case)
def assign_case(call: Calling, case_id: CaseId, body: Assignment) -> Receipt:
    """Makes a principal the case's owner, or with null nobody."""
    return lifecycle.assign_case(call, case_id, body)


@routes.write("/{case_id}/close", lifecycle.close_case)
def close_case(call: Calling, case_id: CaseId, body: Closing | None = None) -> WarnedReceipt:
    """Refused while an escalation, an approved compensation or an approved reply is outstanding."""
    return lifecycle.close_case(call, case_id, body or Closing())


@routes.write("/{case_id}/reopen", lifecycle.reopen_case)
def reopen_case(call: Calling, case_id: CaseId, body: Reopening | None = None) -> Receipt:
    """Opens a closed case again."""
    return lifecycle.reopen_case(call, case_id, body or Reopening())
