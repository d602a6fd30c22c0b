"""What needs a person."""

from typing import Annotated, Literal
from uuid import UUID

from fastapi import Query

from api.rest.parameters import Calling, DueTime, PagingByPlace
from api.rest.routing import Routes
from application.ledger.use_cases import Receipt
from application.work import seeing, views
from application.work.views import WorkFilter, WorkPage
from domain.model import storable
from projections.work.items import Kind

routes = Routes("Work", prefix="/v1/work")


@routes.read("", views.list_work)
def list_work(
    call: Calling,
    window: PagingByPlace,
    kind: Annotated[list[Kind] | None, Query(max_length=50, description="Repeat it for several.")] = None,
    case_id: Annotated[
        str | None, Query(max_length=500, description="An id or a key. Its account's own items come too.")
    ] = None,
    account_id: UUID | None = None,
    due_before: DueTime = None,
    scope: Annotated[Literal["mine", "all"], Query(description="`all` adds what waits for others.")] = "mine",
) -> WorkPage:
    """The caller's, the most urgent first. An agent has their own cases and those with no owner."""
    case = None if case_id is None else storable(case_id)
    return views.list_work(call, window, WorkFilter(kind or (), case, account_id, due_before, scope))


@routes.write("/{item_id}/seen", seeing.mark_seen)
def mark_work_seen(call: Calling, item_id: UUID) -> Receipt:
    """Takes an item that `can_be_seen`, such as the answer to your question, off the list."""
    return seeing.mark_seen(call, item_id)
