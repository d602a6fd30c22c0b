"""Suggesting a term with its quotation, and a manager's answer."""

from typing import Any
from uuid import UUID

from pydantic import ConfigDict, Field

from application.accounts.contracts import ContractReceipt
from application.accounts.matching import surviving
from application.ledger.callers import FEEDERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, Upserted, View, command, query
from domain.accounts.account import Account
from domain.accounts.contracts import Contracts
from domain.accounts.suggested_terms import SuggestedTerms
from domain.actors import Role
from domain.evidence import Evidence
from domain.model import Code, Model, Prose
from domain.quotations import QuotationNotInSource, is_quoted
from domain.sla.terms import Terms
from projections.paging import Page, Window

_EXAMPLE: dict[str, Any] = {"term": {"uptime": {"percent": "99.5"}}, "quote": "available 99.5% of each month"}


class TermProposal(Model):
    model_config = ConfigDict(json_schema_extra={"examples": [dict(_EXAMPLE)]})

    term: Terms = Field(description="One fee, target, uptime, credit, cap, minimum credit or exclusion.")
    quote: Prose = Field(description="The contract's own words, which state every figure of the term.")
    model: Code | None = Field(default=None, description="The model that proposes it, if you do not.")


class SuggestedTerm(View):
    id: UUID
    term: Terms
    quote: str
    page: int
    model: str | None
    suggested_by: UUID | None


@command(*FEEDERS, area="terms")
def suggest_term(tx: Transaction, account_id: UUID, proposal: TermProposal) -> Upserted:
    """It goes with the newest of the account's contracts that has the quotation."""
    account = tx.about(surviving(tx, account_id))
    contracts, before = Contracts.of(account), account.version
    for contract_id in reversed(contracts.recorded):
        document = contracts.document_of(contract_id)
        if document and any(is_quoted(page, proposal.quote) for page in pages_of(tx, document)):
            id = suggest_in(tx, account, document, proposal)
            return Upserted(
                id=id or contract_id, outcome="created" if account.version > before else "unchanged"
            )
    raise QuotationNotInSource(
        "is in no contract of this account word for word; copy it as it stands", "quote"
    )


def suggest_in(tx: Transaction, account: Account, document: UUID, proposal: TermProposal) -> UUID | None:
    pages = pages_of(tx, document)
    id = SuggestedTerms.of(account).suggest(
        document, pages, proposal.term, proposal.quote, proposal.model, tx.by
    )
    tx.save(account)
    return id


def pages_of(ledger: Reading, evidence_id: UUID) -> list[str]:
    return [text.text for text in ledger.get(Evidence, evidence_id).texts]


@command(Role.MANAGER, area="terms")
def accept_term(tx: Transaction, account_id: UUID, contract_id: UUID, suggestion_id: UUID) -> ContractReceipt:
    account = tx.about(surviving(tx, account_id))
    corrected = SuggestedTerms.of(account).accept(contract_id, suggestion_id, tx.by)
    tx.save(account)
    return ContractReceipt(id=corrected, confirmed=Contracts.of(account).get(corrected).confirmed)


@command(Role.MANAGER, area="terms")
def dismiss_term(
    tx: Transaction, account_id: UUID, contract_id: UUID, suggestion_id: UUID, request: Reason
) -> Receipt:
    account = tx.about(surviving(tx, account_id))
    SuggestedTerms.of(account).dismiss(contract_id, suggestion_id, request.reason, tx.by)
    tx.save(account)
    return Receipt(id=suggestion_id)


@query(*READERS)
def list_suggested_terms(
    ledger: Reading, account_id: UUID, contract_id: UUID, window: Window
) -> Page[SuggestedTerm]:
    account = surviving(ledger, account_id)
    views = [
        SuggestedTerm(
            **{name: getattr(entry.event, name) for name in ("term", "quote", "page", "model")},
            id=entry.event.suggestion_id,
            suggested_by=entry.actor.principal_id,
        )
        for entry in SuggestedTerms.of(account).open_on(Contracts.of(account).get(contract_id).id)
    ]
    return window.of_items(views)
