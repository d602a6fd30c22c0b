"""Browser sessions and one-time sign-in links.

Each is a random secret that points at a token, or at a person's identity with the company's provider, and is
worth nothing once that is taken away. The database keeps its hash, so every node knows it and signing out
ends it everywhere.
"""

import secrets
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import select

from application.jobs import handles
from application.ledger.callers import Caller
from application.ledger.job_queue import Job
from application.ledger.ledger import Ledger
from application.ledger.ports import Session
from application.ledger.use_cases import Call, use_case
from application.principals.tokens import token_hash
from domain.actors import Role
from domain.refusals import Unauthenticated
from projections.indexes.principals import (
    identities,
    issuers_in,
    roles_in,
    subject_holder,
    token_holder,
    tokens,
)

LIFETIME = timedelta(hours=12)
FORGET_SECRET = "forget_session_secret"
"""A job. Its key is the bookmark's name."""

_SESSION, _LINK = "session", "sign_in_link"


def start_session(ledger: Ledger, token: str) -> str:
    """For a token that `authenticate` has accepted. Gives the session's secret."""
    with ledger.store.housekeeping() as session:
        token_id = session.db.scalar(select(tokens.c.id).where(tokens.c.hash == token_hash(token)))
        if token_id is None:
            raise Unauthenticated("This token is unknown or revoked.")
        return _keep(session, _SESSION, token_id, ledger.clock())


def start_provider_session(ledger: Ledger, caller: Caller, subject: str) -> str:
    """It keeps the roles that the provider claimed at sign-in."""
    with ledger.store.housekeeping() as session:
        held = "/".join([str(caller.principal_id), token_hash(subject), *sorted(caller.roles)])
        return _keep(session, _SESSION, held, ledger.clock())


@use_case(Role.OPERATOR)
def create_link_code(call: Call, token_id: UUID) -> str:
    """Not for an admin, since a link acts as the token's holder."""
    with call.ledger.store.housekeeping() as session:
        return _keep(session, _LINK, token_id, call.ledger.clock())


def redeem_link_code(ledger: Ledger, code: str) -> str:
    """Gives a session's secret, once."""
    with ledger.store.reading() as session:
        _behind(session, _LINK, code, ledger.clock())
    # Only a real code takes the lock, under which two nodes cannot both redeem it.
    with ledger.store.writing() as session:
        token_id = _behind(session, _LINK, code, ledger.clock())
        session.bookmarks.drop(_name(_LINK, code))
        return _keep(session, _SESSION, token_id, ledger.clock())


def resume_session(ledger: Ledger, secret: str, channel: str) -> Caller:
    """The caller has the roles that the token has now."""
    now = ledger.clock()
    with ledger.store.reading() as session:
        id, *of_provider = _behind(session, _SESSION, secret, now).split("/")
        if of_provider:
            return _of_provider(session, UUID(id), channel, *of_provider)
        hashed = session.db.scalar(select(tokens.c.hash).where(tokens.c.id == UUID(id)))
        holder = token_holder(session.db, hashed) if hashed else None
    if holder is None or (holder.expires_at is not None and holder.expires_at <= now):
        raise Unauthenticated("The token that you signed in with was revoked, or has expired.")
    return Caller(roles_in(holder.roles), channel, holder.id, holder.name, issuers_in(holder.issuers))


def end_session(ledger: Ledger, secret: str) -> None:
    with ledger.store.housekeeping() as session:
        session.bookmarks.drop(_name(_SESSION, secret))


def _of_provider(session: Session, principal_id: UUID, channel: str, hashed: str, *roles: str) -> Caller:
    own = identities.c
    subject = session.db.scalar(
        select(own.identity).where(own.principal_id == principal_id, own.service == "oidc")
    )
    holder = subject_holder(session.db, subject) if subject and token_hash(subject) == hashed else None
    if holder is None or not holder.roles:
        raise Unauthenticated("An admin has ended the access that you signed in with.")
    return Caller(frozenset(map(Role, roles)), channel, principal_id, holder.name, issuers_in(holder.issuers))


def _keep(session: Session, kind: str, held: UUID | str, now: datetime) -> str:
    secret, until = secrets.token_urlsafe(32), now + LIFETIME
    session.bookmarks.put(_name(kind, secret), f"{held} {until.isoformat()}")
    session.jobs.add_if_absent(FORGET_SECRET, _name(kind, secret), until)
    return secret


def _behind(session: Session, kind: str, secret: str, now: datetime) -> str:
    held, _, until = (session.bookmarks.get(_name(kind, secret)) or "").partition(" ")
    if not until or datetime.fromisoformat(until) <= now:
        raise Unauthenticated("You are not signed in, or your session has ended.")
    return held


def _name(kind: str, secret: str) -> str:
    return f"{kind}:{token_hash(secret)}"


@handles(FORGET_SECRET)
def forget_secret(call: Call, job: Job) -> None:
    with call.ledger.store.housekeeping() as session:
        session.bookmarks.drop(job.key)
