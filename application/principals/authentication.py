"""From a bearer token, our own or an identity provider's, to a caller."""

from dataclasses import dataclass
from datetime import datetime
from typing import Protocol
from uuid import UUID

from application.ledger.callers import Caller
from application.ledger.ledger import Ledger
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from application.principals.tokens import authenticate
from domain.actors import TOKEN_ROLES, Role
from domain.model import ERASED
from domain.principals import Principal, PrincipalRegistered
from domain.refusals import Forbidden
from projections.indexes.principals import issuers_in, principal_known_as, principal_named, subject_holder

_HOW_TO_LINK = "Ask an admin to link it: `caseledger token link NAME --subject SUBJECT`."


@dataclass(frozen=True)
class Claims:
    subject: str
    roles: frozenset[str]
    name: str | None = None
    email: str | None = None


class IdentityProvider(Protocol):
    registers_newcomers: bool

    def verify(self, token: str, now: datetime) -> Claims:
        """Raises `Unauthenticated`, or `Unavailable` if the provider's keys cannot be had."""


class BrowserSignIn(Protocol):
    """`attempt` is a secret that the browser keeps, and `callback` the address that it comes back to."""

    @property
    def registers_newcomers(self) -> bool: ...

    def address(self, attempt: str, callback: str) -> str: ...

    def finish(self, attempt: str, callback: str, state: str, code: str, now: datetime) -> Claims: ...


class SubjectNotLinked(Forbidden):
    pass


class PrincipalShutOut(Forbidden):
    pass


def identify(ledger: Ledger, token: str, channel: str) -> Caller:
    # Our own tokens hold no dot.
    if "." not in token or IdentityProvider not in ledger.ports:
        return authenticate(ledger, token, channel)
    provider = ledger.ports[IdentityProvider]
    return caller_for(ledger, provider.verify(token, ledger.clock()), channel, provider.registers_newcomers)


def caller_for(ledger: Ledger, claims: Claims, channel: str, registers_newcomers: bool) -> Caller:
    holder = _holder(ledger, claims)
    if holder is None and registers_newcomers and claims.subject != ERASED:
        if not _roles(claims):
            raise Forbidden(f"This token claims none of the roles {', '.join(TOKEN_ROLES)}.")
        _register_subject(Call(ledger, Caller.system(channel)), claims)
        holder = _holder(ledger, claims)
    if holder is None:
        raise SubjectNotLinked(f"No principal has the subject {claims.subject}. {_HOW_TO_LINK}")
    principal_id, name, recorded_roles, issuers = holder
    if not recorded_roles:
        raise PrincipalShutOut("An admin has shut this principal out.")
    return Caller(frozenset(_roles(claims)), channel, principal_id, name, issuers_in(issuers))


def _roles(claims: Claims) -> tuple[Role, ...]:
    return tuple(sorted(role for role in TOKEN_ROLES if role in claims.roles))


def _holder(ledger: Ledger, claims: Claims) -> tuple[UUID, str, str, str] | None:
    if claims.subject == ERASED:
        return None
    with ledger.store.reading() as session:
        row = subject_holder(session.db, claims.subject)
    return (row.id, row.name, row.roles, row.issuers) if row else None


@command(Role.SYSTEM)
def _register_subject(tx: Transaction, claims: Claims) -> Receipt:
    if known := principal_known_as(tx.db, "oidc", claims.subject):
        return Receipt(id=known)
    name, email = claims.name or claims.email or claims.subject, (claims.email or "").casefold()
    # A second principal could approve the first one's proposals. Nor is a match linked: at many
    # providers people choose their own name.
    if any(principal_named(tx.db, spelling) for spelling in (name, email, claims.subject) if spelling) or (
        email and principal_known_as(tx.db, "email", email)
    ):
        raise SubjectNotLinked(
            f"A principal has this name or address, but not the subject {claims.subject}. {_HOW_TO_LINK}"
        )
    principal = Principal.start(PrincipalRegistered(name=name, roles=_roles(claims)), tx.by)
    principal.set_identities({"oidc": claims.subject}, tx.by)
    tx.save(principal)
    return Receipt(id=principal.id)
