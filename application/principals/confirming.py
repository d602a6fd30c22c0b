"""A person answers an admin's request for a token or an identity in their name."""

from application.ledger.transaction import Transaction
from application.ledger.use_cases import command
from application.principals.consent import is_standing
from application.principals.principals import identify_as
from application.principals.tokens import IssuedToken, PrincipalsRotation, issue, rotate
from domain.actors import TOKEN_ROLES
from domain.principals import Access, Principal
from domain.refusals import NotFound


@command(*TOKEN_ROLES)
def confirm_request(tx: Transaction, position: int) -> IssuedToken:
    """The token goes to the person, and the admin who asked never sees it."""
    own_id = tx.caller.principal_id
    principal = tx.find(Principal, own_id) if own_id else None
    requests = Access.of(principal).open_requests(tx.now) if principal else []
    entry = next((entry for entry in requests if entry.position == position), None)
    if principal is None or entry is None or not is_standing(tx, entry.actor):
        raise NotFound("No such request is open in your name. GET /v1/me lists those that are.")
    tx.about(principal)
    asked = entry.event
    if asked.identities:
        identify_as(tx, principal, asked.identities)
        tx.save(principal)
        return IssuedToken(id=principal.id, principal_id=principal.id, token=None)
    if asked.replaces:
        rotation = PrincipalsRotation(overlap_seconds=asked.overlap_seconds, expires_at=asked.expires_at)
        return rotate(tx, principal, asked.replaces, rotation)
    principal.set_roles(principal.roles.union(asked.roles), tx.by)
    return issue(tx, principal, asked.roles, asked.expires_at)
