"""Bearer tokens. Only a hash of each is kept."""

import hashlib
import secrets
from datetime import datetime
from typing import Annotated, Self
from uuid import UUID

from pydantic import AfterValidator, AwareDatetime, Field

from application.ledger.callers import ADMINS, Caller
from application.ledger.ledger import Ledger
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, command
from domain.actors import TOKEN_ROLES, Role
from domain.model import Line, Model, storable
from domain.principals.events import PrincipalRegistered
from domain.principals.principal import Principal
from domain.refusals import Unauthenticated
from projections.indexes.principals import principal_named, roles_in, token_holder


def _grantable(role: Role) -> Role:
    if role not in TOKEN_ROLES:
        raise ValueError(f"is not a role for a token; use {', '.join(TOKEN_ROLES)}")
    return role


TokenRole = Annotated[Role, AfterValidator(_grantable)]


class NewToken(Model):
    name: Line = Field(description="The principal, who is registered if new.", examples=["Dana Okafor"])
    roles: tuple[TokenRole, ...] = Field(min_length=1, max_length=10, examples=[["agent"]])
    expires_at: AwareDatetime | None = None


class IssuedToken(Receipt):
    principal_id: UUID
    token: str | None = Field(description="Shown once. Null in the answer to a retry.")

    def for_replay(self) -> Self:
        return self.model_copy(update={"token": None})


@command(*ADMINS)
def create_token(tx: Transaction, request: NewToken) -> IssuedToken:
    """The principal gains any of the roles that it lacks."""
    if known := principal_named(tx.db, request.name):
        principal = tx.get(Principal, known)
        principal.set_roles(principal.roles.union(request.roles), tx.by)
    else:
        roles = tuple(sorted(set(request.roles)))
        principal = Principal.start(PrincipalRegistered(name=request.name, roles=roles), tx.by)
    return issue(tx, tx.about(principal), request.roles, request.expires_at)


@command(*ADMINS)
def revoke_token(tx: Transaction, principal_id: UUID, token_id: UUID) -> Receipt:
    principal = tx.about(tx.get(Principal, principal_id))
    principal.revoke_token(token_id, tx.by)
    tx.save(principal)
    return Receipt(id=token_id)


def issue(
    tx: Transaction, principal: Principal, roles: tuple[Role, ...], expires_at: datetime | None
) -> IssuedToken:
    token = f"clt_{secrets.token_urlsafe(32)}"
    token_id = principal.issue_token(token_hash(token), roles, expires_at, tx.by)
    tx.save(principal)
    return IssuedToken(id=token_id, principal_id=principal.id, token=token)


def token_hash(token: str) -> str:
    # 256 random bits need no salt or stretching.
    return hashlib.sha256(storable(token).encode()).hexdigest()


def authenticate(ledger: Ledger, token: str, channel: str) -> Caller:
    with ledger.store.reading() as session:
        holder = token_holder(session.db, token_hash(token))
    if holder is None:
        raise Unauthenticated("This token is unknown or revoked. `caseledger token create` makes one.")
    if holder.expires_at is not None and holder.expires_at <= ledger.clock():
        raise Unauthenticated("This token has expired. Ask an admin for a new one.")
    return Caller(roles_in(holder.roles), channel, holder.id, holder.name)
