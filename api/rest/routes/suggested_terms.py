"""Terms that a model or an assistant read in a contract."""

from uuid import UUID

from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application.accounts import suggested_terms
from application.accounts.contracts import ContractReceipt
from application.accounts.suggested_terms import SuggestedTerm, TermProposal
from application.ledger.use_cases import Reason, Receipt, Upserted
from projections.paging import Page

routes = Routes("Contracts", prefix="/v1/accounts/{account_id}")

_ALL = "/contracts/{contract_id}/suggestions"


@routes.write("/suggested-terms", suggested_terms.suggest_term, creates=True)
def suggest_term(call: Calling, account_id: UUID, body: TermProposal) -> Upserted:
    """Its quotation must be in one of the account's contracts. It counts only once a manager accepts it."""
    return suggested_terms.suggest_term(call, account_id, body)


@routes.read(_ALL, suggested_terms.list_suggested_terms, past=True)
def list_suggested_terms(
    call: Calling, account_id: UUID, contract_id: UUID, window: Paging
) -> Page[SuggestedTerm]:
    """Those that are not settled, and that the terms do not hold."""
    return suggested_terms.list_suggested_terms(call, account_id, contract_id, window)


@routes.write(_ALL + "/{suggestion_id}/accept", suggested_terms.accept_term)
def accept_term(call: Calling, account_id: UUID, contract_id: UUID, suggestion_id: UUID) -> ContractReceipt:
    """Corrects the terms by it, and gives the new version. That is confirmed only if this one was."""
    return suggested_terms.accept_term(call, account_id, contract_id, suggestion_id)


@routes.write(_ALL + "/{suggestion_id}/dismiss", suggested_terms.dismiss_term)
def dismiss_term(
    call: Calling, account_id: UUID, contract_id: UUID, suggestion_id: UUID, body: Reason
) -> Receipt:
    """It is not suggested again."""
    return suggested_terms.dismiss_term(call, account_id, contract_id, suggestion_id, body)
