from uuid import UUID

from fastapi import Response

from adapters.reports.health import health_csv, health_markdown
from api.console.addresses import action, page
from api.console.figures import renewal_chart
from api.console.pages.casework import back_to_case
from api.console.pages.profiles import merged_into
from api.console.visits import Screen, Visit, go_to
from api.rest.bodies import download
from application.accounts import accounts, contracts
from application.cases import opening
from application.cases.filters import CaseFilter
from application.cases.listing import list_cases
from application.casework import merging_accounts
from application.compensation.views import read_balance
from application.credit_runs import amounts
from application.health import MOST_UNFILED, account_health, list_health, report_health
from application.ledger.use_cases import Reason
from projections.paging import WHOLE

_ACCOUNT = "/accounts/{account_id:uuid}"


@page("/accounts", list_health)
def accounts_page(visit: Visit) -> Screen:
    ranking = list_health(visit.call, visit.window_by_place)
    return Screen(
        "accounts.html",
        health=ranking,
        accounts=ranking.page,
        chart=renewal_chart(ranking),
        most_unfiled=MOST_UNFILED,
    )


@page("/accounts/report", report_health)
def health_output(visit: Visit) -> Response:
    health = report_health(visit.call)
    if visit.asked("format") == "csv":
        return download(health_csv(health), "account_health.csv", "text/csv")
    return download(health_markdown(health).encode(), "account_health.md", "text/markdown")


@page(_ACCOUNT, account_health)
def account_page(visit: Visit, account_id: UUID) -> Screen:
    call = visit.call
    health = account_health(call, account_id)
    return Screen(
        "account.html",
        health=health,
        account=accounts.get_account(call, health.id),
        cases=list_cases(call, visit.window, CaseFilter(account_id=health.id, newest_first=True)),
        contracts=contracts.list_contracts(call, health.id, WHOLE).items,
        invoices=amounts.list_invoices(call, health.id, WHOLE).items,
        amounts=amounts.list_amounts(call, health.id, WHOLE).items,
        balance=read_balance(call, health.id),
    )


@action(f"{_ACCOUNT}/cases", opening.open_case, account_page)
def open_case(visit: Visit, account_id: UUID) -> Response:
    opened = opening.open_case(visit.call, visit.sent.parse(opening.NewCase, account_id=account_id))
    return back_to_case(str(opened.id), "opened")


@action(f"{_ACCOUNT}/invoices", amounts.enter_invoice, account_page)
def enter_invoice(visit: Visit, account_id: UUID) -> Response:
    amounts.enter_invoice(visit.call, account_id, visit.sent.parse(amounts.NewInvoice))
    return go_to("account_page", "invoices", account_id=account_id, done="recorded")


@action(_ACCOUNT + "/clauses/{number}/amounts", amounts.enter_amount, account_page)
def enter_amount(visit: Visit, account_id: UUID) -> Response:
    """The number only tells one clause's form from another's."""
    amounts.enter_amount(visit.call, account_id, visit.sent.parse(amounts.NewAmount))
    return go_to("account_page", "amounts", account_id=account_id, done="recorded")


@action(_ACCOUNT + "/amounts/{amount_id:uuid}/approve", amounts.approve_amount, account_page)
def approve_amount(visit: Visit, account_id: UUID, amount_id: UUID) -> Response:
    amounts.approve_amount(visit.call, account_id, amount_id)
    return go_to("account_page", "amounts", account_id=account_id, done="approved")


@action(f"{_ACCOUNT}/domains", accounts.confirm_domain, account_page)
def confirm_domain(visit: Visit, account_id: UUID) -> Response:
    accounts.confirm_domain(visit.call, account_id, visit.sent.parse(accounts.OwnDomain))
    return go_to("account_page", "contacts", account_id=account_id, done="recorded")


@action(_ACCOUNT + "/duplicates/{other_id:uuid}/merge", merging_accounts.merge_account, account_page)
def merge_duplicate(visit: Visit, account_id: UUID, other_id: UUID) -> Screen | Response:
    return merged_into(visit, account_id, other_id)


@action(_ACCOUNT + "/duplicates/{other_id:uuid}/dismiss", accounts.dismiss_duplicate, account_page)
def dismiss_duplicate(visit: Visit, account_id: UUID, other_id: UUID) -> Response:
    accounts.dismiss_duplicate(visit.call, account_id, other_id, visit.sent.parse(Reason))
    return go_to("account_page", account_id=account_id, done="recorded")
