"""Retitling, assigning, closing and reopening."""

from uuid import UUID

from pydantic import Field

from application.cases.lookup import addressed_case
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, command
from domain.cases.events import CaseClosed
from domain.model import Code, Line, Model, Prose
from domain.principals.principal import Principal


class CaseChange(Model):
    title: Line = Field(examples=["Ovens lose heat"])


class Assignment(Model):
    owner_id: UUID | None = Field(description="A principal, or null for nobody.")


class Closing(Model):
    outcome: Code | None = Field(default=None, examples=["upheld"])
    root_cause: Code | None = Field(default=None, examples=["firmware"])
    reason: Prose | None = None


class Reopening(Model):
    reason: Prose | None = Field(default=None, examples=["The fault came back."])


@command(*CASEWORKERS)
def change_case(tx: Transaction, reference: str, change: CaseChange) -> Receipt:
    case = addressed_case(tx, reference)
    case.retitle(change.title, tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@command(*CASEWORKERS)
def assign_case(tx: Transaction, reference: str, request: Assignment) -> Receipt:
    case = addressed_case(tx, reference)
    case.assign(request.owner_id and tx.get(Principal, request.owner_id).id, tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@command(*CASEWORKERS)
def close_case(tx: Transaction, reference: str, request: Closing) -> Receipt:
    case = addressed_case(tx, reference)
    case.close(CaseClosed(**request.model_dump()), tx.by)
    tx.save(case)
    return Receipt(id=case.id)


@command(*CASEWORKERS)
def reopen_case(tx: Transaction, reference: str, request: Reopening) -> Receipt:
    case = addressed_case(tx, reference)
    case.reopen(request.reason, tx.by)
    tx.save(case)
    return Receipt(id=case.id)
