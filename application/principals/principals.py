from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.ledger.callers import ADMINS, EVERYONE, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, View, command, query
from application.principals.tokens import TokenRole
from domain.actors import Role
from domain.model import Line, Model
from domain.principals.principal import Principal
from domain.refusals import RuleBroken
from projections.indexes.principals import principal_known_as, principals
from projections.paging import Page, Window

Service = Literal["email", "slack", "telegram", "oidc"]


class IdentityTaken(RuleBroken):
    pass


class PrincipalChange(Model):
    roles: tuple[TokenRole, ...] | None = Field(
        default=None, description="An empty list shuts the principal out.", examples=[["manager"]]
    )
    identities: dict[Service, Line | None] | None = Field(
        default=None, description="Null removes one.", examples=[{"email": "dana@example.com"}]
    )


class TokenView(View):
    id: UUID
    roles: list[Role]
    expires_at: datetime | None


class PrincipalView(View):
    id: UUID
    name: str
    roles: list[Role]
    identities: dict[str, str]
    tokens: list[TokenView]
    version: int


class CallerView(View):
    id: UUID | None
    name: str
    roles: list[Role]


@command(*ADMINS)
def change_principal(tx: Transaction, principal_id: UUID, change: PrincipalChange) -> Receipt:
    principal = tx.about(tx.get(Principal, principal_id))
    if change.roles is not None:
        principal.set_roles(change.roles, tx.by)
    identities = dict(principal.identities)
    for service, identity in (change.identities or {}).items():
        if identity is None:
            identities.pop(service, None)
            continue
        identities[service] = identity.casefold() if service == "email" else identity
        if principal_known_as(tx.db, service, identities[service]) not in {None, principal.id}:
            raise IdentityTaken(f"Another principal has this {service} identity. Remove it there first.")
    principal.set_identities(identities, tx.by)
    tx.save(principal)
    return Receipt(id=principal.id)


@query(*READERS, Role.ADMIN)
def list_principals(ledger: Reading, window: Window) -> Page[PrincipalView]:
    rows, cursor = window.of_rows(ledger.db, select(principals.c.id), principals.c.position)
    return Page(items=[_view(p) for p in ledger.get_many(Principal, (row.id for row in rows))], next=cursor)


@query(*READERS, Role.ADMIN)
def get_principal(ledger: Reading, principal_id: UUID) -> PrincipalView:
    return _view(ledger.get(Principal, principal_id))


@query(*EVERYONE)
def whoami(ledger: Reading) -> CallerView:
    return CallerView(
        id=ledger.caller.principal_id, name=ledger.caller.name, roles=sorted(ledger.caller.roles)
    )


def _view(principal: Principal) -> PrincipalView:
    return PrincipalView(
        id=principal.id,
        name=principal.name,
        roles=sorted(principal.roles),
        identities=principal.identities,
        tokens=[
            TokenView(id=token.token_id, roles=list(token.roles), expires_at=token.expires_at)
            for token in principal.tokens.values()
        ],
        version=principal.version,
    )
