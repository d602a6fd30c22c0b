from datetime import date
from uuid import UUID, uuid4

from pydantic import ConfigDict, Field

from application.accounts.matching import surviving
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, View, command, query
from domain.accounts.account import Account
from domain.accounts.contracts import ClauseSettled, ContractRecorded, Contracts, Outcome
from domain.actors import Role
from domain.model import Code, Model, Prose
from domain.moments import day_of
from domain.refusals import InvalidInput
from domain.sla.calendars import Day
from domain.sla.clauses import Quotation, UnreadClause
from domain.sla.facts import in_force
from domain.sla.terms import MAX_UNREAD, Terms
from projections.paging import Page, Window


class Amendment(Reason):
    terms: Terms
    effective_from: Day | None = Field(
        default=None, description="Today by default. Tickets opened before this day keep their terms."
    )


class Correction(Reason):
    terms: Terms
    entered: tuple[Code, ...] = Field(
        default=(),
        max_length=MAX_UNREAD,
        description="The ids of the unread clauses that these terms now hold.",
    )


class ClauseSettlement(Model):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"outcome": "irrelevant", "reason": "It is about another product."}]}
    )

    outcome: Outcome = Field(description="`entered` says that these terms hold what the clause says.")
    reason: Prose | None = Field(default=None, description="Needed to rule it irrelevant.")


class Days(View):
    first: date | None = Field(description="Null if it has no start.")
    last: date | None = Field(description="Null if it has no end, or renews.")


class SettledClause(UnreadClause, View):
    outcome: Outcome
    reason: str | None
    settled_by: UUID | None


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
    in_force: list[Days] = Field(description="Empty if it is only proposed, or other versions replace it.")
    quotations: tuple[Quotation, ...] = Field(description="The document's words behind each term.")
    evidence_id: UUID | None = Field(description="The document that it, or what it replaces, was read from.")
    settled: list[SettledClause] = Field(description="`terms.unread` holds the clauses that are still open.")


@command(*CASEWORKERS, area="terms")
def record_terms(tx: Transaction, account_id: UUID, terms: Terms) -> ContractReceipt:
    """A manager's terms are confirmed. An agent's wait for a manager."""
    role = tx.by.actor.role
    version = ContractRecorded(
        contract_id=uuid4(), terms=terms, confirmed=role is not Role.AGENT, relayed=role is Role.OPERATOR
    )
    return _record(tx, _contracts(tx, account_id), version)


@command(Role.MANAGER, area="terms")
def correct_terms(
    tx: Transaction, account_id: UUID, contract_id: UUID, request: Correction
) -> ContractReceipt:
    """Replaces a version for all its days, and confirms the result."""
    contracts = _contracts(tx, account_id)
    version = ContractRecorded(
        contract_id=uuid4(), terms=request.terms, confirmed=True, reason=request.reason
    )
    id = contracts.correct(contract_id, version, tx.by)
    for clause_id in dict.fromkeys(request.entered):
        contracts.settle(ClauseSettled(contract_id=id, clause_id=clause_id, outcome="entered"), tx.by)
    tx.save(contracts.stream)
    return ContractReceipt(id=id, confirmed=True)


@command(Role.MANAGER, area="terms")
def settle_clause(
    tx: Transaction, account_id: UUID, contract_id: UUID, clause_id: str, request: ClauseSettlement
) -> Receipt:
    contracts = _contracts(tx, account_id)
    # Looked up first, so that an id of any length is only not found.
    clause = contracts.open_clause(contract_id, clause_id)
    contracts.settle(ClauseSettled(contract_id=contract_id, clause_id=clause.id, **dict(request)), tx.by)
    tx.save(contracts.stream)
    return Receipt(id=contract_id)


@command(Role.MANAGER, area="terms")
def reject_terms(tx: Transaction, account_id: UUID, contract_id: UUID, request: Reason) -> Receipt:
    contracts = _contracts(tx, account_id)
    contracts.reject(contract_id, request.reason, tx.by)
    tx.save(contracts.stream)
    return Receipt(id=contract_id)


@command(Role.MANAGER, area="terms")
def amend_terms(tx: Transaction, account_id: UUID, contract_id: UUID, request: Amendment) -> ContractReceipt:
    effective_from = request.effective_from or day_of(tx.now, request.terms.zone)
    if effective_from > request.terms.last_day:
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
    if version.confirmed:
        contract_id = contracts.record(version, tx.by)
    else:
        contract_id = contracts.propose(version, day_of(tx.now, version.terms.zone), tx.by)
    tx.save(contracts.stream)
    return ContractReceipt(id=contract_id, confirmed=contracts.get(contract_id).confirmed)


def _view(contracts: Contracts, contract_id: UUID) -> ContractView:
    terms, lineage = contracts.terms_of(contract_id), contracts.lineage(contract_id)
    clauses = {clause.id: clause for version in reversed(lineage) for clause in version.terms.unread}
    still_open = {clause.id for clause in terms.unread}
    ids = {version.contract_id for version in lineage}
    settled = {
        one.clause_id: SettledClause(
            **dict(clauses[one.clause_id]), outcome=one.outcome, reason=one.reason, settled_by=by.principal_id
        )
        for one, by in ((entry.event, entry.actor) for entry in contracts.settled)
        if one.clause_id in clauses.keys() - still_open
        and (one.contract_id in ids or one.outcome == "irrelevant")
    }
    spans = in_force(contracts.versions)[contract_id]
    return ContractView(
        **lineage[0].model_dump(include={"relayed", "amends", "effective_from"}),
        id=contract_id,
        terms=terms,
        confirmed=contract_id in contracts.confirmed,
        position=contracts.recorded[contract_id].position,
        in_force=[Days(first=_dated(span.first), last=_dated(span.last)) for span in spans],
        quotations=lineage[0].quotations,
        evidence_id=contracts.document_of(contract_id),
        settled=list(settled.values()),
    )


def _dated(day: date) -> date | None:
    return None if day in (date.min, date.max) else day
