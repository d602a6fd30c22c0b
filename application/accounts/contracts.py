from datetime import date
from uuid import UUID, uuid4

from pydantic import Field

from application.accounts.matching import surviving
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, View, command, query
from domain.accounts.account import Account
from domain.accounts.contracts import ContractRecorded, Contracts
from domain.actors import Role
from domain.moments import day_of
from domain.refusals import InvalidInput
from domain.sla.calendars import Day
from domain.sla.terms import Terms
from projections.paging import Page, Window


class Amendment(Reason):
    terms: Terms
    effective_from: Day | None = Field(
        default=None, description="Today by default. Tickets opened before this day keep their terms."
    )


class ContractReceipt(Receipt):
    confirmed: bool


class ContractView(View):
    id: UUID
    terms: Terms
    confirmed: bool
    relayed: bool = Field(description="An operator confirmed them on a manager's behalf.")
    amends: UUID | None
    effective_from: date | None
    position: int


@command(*CASEWORKERS, area="terms")
def record_terms(tx: Transaction, account_id: UUID, terms: Terms) -> ContractReceipt:
    """A manager's terms are confirmed. An agent's wait for a manager."""
    role = tx.by.actor.role
    version = ContractRecorded(
        contract_id=uuid4(), terms=terms, confirmed=role is not Role.AGENT, relayed=role is Role.OPERATOR
    )
    return _record(tx, _contracts(tx, account_id), version)


@command(Role.MANAGER, area="terms")
def amend_terms(tx: Transaction, account_id: UUID, contract_id: UUID, request: Amendment) -> ContractReceipt:
    effective_from = request.effective_from or day_of(tx.now, request.terms.zone)
    if effective_from > (request.terms.ends or date.max):
        raise InvalidInput(f"is after the terms end ({request.terms.ends})", "effective_from")
    version = ContractRecorded(
        contract_id=uuid4(),
        terms=request.terms,
        confirmed=True,
        amends=contract_id,
        effective_from=effective_from,
        reason=request.reason,
    )
    return _record(tx, _contracts(tx, account_id), version)


@command(Role.MANAGER, area="terms")
def confirm_terms(tx: Transaction, account_id: UUID, contract_id: UUID) -> ContractReceipt:
    contracts = _contracts(tx, account_id)
    contracts.confirm(contract_id, tx.by)
    tx.save(contracts.stream)
    return ContractReceipt(id=contract_id, confirmed=True)


@command(Role.MANAGER, area="terms")
def withdraw_terms(tx: Transaction, account_id: UUID, contract_id: UUID, request: Reason) -> Receipt:
    contracts = _contracts(tx, account_id)
    contracts.withdraw(contract_id, request.reason, tx.by)
    tx.save(contracts.stream)
    return Receipt(id=contract_id)


@query(*READERS)
def list_contracts(ledger: Reading, account_id: UUID, window: Window) -> Page[ContractView]:
    contracts = Contracts.of(ledger.get(Account, account_id))
    return window.of_items([_view(contracts, id) for id in contracts.recorded])


@query(*READERS)
def get_contract(ledger: Reading, account_id: UUID, contract_id: UUID) -> ContractView:
    return _view(Contracts.of(ledger.get(Account, account_id)), contract_id)


def _contracts(tx: Transaction, account_id: UUID) -> Contracts:
    return Contracts.of(tx.about(surviving(tx, account_id)))


def _record(tx: Transaction, contracts: Contracts, version: ContractRecorded) -> ContractReceipt:
    contract_id = contracts.record(version, tx.by)
    tx.save(contracts.stream)
    return ContractReceipt(id=contract_id, confirmed=contracts.get(contract_id).confirmed)


def _view(contracts: Contracts, contract_id: UUID) -> ContractView:
    contract = contracts.get(contract_id)
    return ContractView(**{n: v for n, v in vars(contract).items() if n in ContractView.model_fields})
