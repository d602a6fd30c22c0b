"""An admin acts as nobody else: the rules for giving a person a role, a token or an identity."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import TypeVar
from uuid import UUID

from sqlalchemy import select

from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from domain.actors import Actor, Role
from domain.names import person_key
from domain.principals import (
    REQUEST_LIFETIME,
    Access,
    AccessRequested,
    Principal,
    PrincipalRegistered,
    RolesChanged,
)
from domain.refusals import Forbidden, RuleBroken
from projections.indexes.principals import principals

DEMOTION_COUNTS_AFTER = timedelta(days=7)

R = TypeVar("R")


class OwnRole(Forbidden):
    pass


class NameTooAlike(RuleBroken):
    pass


class NeedsSecondAdmin(Forbidden):
    def __init__(self, principal_id: UUID, asked: AccessRequested) -> None:
        super().__init__(
            "A new token or identity for a person who already has one needs that person or a second admin. "
            f"Your request is open for {REQUEST_LIFETIME.days} days. The person can confirm it (GET /v1/me "
            "lists it), or another admin can send the same request, if neither of you issued the "
            "other's token."
        )
        self.principal_id, self.asked = principal_id, asked


def require_no_own_role(tx: Transaction, principal: Principal, roles: Iterable[Role]) -> None:
    gained = set(roles) - principal.roles - {Role.ADMIN}
    if gained and tx.by.actor.role is Role.ADMIN and principal.id in _hands(tx.by.actor):
        raise OwnRole(
            f"An admin gives no case role ({', '.join(sorted(gained))}) to themselves, or to whoever issued "
            "their token. Ask another admin, or whoever runs the command line."
        )


def require_own_name(tx: Transaction, name: str) -> None:
    """Reports show names, so a newcomer must not pass for someone by a space or a full stop."""
    if tx.by.actor.role is Role.ADMIN:
        for known in tx.db.scalars(select(principals.c.name)):
            if person_key(known) == person_key(name):
                raise NameTooAlike(f"There is a principal {known!r}. Spell it so, or choose another name.")


def require_consent(tx: Transaction, principal: Principal, asked: AccessRequested) -> None:
    """An only admin goes ahead. The person and the auditors are told in any case."""
    actor, access = tx.by.actor, Access.of(principal)
    if actor.role is not Role.ADMIN or actor.principal_id == principal.id or not access.was_given:
        return
    if not (others := _other_admins(tx)):
        return
    # An admin could have kept a token that they issued, so its holder counts only if nobody else can.
    has_choice = any(_is_independent(admin, actor) for admin in others)
    for first in access.open_requests(tx.now):
        if (
            first.event == asked
            and first.actor.principal_id != actor.principal_id
            and is_standing(tx, first.actor)
        ):
            is_apart = _hands(first.actor).isdisjoint(_hands(actor))
            if is_apart or not has_choice:
                return
    raise NeedsSecondAdmin(principal.id, asked)


def is_standing(tx: Transaction, asker: Actor) -> bool:
    """A request lapses when its admin is shut out."""
    return asker.principal_id is not None and bool(tx.get(Principal, asker.principal_id).roles)


def asking_if_refused(call: Call, attempt: Callable[[], R]) -> R:
    """A refusal records nothing, so the request that a second person can answer is a command of its own."""
    try:
        return attempt()
    except NeedsSecondAdmin as refusal:
        _ask(call.step, refusal.principal_id, refusal.asked)
        raise


@command(Role.ADMIN)
def _ask(tx: Transaction, principal_id: UUID, asked: AccessRequested) -> Receipt:
    principal = tx.get(Principal, principal_id)
    earlier = Access.of(principal).open_requests(tx.now)
    if not any((entry.event, entry.actor) == (asked, tx.by.actor) for entry in earlier):
        principal.record(asked, tx.by)
        tx.save(principal)
    return Receipt(id=principal.id)


def _hands(actor: Actor) -> set[UUID | None]:
    """Everyone who may be holding the actor's token."""
    return {actor.principal_id, *actor.issuers}


def _other_admins(tx: Transaction) -> list[Principal]:
    members = select(principals.c.id).where(principals.c.kind == "member")
    everyone = tx.get_many(Principal, tx.db.scalars(members))
    return [one for one in everyone if one.id != tx.by.actor.principal_id and _counts_as_admin(tx, one)]


def _counts_as_admin(tx: Transaction, principal: Principal) -> bool:
    """Demoting the others does not make an only admin at once."""
    counts = False
    for entry in principal.history:
        if isinstance(entry.event, PrincipalRegistered | RolesChanged):
            is_recent = tx.now < entry.recorded_at + DEMOTION_COUNTS_AFTER
            is_own_doing = entry.actor.role is Role.ADMIN and not _hands(entry.actor).isdisjoint(
                _hands(tx.by.actor)
            )
            counts = Role.ADMIN in entry.event.roles or (counts and is_recent and is_own_doing)
    return counts


def _is_independent(admin: Principal, of: Actor) -> bool:
    ways_in = Access.of(admin).issuers.values()
    return any(_hands(of).isdisjoint({admin.id, *issuers}) for issuers in ways_in)
