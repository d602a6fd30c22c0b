"""Bearer tokens. Only a hash of each is kept."""

import hashlib
import secrets
from datetime import datetime, timedelta
from typing import Annotated, Self
from uuid import UUID

from pydantic import AfterValidator, AwareDatetime, Field, WithJsonSchema

from application.ledger.callers import ADMINS, Caller
from application.ledger.ledger import Ledger
from application.ledger.ports import KnownHead
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command, use_case
from application.principals.consent import (
    asking_if_refused,
    require_consent,
    require_no_own_role,
    require_own_name,
)
from domain.actors import TOKEN_ROLES, Role
from domain.model import Line, Model, storable
from domain.principals import AccessRequested, Principal, PrincipalRegistered
from domain.refusals import Unauthenticated
from projections.indexes.principals import issuers_in, principal_named, roles_in, token_holder


def _grantable(role: Role) -> Role:
    if role not in TOKEN_ROLES:
        raise ValueError(f"is not a role for a token; use {', '.join(TOKEN_ROLES)}")
    return role


def _in_range(time: datetime) -> datetime:
    if not 1970 <= time.year <= 9998:
        raise ValueError("is outside the years 1970 to 9998")
    return time


TokenRole = Annotated[
    Role, AfterValidator(_grantable), WithJsonSchema({"type": "string", "enum": [*map(str, TOKEN_ROLES)]})
]
Expiry = Annotated[AwareDatetime, AfterValidator(_in_range), Field(examples=["2030-01-01T00:00:00Z"])]


class NewToken(Model):
    name: Line = Field(description="The principal, who is registered if new.", examples=["Dana Okafor"])
    roles: tuple[TokenRole, ...] = Field(min_length=1, max_length=10, examples=[["agent"]])
    expires_at: Expiry | None = None


class PrincipalsRotation(Model):
    overlap_seconds: int = Field(
        default=86_400, ge=0, le=30 * 86_400, description="How long the old token goes on working."
    )
    expires_at: Expiry | None = Field(
        default=None, description="By default the new token lasts as long as the old one was to."
    )


class IssuedToken(Receipt):
    principal_id: UUID
    token: str | None = Field(description="Shown once. Null in the answer to a retry.")

    def for_replay(self) -> Self:
        return self.model_copy(update={"token": None})


@use_case(*ADMINS)
def create_token(call: Call, request: NewToken) -> IssuedToken:
    """The principal gains any of the roles that it lacks."""
    return asking_if_refused(call, lambda: _create_token(call, request))


@command(*ADMINS)
def _create_token(tx: Transaction, request: NewToken) -> IssuedToken:
    principal = enrol(tx, request.name, request.roles)
    asked = AccessRequested(roles=tuple(sorted(set(request.roles))), expires_at=request.expires_at)
    require_consent(tx, principal, asked)
    return issue(tx, principal, request.roles, request.expires_at)


@use_case(*ADMINS)
def rotate_token(call: Call, principal_id: UUID, token_id: UUID, rotation: PrincipalsRotation) -> IssuedToken:
    return asking_if_refused(call, lambda: _rotate_token(call, principal_id, token_id, rotation))


@command(*ADMINS)
def _rotate_token(
    tx: Transaction, principal_id: UUID, token_id: UUID, rotation: PrincipalsRotation
) -> IssuedToken:
    principal = tx.about(tx.get(Principal, principal_id))
    if token_id in principal.tokens:
        require_consent(tx, principal, AccessRequested(replaces=token_id, **dict(rotation)))
    return rotate(tx, principal, token_id, rotation)


def rotate(
    tx: Transaction, principal: Principal, token_id: UUID, rotation: PrincipalsRotation
) -> IssuedToken:
    token = _new_token()
    overlap = timedelta(seconds=rotation.overlap_seconds)
    successor = principal.rotate_token(token_id, token_hash(token), overlap, rotation.expires_at, tx.by)
    tx.save(principal)
    return IssuedToken(id=successor, principal_id=principal.id, token=token)


@command(*ADMINS)
def revoke_token(tx: Transaction, principal_id: UUID, token_id: UUID) -> Receipt:
    principal = tx.about(tx.get(Principal, principal_id))
    principal.revoke_token(token_id, tx.by)
    tx.save(principal)
    return Receipt(id=token_id)


def enrol(tx: Transaction, name: str, roles: tuple[Role, ...]) -> Principal:
    """The principal of this name, registered if new, with these roles among its own."""
    if known := principal_named(tx.db, name):
        principal = tx.about(tx.get(Principal, known))
        require_no_own_role(tx, principal, roles)
        principal.set_roles(principal.roles.union(roles), tx.by)
        return principal
    require_own_name(tx, name)
    return tx.about(Principal.start(PrincipalRegistered(name=name, roles=tuple(sorted(set(roles)))), tx.by))


def issue(
    tx: Transaction, principal: Principal, roles: tuple[Role, ...], expires_at: datetime | None
) -> IssuedToken:
    token = _new_token()
    token_id = principal.issue_token(token_hash(token), roles, expires_at, tx.by)
    tx.save(principal)
    return IssuedToken(id=token_id, principal_id=principal.id, token=token)


def _new_token() -> str:
    return f"clt_{secrets.token_urlsafe(32)}"


def token_hash(token: str) -> str:
    # 256 random bits need no salt or stretching.
    return hashlib.sha256(storable(token).encode()).hexdigest()


def authenticate(ledger: Ledger, token: str, channel: str) -> Caller:
    holder = ledger.remembered(Principal.kind, token_holder, token_hash(token))
    if holder is None:
        raise Unauthenticated("This token is unknown or revoked. `caseledger token create` makes one.")
    return _caller(ledger, channel, *holder)


def recognise(ledger: Ledger, token: str, channel: str, known_head: KnownHead) -> Caller | None:
    """As `authenticate`, without waiting for anything. None if that takes the database."""
    holder = known_head.recall(Principal.kind, token_holder, token_hash(token))
    return None if holder is None else _caller(ledger, channel, *holder)


def _caller(
    ledger: Ledger, channel: str, id: UUID, name: str, roles: str, expires_at: datetime | None, issuers: str
) -> Caller:
    if expires_at is not None and expires_at <= ledger.clock():
        raise Unauthenticated("This token has expired. Ask an admin for a new one.")
    return Caller(roles_in(roles), channel, id, name, issuers_in(issuers))
