from collections.abc import Mapping
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field
from sqlalchemy import select

from application.ledger.callers import ADMINS, CASEWORKERS, EVERYONE, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, Upserted, View, command, query, use_case
from application.principals.consent import asking_if_refused, require_consent, require_no_own_role
from application.principals.notices import AccessNotice, notice_of
from application.principals.tokens import TokenRole, enrol
from domain.actors import Role
from domain.model import Line, Model
from domain.money import Money
from domain.principals import Access, AccessRequested, Principal
from domain.refusals import InvalidInput, RuleBroken
from projections.indexes.principals import principal_known_as, principal_named, principals
from projections.paging import Page, Window

Service = Literal["email", "slack", "telegram", "oidc"]

_NOTICES_SHOWN = 20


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
    issued_by: UUID | None = Field(description="Whoever else handed it out, and so could have kept it.")


class _Told(View):
    notices: list[AccessNotice] = Field(
        description=f"The last {_NOTICES_SHOWN} tokens and identities that others gave after the first."
    )
    requests: list[AccessNotice] = Field(description="Those that wait for the person or a second admin.")


class PrincipalView(_Told):
    id: UUID
    name: str
    roles: list[Role]
    identities: dict[str, str]
    tokens: list[TokenView]
    version: int


class CallerView(_Told):
    id: UUID | None
    name: str
    roles: list[Role]
    limits: list[Money] = Field(description="What the caller may grant one customer alone, in each unit.")


@use_case(*ADMINS)
def put_principal(call: Call, request: NewPrincipal) -> Upserted:
    """One that has this name already gains the roles and identities."""
    return asking_if_refused(call, lambda: _put_principal(call, request))


@command(*ADMINS)
def _put_principal(tx: Transaction, request: NewPrincipal) -> Upserted:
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


@use_case(*ADMINS)
def change_principal(call: Call, principal_id: UUID, change: PrincipalChange) -> Receipt:
    return asking_if_refused(call, lambda: _change_principal(call, principal_id, change))


@command(*ADMINS)
def _change_principal(tx: Transaction, principal_id: UUID, change: PrincipalChange) -> Receipt:
    principal = tx.about(tx.get(Principal, principal_id))
    if change.roles is not None:
        require_no_own_role(tx, principal, change.roles)
        principal.set_roles(change.roles, tx.by)
    _identify(tx, principal, change.identities or {})
    tx.save(principal)
    return Receipt(id=principal.id)


def _identify(tx: Transaction, principal: Principal, given: Mapping[Service, str | None]) -> None:
    changes: dict[str, str | None] = {
        service: identity.casefold() if identity and service == "email" else identity
        for service, identity in given.items()
    }
    if any(
        identity not in {None, principal.identities.get(service)} for service, identity in changes.items()
    ):
        require_consent(tx, principal, AccessRequested(identities=changes))
    identify_as(tx, principal, changes)


def identify_as(tx: Transaction, principal: Principal, changes: Mapping[str, str | None]) -> None:
    identities = dict(principal.identities)
    for service, identity in changes.items():
        if identity is None:
            identities.pop(service, None)
            continue
        identities[service] = identity
        if principal_known_as(tx.db, service, identity) not in {None, principal.id}:
            raise IdentityTaken(f"Another principal has this {service} identity. Remove it there first.")
    principal.set_identities(identities, tx.by)


@query(*READERS, Role.ADMIN)
def list_principals(ledger: Reading, window: Window) -> Page[PrincipalView]:
    rows, cursor = window.of_rows(ledger.db, select(principals.c.id), principals.c.position)
    return Page(
        items=[_view(ledger, p) for p in ledger.get_many(Principal, (row.id for row in rows))], next=cursor
    )


@query(*READERS, Role.ADMIN)
def get_principal(ledger: Reading, principal_id: UUID) -> PrincipalView:
    return _view(ledger, ledger.get(Principal, principal_id))


@query(*EVERYONE)
def whoami(ledger: Reading) -> CallerView:
    caller = ledger.caller
    principal = ledger.find(Principal, caller.principal_id) if caller.principal_id else None
    told = _told(ledger, principal) if principal else _Told(notices=[], requests=[])
    role = next((role for role in CASEWORKERS if role in caller.roles), None)
    limits = list(ledger.rules.compensation.limits_of(role).values()) if role else []
    return CallerView(
        **dict(told), id=caller.principal_id, name=caller.name, roles=sorted(caller.roles), limits=limits
    )


def _told(ledger: Reading, principal: Principal) -> _Told:
    access = Access.of(principal)
    return _Told(
        notices=[notice_of(ledger, principal, entry) for entry in access.notices[-_NOTICES_SHOWN:]],
        requests=[notice_of(ledger, principal, entry) for entry in access.open_requests(ledger.now)],
    )


def _view(ledger: Reading, principal: Principal) -> PrincipalView:
    return PrincipalView(
        **dict(_told(ledger, principal)),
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
                issued_by=next(iter(Access.of(principal).issuers[token.token_id]), None),
            )
            for token in principal.tokens.values()
        ],
        version=principal.version,
    )
