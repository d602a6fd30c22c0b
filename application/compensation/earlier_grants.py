"""Goodwill that was given before the ledger, or outside it, so that the rolling rule sees it."""

from datetime import UTC
from typing import Annotated
from uuid import UUID, uuid4

from pydantic import Field

from application.accounts.matching import surviving
from application.ledger.callers import FEEDERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Reason, Receipt, Upserted, View, command, query
from domain.accounts.account import Account
from domain.actors import Role
from domain.authority.earlier_grants import EarlierGrantRecorded, EarlierGrants
from domain.authority.rules import exact_money
from domain.model import Code, Model, Prose
from domain.moments import Moment, placed
from domain.money import Number, Unit
from domain.refusals import NotFound
from projections.offers import with_absorbed
from projections.paging import Page, Window


class NewGrant(Model):
    amount: Annotated[Number, Field(gt=0, examples=["200"])]
    unit: Unit
    granted_at: Moment
    reference: Code | None = Field(default=None, description="Its id in the system that gave it.")
    note: Prose | None = None


class GrantView(View):
    id: UUID
    amount: Number
    unit: str
    granted_at: Moment
    reference: str | None
    note: str | None
    retracted: bool


@command(*FEEDERS, area="compensation")
def record_grant(tx: Transaction, account_id: UUID, request: NewGrant) -> Upserted:
    return take_grant(tx, tx.about(surviving(tx, account_id)), request)


@command(Role.MANAGER, area="compensation")
def retract_grant(tx: Transaction, account_id: UUID, grant_id: UUID, request: Reason) -> Receipt:
    grants = _holding(tx, tx.about(surviving(tx, account_id)), grant_id)
    grants.retract(grant_id, request.reason, tx.by)
    tx.save(grants.stream)
    return Receipt(id=grant_id)


@query(*READERS)
def list_grants(ledger: Reading, account_id: UUID, window: Window) -> Page[GrantView]:
    books = _with_absorbed(ledger, surviving(ledger, account_id))
    return window.of_items([_view(grants, id) for grants in books for id in grants.recorded])


@query(*READERS)
def get_grant(ledger: Reading, account_id: UUID, grant_id: UUID) -> GrantView:
    return _view(_holding(ledger, surviving(ledger, account_id), grant_id), grant_id)


def take_grant(tx: Transaction, account: Account, request: NewGrant) -> Upserted:
    amount = exact_money(request.amount, request.unit).amount
    facts = dict(request) | {"amount": amount, "granted_at": placed(request.granted_at, UTC)}
    grant = EarlierGrantRecorded(grant_id=uuid4(), **facts)
    for grants in _with_absorbed(tx, account):
        if known := grants.like(grant):
            return Upserted(id=known, outcome="unchanged")
    EarlierGrants.of(account).add(grant, tx.by)
    tx.save(account)
    return Upserted(id=grant.grant_id, outcome="created")


def _with_absorbed(ledger: Reading, account: Account) -> list[EarlierGrants]:
    return [EarlierGrants.of(one) for one in ledger.get_many(Account, with_absorbed(ledger, account.id))]


def _holding(ledger: Reading, account: Account, grant_id: UUID) -> EarlierGrants:
    for grants in _with_absorbed(ledger, account):
        if grant_id in grants.recorded:
            return grants
    raise NotFound("This account has no earlier grant with that id.")


def _view(grants: EarlierGrants, id: UUID) -> GrantView:
    facts = grants.recorded[id].model_dump(exclude={"grant_id"})
    return GrantView(**facts, id=id, retracted=id in grants.retracted)
