from typing import Annotated
from uuid import UUID

from fastapi import Query

from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application.cases import search
from application.cases.search import Hit, HitKind
from projections.paging import Page

routes = Routes("Search")


@routes.read("/search", search.search)
def search_text(
    call: Calling,
    window: Paging,
    q: Annotated[
        str, Query(max_length=500, description="Words that must all appear.", examples=["oven heat"])
    ],
    kind: HitKind | None = None,
    account_id: UUID | None = None,
) -> Page[Hit]:
    """Finds accounts, cases by customer or title, tickets, messages and files, newest first."""
    return search.search(call, q, window, kind, account_id)
