"""Compensation, and the transactions that it is checked against."""

from typing import Annotated
from uuid import UUID

from fastapi import Query, Response

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.compensation import earlier_grants, posting, proposing, views
from application.compensation.earlier_grants import GrantView, NewGrant
from application.compensation.posting import CompensationRemark, Settlement
from application.compensation.proposing import Proposal
from application.compensation.views import Balance, CompensationReceipt, CompensationView, DryRun
from application.finance import books
from application.finance.books import (
    NewTransaction,
    TransactionCorrection,
    TransactionReceipt,
    TransactionView,
)
from application.ledger.use_cases import Reason, Receipt, Upserted
from domain.cases.compensations import CompensationStatus
from domain.finance import TransactionStatus
from domain.model import Model
from projections.paging import Page

routes = Routes("Compensation")

_ALL = "/cases/{case_id}/compensations"
_ONE = _ALL + "/{compensation_id}"
_GRANTS = "/accounts/{account_id}/earlier-grants"


class Issuing(Model):
    """What was approved is what is issued, so there is nothing to say."""


@routes.write(
    _ALL, proposing.propose, creates=True, needs_key=True, response_model=CompensationReceipt | DryRun
)
def propose_compensation(
    call: Calling,
    case_id: CaseId,
    body: Proposal,
    dry_run: Annotated[bool, Query(description="Answer with 200, record nothing, and need no key.")] = False,
) -> CompensationReceipt | Response:
    """Approved at once if it is within the caller's authority, and else escalated. Neither posts anything."""
    if dry_run:
        return Response(
            proposing.try_proposal(call, case_id, body).model_dump_json(), media_type="application/json"
        )
    return proposing.propose(call, case_id, body)


@routes.read(_ALL, views.list_compensations, past=True)
def list_case_compensations(call: Calling, case_id: CaseId, window: Paging) -> Page[CompensationView]:
    """In any status, oldest first."""
    return views.list_compensations(call, case_id, window)


@routes.read(_ONE, views.get_compensation, past=True)
def read_compensation(call: Calling, case_id: CaseId, compensation_id: UUID) -> CompensationView:
    """Its status, who decided it, and what may be said of it to the customer."""
    return views.get_compensation(call, case_id, compensation_id)


@routes.write(_ONE + "/issue", posting.issue)
def issue_compensation(
    call: Calling, case_id: CaseId, compensation_id: UUID, body: Issuing | None = None
) -> CompensationReceipt:
    """Posts an approved compensation to the account, once. The facts behind it are checked again."""
    return posting.issue(call, case_id, compensation_id)


@routes.write(_ONE + "/decline", posting.decline)
def decline_compensation(
    call: Calling, case_id: CaseId, compensation_id: UUID, body: CompensationRemark | None = None
) -> CompensationReceipt:
    """The customer turned it down. Nothing is posted, and it stops counting towards limits."""
    return posting.decline(call, case_id, compensation_id, body or CompensationRemark())


@routes.write(_ONE + "/withdraw", posting.withdraw)
def withdraw_compensation(
    call: Calling, case_id: CaseId, compensation_id: UUID, body: CompensationRemark | None = None
) -> CompensationReceipt:
    """Takes back one that is not issued, with its escalation."""
    return posting.withdraw(call, case_id, compensation_id, body or CompensationRemark())


@routes.write(_ONE + "/settle", posting.settle)
def settle_compensation(call: Calling, case_id: CaseId, compensation_id: UUID, body: Settlement) -> Receipt:
    """Records billing's reference. An expense with that transaction id is then not counted again."""
    return posting.settle(call, case_id, compensation_id, body)


@routes.write(_ONE + "/reverse", posting.reverse)
def reverse_compensation(
    call: Calling, case_id: CaseId, compensation_id: UUID, body: Reason
) -> CompensationReceipt:
    """Undoes an issued compensation."""
    return posting.reverse(call, case_id, compensation_id, body)


@routes.read("/compensations", views.search_compensations)
def list_compensations(
    call: Calling,
    window: Paging,
    account_id: UUID | None = None,
    status: CompensationStatus | None = None,
    settled: bool | None = None,
) -> Page[CompensationView]:
    """Over all cases. Billing's token lists `status=issued&settled=false`, which it has yet to book."""
    return views.search_compensations(call, window, account_id, status, settled)


@routes.read("/accounts/{account_id}/compensation", views.read_balance, past=True)
def read_account_compensation(call: Calling, account_id: UUID) -> Balance:
    """What has been posted to the account, and what has not been yet."""
    return views.read_balance(call, account_id)


@routes.write(_GRANTS, earlier_grants.record_grant, creates=True)
def record_earlier_grant(call: Calling, account_id: UUID, body: NewGrant) -> Upserted:
    """Goodwill that was given outside the ledger. It counts towards the limits, and posts nothing."""
    return earlier_grants.record_grant(call, account_id, body)


@routes.read(_GRANTS, earlier_grants.list_grants, past=True)
def list_earlier_grants(call: Calling, account_id: UUID, window: Paging) -> Page[GrantView]:
    """With those of any account that was merged into this one."""
    return earlier_grants.list_grants(call, account_id, window)


@routes.read(_GRANTS + "/{grant_id}", earlier_grants.get_grant, past=True)
def read_earlier_grant(call: Calling, account_id: UUID, grant_id: UUID) -> GrantView:
    """One grant, retracted or not."""
    return earlier_grants.get_grant(call, account_id, grant_id)


@routes.write(_GRANTS + "/{grant_id}/retract", earlier_grants.retract_grant)
def retract_earlier_grant(call: Calling, account_id: UUID, grant_id: UUID, body: Reason) -> Receipt:
    """To correct one, retract it and record the right one."""
    return earlier_grants.retract_grant(call, account_id, grant_id, body)


transaction_routes = Routes("Transactions")


@transaction_routes.write("/accounts/{account_id}/transactions", books.add_transaction, creates=True)
def record_transaction(call: Calling, account_id: UUID, body: NewTransaction) -> TransactionReceipt:
    """Revenue or an expense. It is known by its transaction id, else by its content."""
    return books.add_transaction(call, account_id, body)


@transaction_routes.read("/accounts/{account_id}/transactions", books.list_transactions)
def list_account_transactions(call: Calling, account_id: UUID, window: Paging) -> Page[TransactionView]:
    """A refund names one of these."""
    return books.list_transactions(call, window, account_id)


@transaction_routes.read("/transactions", books.list_transactions)
def list_transactions(
    call: Calling,
    window: Paging,
    unmatched: Annotated[bool, Query(description="Only those that are filed under no account.")] = False,
    status: TransactionStatus | None = None,
) -> Page[TransactionView]:
    """Over all accounts, in the order recorded."""
    return books.list_transactions(call, window, None, unmatched, status)


@transaction_routes.read("/transactions/{entry_id}", books.get_transaction, past=True)
def read_transaction(call: Calling, entry_id: UUID) -> TransactionView:
    """By its id in the ledger."""
    return books.get_transaction(call, entry_id)


@transaction_routes.write("/transactions/{entry_id}", books.correct_transaction, method="PATCH")
def correct_transaction(call: Calling, entry_id: UUID, body: TransactionCorrection) -> Receipt:
    """Corrects its facts, or files it under an account."""
    return books.correct_transaction(call, entry_id, body)


@transaction_routes.write("/transactions/{entry_id}/dismiss", books.dismiss_transaction)
def dismiss_transaction(call: Calling, entry_id: UUID, body: Reason) -> Receipt:
    """For an unfiled one that is no customer's, such as a bank fee. It can still be filed."""
    return books.dismiss_transaction(call, entry_id, body)


@transaction_routes.write("/transactions/{entry_id}/retract", books.retract_transaction)
def retract_transaction(call: Calling, entry_id: UUID, body: Reason) -> Receipt:
    """It stays listed and stops counting. Importing it again does not bring it back."""
    return books.retract_transaction(call, entry_id, body)
