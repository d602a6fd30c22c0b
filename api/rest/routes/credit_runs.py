"""The month-end run."""

from typing import Annotated, Literal
from uuid import UUID

from fastapi import Path, Query, Response

from adapters.reports.credit_runs import billing_csv, run_csv, run_markdown, statement_markdown
from api.rest.bodies import download
from api.rest.parameters import Calling
from api.rest.routes.reports import REPORT, ReportFormat, in_format
from api.rest.routing import Routes
from application.credit_runs import paying, views
from application.credit_runs.paying import RunApproval, RunReceipt, RunScope
from application.credit_runs.views import Billing, CreditRun

routes = Routes("Month-end", prefix="/v1/credit-runs/{month}")

Month = Annotated[str, Path(examples=["2026-05"])]


@routes.read("", views.read_run, response_model=CreditRun, **REPORT)
def read_credit_run(
    call: Calling, month: Month, account_id: UUID | None = None, form: ReportFormat = "json"
) -> CreditRun | Response:
    """What each account is owed for the month, what was offered and issued, and what is still open."""
    run = views.read_run(call, month, account_id)
    return in_format(run, form, f"credits_{run.month}", run_csv, run_markdown)


@routes.write("/propose", paying.propose_run)
def propose_credit_run(call: Calling, month: Month, body: RunScope | None = None) -> RunReceipt:
    """Proposes all that is owed and has never been asked for. A repeat proposes nothing twice."""
    return paying.propose_run(call, month, body or RunScope())


@routes.write("/approve", paying.approve_run)
def approve_credit_run(call: Calling, month: Month, body: RunApproval) -> RunReceipt:
    """Approves these credits, each under the usual rules. One that is refused stops no other."""
    return paying.approve_run(call, month, body)


@routes.write("/issue", paying.issue_run)
def issue_credit_run(call: Calling, month: Month, body: RunScope | None = None) -> RunReceipt:
    """Issues the month's approved credits. The facts behind each are checked again."""
    return paying.issue_run(call, month, body or RunScope())


@routes.read("/billing", views.read_billing, past=True, also=("text/csv",), response_model=Billing)
def read_credits_for_billing(
    call: Calling, month: Month, form: Annotated[Literal["json", "csv"], Query(alias="format")] = "json"
) -> Billing | Response:
    """The month's issued credits, with the ids that billing settles."""
    billing = views.read_billing(call, month)
    return (
        billing
        if form == "json"
        else download(billing_csv(billing), f"billing_{billing.month}.csv", "text/csv")
    )


@routes.read(
    "/statements/{account_id}", views.read_run, past=True, also=("text/markdown",), response_class=Response
)
def read_credit_statement(call: Calling, month: Month, account_id: UUID) -> Response:
    """The customer's statement, with the arithmetic. It is marked as a draft until the credit is issued."""
    run = views.read_run(call, month, account_id)
    return download(
        statement_markdown(run, run.accounts[0]).encode(), f"statement_{run.month}.md", "text/markdown"
    )
