from typing import Annotated, Literal
from uuid import UUID

from fastapi import Query, Response

from adapters.reports.health import health_csv, health_markdown
from api.rest.downloads import download
from api.rest.parameters import AsOf, Calling
from api.rest.routing import Routes
from application.health import health
from projections.health.report import AccountHealth, HealthReport

routes = Routes("Account health")


@routes.read(
    "/health",
    health.report_health,
    past=True,
    also=("text/markdown", "text/csv"),
    response_model=HealthReport,
)
def report_account_health(
    call: Calling,
    as_of: AsOf = None,
    form: Annotated[Literal["json", "markdown", "csv"], Query(alias="format")] = "json",
) -> HealthReport | Response:
    """Every account's scores, findings and next actions, the most urgent first."""
    report = health.report_health(call, as_of)
    if form == "markdown":
        return download(health_markdown(report).encode(), "account_health.md", "text/markdown")
    return download(health_csv(report), "account_health.csv", "text/csv") if form == "csv" else report


@routes.read("/accounts/{account_id}/health", health.account_health, past=True)
def read_account_health(call: Calling, account_id: UUID, as_of: AsOf = None) -> AccountHealth:
    """One account's entry in the health report."""
    return health.account_health(call, account_id, as_of)
