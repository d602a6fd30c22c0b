"""Month-end on one screen: what each account is owed, and proposing, approving and issuing it."""

from datetime import timedelta
from uuid import UUID

from fastapi import Response

from adapters.reports import credit_runs as reports
from api.console.addresses import action, page
from api.console.visits import Screen, Visit, go_to
from api.rest.bodies import download
from application.credit_runs import paying
from application.credit_runs.paying import RunApproval, RunReceipt, RunScope
from application.credit_runs.views import read_billing, read_run
from domain.cases.compensations import CompensationStatus
from domain.money import Money
from domain.refusals import InvalidInput
from domain.sla.periods import month_named

_RUN = "/credits/{month}"
_VIEWS = {
    "all": lambda account: True,
    "credited": lambda account: bool(account.owed or account.credits),
    "incomplete": lambda account: account.status == "incomplete",
    "changed": lambda account: bool(account.difference),
}


@page("/credits", read_run)
def month_end(visit: Visit) -> Response:
    last_month = visit.now.date().replace(day=1) - timedelta(days=1)
    first = month_named(visit.asked("month")).first if visit.asked("month") else last_month
    return go_to("run_page", month=f"{first:%Y-%m}")


@page(_RUN, read_run)
def run_page(visit: Visit, month: str) -> Screen:
    run, view = read_run(visit.call, month), visit.asked("view") if visit.asked("view") in _VIEWS else "all"
    shown = sorted(filter(_VIEWS[view], run.accounts), key=lambda one: not (one.owed or one.credits))
    credits = [(account, credit) for account in run.accounts for credit in account.credits]
    return Screen(
        "credits/run.html",
        run=run,
        view=view,
        views=list(_VIEWS),
        accounts=visit.window.of_items(shown),
        totals={
            name: Money.totals(
                Money.model_construct(**dict(n)) for one in run.accounts for n in getattr(one, name)
            )
            for name in ("owed", "offered", "issued", "to_propose")
        },
        waiting=[pair for pair in credits if pair[1].status is CompensationStatus.ESCALATED],
        approved=[pair for pair in credits if pair[1].status is CompensationStatus.APPROVED],
        refused=[],
        reports=reports,
    )


@action(f"{_RUN}/propose", paying.propose_run, run_page)
def propose_run(visit: Visit, month: str) -> Screen | Response:
    return _after(visit, paying.propose_run(visit.call, month, RunScope()), "proposed")


@action(f"{_RUN}/approve", paying.approve_run, run_page)
def approve_run(visit: Visit, month: str) -> Screen | Response:
    if not (ticked := visit.sent.ticked("credit")):
        raise InvalidInput("Tick the credits that you approve.")
    approval = visit.sent.parse(RunApproval, credits=ticked)
    return _after(visit, paying.approve_run(visit.call, month, approval), "approved")


@action(f"{_RUN}/issue", paying.issue_run, run_page)
def issue_run(visit: Visit, month: str) -> Screen | Response:
    return _after(visit, paying.issue_run(visit.call, month, RunScope()), "issued")


@page(f"{_RUN}/billing", read_billing)
def billing_file(visit: Visit, month: str) -> Response:
    billing = read_billing(visit.call, month)
    return download(reports.billing_csv(billing), f"billing_{billing.month}.csv", "text/csv")


@page(f"{_RUN}/table", read_run)
def run_file(visit: Visit, month: str) -> Response:
    run = read_run(visit.call, month)
    return download(reports.run_csv(run), f"credits_{run.month}.csv", "text/csv")


@page(_RUN + "/statements/{account_id:uuid}", read_run)
def statement_page(visit: Visit, month: str, account_id: UUID) -> Screen:
    run = read_run(visit.call, month, account_id)
    return Screen("credits/statement.html", run=run, account=run.accounts[0], reports=reports)


def _after(visit: Visit, receipt: RunReceipt, done: str) -> Screen | Response:
    if not (refused := [step for step in receipt.items if step.refusal]):
        return go_to("run_page", month=receipt.month, done=done if receipt.items else "nothing")
    screen: Screen = run_page(visit, receipt.month)
    screen.context["refused"] = refused
    return screen
