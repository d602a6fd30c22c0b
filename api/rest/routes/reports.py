"""Reports, and account health."""

from collections.abc import Callable
from datetime import date
from typing import Annotated, Any, Literal, TypeVar
from uuid import UUID

from fastapi import Query, Response
from pydantic import BeforeValidator

from adapters.audit.html import pack_page
from adapters.reports.health import health_csv, health_markdown
from adapters.reports.registers import (
    register_csv,
    register_markdown,
    shared_faults_csv,
    shared_faults_markdown,
)
from adapters.reports.returns import return_csv, return_markdown
from adapters.reports.service_levels import sla_report_csv, sla_report_markdown
from api.rest.bodies import download
from api.rest.parameters import AsOf, Calling, CaseId
from api.rest.routing import Routes
from application import health
from application.audit.pack import Pack, export_pack
from application.reports.measures import Grouping, Measure, Regulator
from application.reports.register import Figure, Register, report_register
from application.reports.returns import ComplaintsReturn, report_return
from application.reports.service_levels import SlaReport, report_service_levels
from application.reports.shared_faults import SharedFaults, report_shared_faults
from domain.cases.case import Status
from domain.moments import parse_moment
from projections.health.report import AccountHealth, HealthReport

routes = Routes("Reports")

R = TypeVar("R")

ReportFormat = Annotated[Literal["json", "csv", "markdown", "md"], Query(alias="format")]
FirstDay = Annotated[
    date | None, BeforeValidator(parse_moment), Query(alias="from", description="The first day.")
]
LastDay = Annotated[
    date | None, BeforeValidator(parse_moment), Query(alias="to", description="The last day.")
]

REPORT: dict[str, Any] = {"past": True, "also": ("text/csv", "text/markdown")}


@routes.read("/accounts/{account_id}/sla-report", report_service_levels, response_model=SlaReport, **REPORT)
def read_sla_report(
    call: Calling,
    account_id: UUID,
    month: Annotated[str | None, Query(description="Last month by default.", examples=["2026-05"])] = None,
    months: Annotated[int, Query(description="How many months the trend covers.")] = 3,
    as_of: AsOf = None,
    form: ReportFormat = "json",
) -> SlaReport | Response:
    """A month's incidents, attainment, time to resolve, trend and credits, as they stood at its end."""
    report = report_service_levels(call, str(account_id), month, months, as_of)
    return in_format(report, form, f"sla_report_{report.month}", sla_report_csv, sla_report_markdown)


@routes.read("/reports/complaints", report_register, response_model=Register, **REPORT)
def read_complaints_register(
    call: Calling,
    first: FirstDay = None,
    last: LastDay = None,
    account_id: UUID | None = None,
    status: Status | None = None,
    measure: Annotated[Measure, Query(description="The return's figure whose cases to list.")] = "received",
    by: Annotated[Grouping | None, Query(description="Only those of one of the return's groups.")] = None,
    name: Annotated[str | None, Query(description="That group's. Leave it out for the unknown.")] = None,
    form: ReportFormat = "json",
) -> Register | Response:
    """One line for each complaint received on these days, or for each behind a figure of the return."""
    figure = Figure(measure=measure, by=by, name=name)
    register = report_register(call, first, last, str(account_id) if account_id else None, status, figure)
    return in_format(register, form, "complaints_register", register_csv, register_markdown)


@routes.read("/reports/complaints/return", report_return, response_model=ComplaintsReturn, **REPORT)
def read_complaints_return(
    call: Calling,
    first: FirstDay = None,
    last: LastDay = None,
    regulator: Annotated[Regulator | None, Query(description="Whose bands of time to use.")] = None,
    form: ReportFormat = "json",
) -> ComplaintsReturn | Response:
    """Complaints counted for a regulator: in all, by product, cause and outcome, and by month."""
    report = report_return(call, first, last, regulator)
    return in_format(report, form, "complaints_return", return_csv, return_markdown)


@routes.read("/cases/{case_id}/pack", export_pack, past=True, also=("text/html",), response_model=Pack)
def export_case_pack(
    call: Calling,
    case_id: CaseId,
    legal_advice: Annotated[bool, Query(description="Include it. It may be privileged.")] = False,
    form: Annotated[Literal["json", "html"], Query(alias="format")] = "json",
) -> Pack | Response:
    """The case as a file for a regulator, which names no other customer. The export is logged."""
    pack = export_pack(call, case_id, legal_advice)
    return pack_file(pack) if form == "html" else pack


def pack_file(pack: Pack) -> Response:
    return download(pack_page(pack).encode(), "complaint_file.html", "text/html")


@routes.read("/reports/shared-faults", report_shared_faults, response_model=SharedFaults, **REPORT)
def read_shared_faults(
    call: Calling, first: FirstDay = None, last: LastDay = None, form: ReportFormat = "json"
) -> SharedFaults | Response:
    """Faults that several accounts reported in one product; by default in the last 90 days."""
    report = report_shared_faults(call, first, last)
    return in_format(report, form, "shared_faults", shared_faults_csv, shared_faults_markdown)


def in_format(
    report: R, form: str, name: str, as_csv: Callable[[R], bytes], as_markdown: Callable[[R], str]
) -> R | Response:
    if form == "csv":
        return download(as_csv(report), f"{name}.csv", "text/csv")
    return report if form == "json" else download(as_markdown(report).encode(), f"{name}.md", "text/markdown")


health_routes = Routes("Account health")


@health_routes.read(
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


@health_routes.read("/accounts/{account_id}/health", health.account_health, past=True)
def read_account_health(call: Calling, account_id: UUID, as_of: AsOf = None) -> AccountHealth:
    """One account's entry in the health report."""
    return health.account_health(call, account_id, as_of)
