from collections.abc import Mapping
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.ledger.callers import ADMINS, EVERYONE, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, Upserted, View, command, query
from application.principals.tokens import TokenRole, enrol
from domain.actors import Role
from domain.model import Line, Model
from domain.principals.principal import Principal
from domain.refusals import InvalidInput, RuleBroken
from projections.indexes.principals import principal_known_as, principal_named, principals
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


class NewPrincipal(Model):
    name: Line = Field(examples=["Dana Okafor"])
    roles: tuple[TokenRole, ...] = Field(default=(), max_length=10, examples=[["agent"]])
    identities: dict[Service, Line] = Field(default={}, examples=[{"oidc": "00u1a2b3c4"}])


class TokenView(View):
    id: UUID
    roles: list[Role]
    issued_at: datetime
    expires_at: datetime | None
    successor_id: UUID | None = Field(description="The token that replaced it, if it was rotated.")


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
def put_principal(tx: Transaction, request: NewPrincipal) -> Upserted:
    """One that has this name already gains the roles and identities."""
    is_known = principal_named(tx.db, request.name) is not None
    if not is_known and not request.roles:
        raise InvalidInput("nobody has this name yet, and a new principal needs a role", "roles")
    principal = enrol(tx, request.name, request.roles)
    _identify(tx, principal, request.identities)
    is_changed = bool(principal.pending_events)
    tx.save(principal)
    return Upserted(
        id=principal.id, outcome="created" if not is_known else "updated" if is_changed else "unchanged"
    )


@command(*ADMINS)
def change_principal(tx: Transaction, principal_id: UUID, change: PrincipalChange) -> Receipt:
    principal = tx.about(tx.get(Principal, principal_id))
    if change.roles is not None:
        principal.set_roles(change.roles, tx.by)
    _identify(tx, principal, change.identities or {})
    tx.save(principal)
    return Receipt(id=principal.id)


def _identify(tx: Transaction, principal: Principal, changes: Mapping[Service, str | None]) -> None:
    identities = dict(principal.identities)
    for service, identity in changes.items():
        if identity is None:
            identities.pop(service, None)
            continue
        identities[service] = identity.casefold() if service == "email" else identity
        if principal_known_as(tx.db, service, identities[service]) not in {None, principal.id}:
            raise IdentityTaken(f"Another principal has this {service} identity. Remove it there first.")
    principal.set_identities(identities, tx.by)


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
            TokenView(
                id=token.token_id,
                roles=list(token.roles),
                issued_at=principal.issued_at[token.token_id],
                expires_at=token.expires_at,
                successor_id=principal.successors.get(token.token_id),
            )
            for token in principal.tokens.values()
        ],
        version=principal.version,
    )
