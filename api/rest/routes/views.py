from typing import Annotated

from fastapi import Query, Response

from adapters.reports.spreadsheets import sla_csv
from api.rest.downloads import download
from api.rest.parameters import AsOf, Calling, CaseId, Format, Paging
from api.rest.routing import Routes
from application.cases import views
from application.cases.views import SlaView
from projections.paging import Page, Window
from projections.timeline import PublicEvent, TimelineItem

routes = Routes("Views")


@routes.read("/cases/{case_id}/sla", views.analyse_sla, past=True, also=("text/csv",), response_model=SlaView)
def read_sla_analysis(
    call: Calling, case_id: CaseId, as_of: AsOf = None, form: Format = "json"
) -> SlaView | Response:
    """Clocks, breaches and credits, with the arithmetic in each row's note."""
    analysis = views.analyse_sla(call, case_id, as_of)
    return download(sla_csv(analysis), "sla_analysis.csv", "text/csv") if form == "csv" else analysis


@routes.read("/cases/{case_id}/timeline", views.read_timeline, past=True, from_memory=True)
def read_timeline(call: Calling, case_id: CaseId, window: Paging) -> Page[TimelineItem]:
    """The events of the case, its account, its products and all that was filed under it, as recorded."""
    return views.read_timeline(call, case_id, window)


@routes.read("/events", views.read_events)
def read_events(
    call: Calling,
    window: Paging,
    after: Annotated[int, Query(ge=0, le=2**53, description="The last position that you have.")] = 0,
    types: Annotated[list[str] | None, Query(alias="type", max_length=200)] = None,
) -> Page[PublicEvent]:
    """The whole ledger in order, with hashes and without personal text."""
    return views.read_events(call, Window(window.limit, max(after, window.after)), types or ())
