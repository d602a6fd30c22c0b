"""Principals and their tokens."""

from typing import Annotated
from uuid import UUID

from fastapi import Path

from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application.ledger.use_cases import Receipt, Upserted
from application.principals import confirming, principals, tokens
from application.principals.principals import CallerView, NewPrincipal, PrincipalChange, PrincipalView
from application.principals.tokens import IssuedToken, NewToken, PrincipalsRotation
from projections.paging import Page

routes = Routes("Principals")


@routes.read("/me", principals.whoami)
def read_own_principal(call: Calling) -> CallerView:
    """Who this token acts as, in which roles, and what others did to that person's access."""
    return principals.whoami(call)


@routes.write("/me/requests/{position}/confirm", confirming.confirm_request)
def confirm_request(call: Calling, position: Annotated[int, Path(ge=1, examples=[42])]) -> IssuedToken:
    """Agrees to a token or an identity that an admin asked for in your name. The token comes to you."""
    return confirming.confirm_request(call, position)


@routes.write("/tokens", tokens.create_token, creates=True)
def create_token(call: Calling, body: NewToken) -> IssuedToken:
    """Registers the principal if it is new, and adds any role that it lacks. A second token needs consent."""
    return tokens.create_token(call, body)


@routes.write("/principals", principals.put_principal, creates=True)
def put_principal(call: Calling, body: NewPrincipal) -> Upserted:
    """Registers a principal without a token, as for OIDC. A known name gains the roles and identities."""
    return principals.put_principal(call, body)


@routes.read("/principals", principals.list_principals)
def list_principals(call: Calling, window: Paging) -> Page[PrincipalView]:
    """The people and systems that act, with their roles and tokens. No token's secret is shown."""
    return principals.list_principals(call, window)


@routes.read("/principals/{principal_id}", principals.get_principal)
def read_principal(call: Calling, principal_id: UUID) -> PrincipalView:
    """A principal's roles, identities and tokens."""
    return principals.get_principal(call, principal_id)


@routes.write("/principals/{principal_id}", principals.change_principal, method="PATCH")
def change_principal(call: Calling, principal_id: UUID, body: PrincipalChange) -> Receipt:
    """Replaces the roles, and sets or removes identities. A lost role leaves its tokens at once."""
    return principals.change_principal(call, principal_id, body)


@routes.write("/principals/{principal_id}/tokens/{token_id}/revoke", tokens.revoke_token)
def revoke_token(call: Calling, principal_id: UUID, token_id: UUID) -> Receipt:
    """The token stops working at once."""
    return tokens.revoke_token(call, principal_id, token_id)


@routes.write("/principals/{principal_id}/tokens/{token_id}/rotate", tokens.rotate_token, creates=True)
def rotate_token(
    call: Calling, principal_id: UUID, token_id: UUID, body: PrincipalsRotation | None = None
) -> IssuedToken:
    """Gives a new token with the same roles. The old one works until the overlap ends."""
    return tokens.rotate_token(call, principal_id, token_id, body or PrincipalsRotation())
