from typing import Annotated
from uuid import UUID

from fastapi import Query

from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application.finance import books
from application.finance.books import (
    NewTransaction,
    TransactionCorrection,
    TransactionReceipt,
    TransactionView,
)
from application.ledger.use_cases import Reason, Receipt
from projections.paging import Page

routes = Routes("Transactions")


@routes.write("/accounts/{account_id}/transactions", books.add_transaction, creates=True)
def record_transaction(call: Calling, account_id: UUID, body: NewTransaction) -> TransactionReceipt:
    """Revenue or an expense. It is known by its transaction id, else by its content."""
    return books.add_transaction(call, account_id, body)


@routes.read("/accounts/{account_id}/transactions", books.list_transactions)
def list_account_transactions(call: Calling, account_id: UUID, window: Paging) -> Page[TransactionView]:
    """A refund names one of these."""
    return books.list_transactions(call, window, account_id)


@routes.read("/transactions", books.list_transactions)
def list_transactions(
    call: Calling,
    window: Paging,
    unmatched: Annotated[bool, Query(description="Only those that are filed under no account.")] = False,
) -> Page[TransactionView]:
    """Over all accounts, in the order recorded."""
    return books.list_transactions(call, window, None, unmatched)


@routes.read("/transactions/{entry_id}", books.get_transaction, past=True)
def read_transaction(call: Calling, entry_id: UUID) -> TransactionView:
    """By its id in the ledger."""
    return books.get_transaction(call, entry_id)


@routes.write("/transactions/{entry_id}", books.correct_transaction, method="PATCH")
def correct_transaction(call: Calling, entry_id: UUID, body: TransactionCorrection) -> Receipt:
    """Corrects its facts, or files it under an account."""
    return books.correct_transaction(call, entry_id, body)


@routes.write("/transactions/{entry_id}/retract", books.retract_transaction)
def retract_transaction(call: Calling, entry_id: UUID, body: Reason) -> Receipt:
    """It stays listed and stops counting. Importing it again does not bring it back."""
    return books.retract_transaction(call, entry_id, body)
