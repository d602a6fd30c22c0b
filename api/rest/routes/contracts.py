from uuid import UUID

from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application.accounts import contracts
from application.accounts.contracts import Amendment, ContractReceipt, ContractView
from application.ledger.use_cases import Reason, Receipt
from domain.sla.terms import Terms
from projections.paging import Page

routes = Routes("Contracts", prefix="/v1/accounts/{account_id}/contracts")


@routes.write("", contracts.record_terms, creates=True)
def record_terms(call: Calling, account_id: UUID, body: Terms) -> ContractReceipt:
    """A manager's post confirms the terms; an agent's proposes them. Confirmed terms may not overlap."""
    return contracts.record_terms(call, account_id, body)


@routes.read("", contracts.list_contracts, past=True)
def list_contracts(call: Calling, account_id: UUID, window: Paging) -> Page[ContractView]:
    """The account's sets of terms, proposed and confirmed."""
    return contracts.list_contracts(call, account_id, window)


@routes.read("/{contract_id}", contracts.get_contract, past=True)
def read_contract(call: Calling, account_id: UUID, contract_id: UUID) -> ContractView:
    """One set of terms, and whether it is confirmed."""
    return contracts.get_contract(call, account_id, contract_id)


@routes.write("/{contract_id}/confirm", contracts.confirm_terms)
def confirm_terms(call: Calling, account_id: UUID, contract_id: UUID) -> ContractReceipt:
    """Makes proposed terms the ones that credits are worked out from."""
    return contracts.confirm_terms(call, account_id, contract_id)


@routes.write("/{contract_id}/amendments", contracts.amend_terms, creates=True)
def amend_terms(call: Calling, account_id: UUID, contract_id: UUID, body: Amendment) -> ContractReceipt:
    """Adds a version. To correct a mistake, make it effective from the contract's first day."""
    return contracts.amend_terms(call, account_id, contract_id, body)


@routes.write("/{contract_id}/withdraw", contracts.withdraw_terms)
def withdraw_terms(call: Calling, account_id: UUID, contract_id: UUID, body: Reason) -> Receipt:
    """Takes back one version that should never have been recorded."""
    return contracts.withdraw_terms(call, account_id, contract_id, body)
