"""A second admin agrees to an open request by sending the same one, so the same rules judge it."""

from uuid import UUID

from application.ledger.use_cases import Call, use_case
from application.principals.principals import PrincipalChange, change_principal
from application.principals.tokens import NewToken, PrincipalsRotation, create_token, rotate_token
from domain.actors import Role
from domain.principals import Access, Principal
from domain.refusals import NotFound


@use_case(Role.ADMIN)
def second_request(call: Call, principal_id: UUID, position: int) -> str | None:
    """Gives the token, if one was asked for."""
    with call.ledger.reading(call.caller) as ledger:
        principal = ledger.get(Principal, principal_id)
        requests = Access.of(principal).open_requests(ledger.now)
    if (asked := next((entry.event for entry in requests if entry.position == position), None)) is None:
        raise NotFound("That request was answered already, or has lapsed.")
    if asked.identities:
        change_principal(call, principal_id, PrincipalChange.model_validate({"identities": asked.identities}))
        return None
    if asked.replaces:
        rotation = PrincipalsRotation(overlap_seconds=asked.overlap_seconds, expires_at=asked.expires_at)
        return rotate_token(call, principal_id, asked.replaces, rotation).token
    return create_token(
        call, NewToken(name=principal.name, roles=asked.roles, expires_at=asked.expires_at)
    ).token
