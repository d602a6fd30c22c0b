"""An admin's pages for people, their roles, their addresses and their tokens."""

from collections.abc import Callable
from datetime import timedelta
from typing import get_args
from uuid import UUID

from fastapi import Response

from api.console.addresses import action, page
from api.console.edits import changed_in
from api.console.visits import Screen, Visit, go_to
from application.principals import principals, tokens
from application.principals.consent import NeedsSecondAdmin
from application.principals.principals import PrincipalChange, Service
from application.principals.seconding import second_request
from domain.actors import TOKEN_ROLES, Role
from domain.names import person_key
from domain.refusals import InvalidInput
from projections.paging import WHOLE

_PERSON = "/people/{person_id:uuid}"
_TOKEN = _PERSON + "/tokens/{token_id:uuid}"
_SERVICES: tuple[str, ...] = get_args(Service)


@page("/people", principals.put_principal)
def people_page(visit: Visit) -> Screen:
    everyone = principals.list_principals(visit.call, WHOLE).items
    people = sorted(
        (one for one in everyone if Role.OPERATOR not in one.roles),
        key=lambda one: (not one.requests, not one.roles, one.name.casefold()),
    )
    return Screen("admin/people.html", people=visit.window.of_items(people), roles=TOKEN_ROLES)


@action("/people/add", tokens.create_token, people_page)
def add_person(visit: Visit) -> Screen:
    request = _new_token(visit, visit.sent["name"])
    everyone = principals.list_principals(visit.call, WHOLE).items
    if any(person_key(one.name) == person_key(request.name) for one in everyone):
        raise InvalidInput("is taken. Open that person’s page, or tell the two apart in the name", "name")
    issued = tokens.create_token(visit.call, request)
    return _person(visit, issued.principal_id, issued.token)


@page(_PERSON, principals.change_principal)
def person_page(visit: Visit, person_id: UUID) -> Screen:
    return _person(visit, person_id, None)


@action(_PERSON + "/roles", principals.change_principal, person_page)
def set_roles(visit: Visit, person_id: UUID) -> Response:
    principals.change_principal(visit.call, person_id, visit.sent.parse(PrincipalChange, roles=_roles(visit)))
    return go_to("person_page", person_id=person_id, done="recorded")


@action(_PERSON + "/identities", principals.change_principal, person_page)
def set_identities(visit: Visit, person_id: UUID) -> Screen | Response:
    identities = {service: text or None for service, text in changed_in(visit.sent).items()}
    change = visit.sent.parse(PrincipalChange, identities=identities)

    def identify() -> None:
        principals.change_principal(visit.call, person_id, change)

    return _asking(visit, person_id, identify)


@action(_PERSON + "/tokens", tokens.create_token, person_page)
def issue_token(visit: Visit, person_id: UUID) -> Screen | Response:
    request = _new_token(visit, visit.person(person_id))
    return _asking(visit, person_id, lambda: tokens.create_token(visit.call, request).token)


@action(_TOKEN + "/rotate", tokens.rotate_token, person_page)
def rotate_token(visit: Visit, person_id: UUID, token_id: UUID) -> Screen | Response:
    rotation = visit.sent.parse(tokens.PrincipalsRotation)
    return _asking(
        visit, person_id, lambda: tokens.rotate_token(visit.call, person_id, token_id, rotation).token
    )


@action(_TOKEN + "/revoke", tokens.revoke_token, person_page)
def revoke_token(visit: Visit, person_id: UUID, token_id: UUID) -> Response:
    tokens.revoke_token(visit.call, person_id, token_id)
    return go_to("person_page", person_id=person_id, done="revoked")


@action(_PERSON + "/requests/{position:int}/agree", second_request, person_page)
def agree_to_request(visit: Visit, person_id: UUID, position: int) -> Screen | Response:
    return _answer(visit, person_id, second_request(visit.call, person_id, position))


def _asking(visit: Visit, person_id: UUID, attempt: Callable[[], str | None]) -> Screen | Response:
    """A request that waits for a second person is recorded, so it is not shown as a refusal."""
    try:
        return _answer(visit, person_id, attempt())
    except NeedsSecondAdmin:
        return go_to("person_page", person_id=person_id, done="requested")


def _answer(visit: Visit, person_id: UUID, token: str | None) -> Screen | Response:
    return (
        _person(visit, person_id, token)
        if token
        else go_to("person_page", person_id=person_id, done="recorded")
    )


def _person(visit: Visit, person_id: UUID, token: str | None) -> Screen:
    person = principals.get_principal(visit.call, person_id)
    if token:
        # The form has done its work, and is drawn blank again.
        visit.sent.path = ""
    return Screen(
        "admin/person.html",
        person=person,
        token=token,
        roles=TOKEN_ROLES,
        held={f"role_{role}": "true" if role in person.roles else "" for role in TOKEN_ROLES},
        identities={service: person.identities.get(service, "") for service in _SERVICES},
    )


def _roles(visit: Visit) -> list[Role]:
    return [role for role in TOKEN_ROLES if visit.sent[f"role_{role}"]]


def _new_token(visit: Visit, name: str) -> tokens.NewToken:
    if not (roles := _roles(visit)):
        raise InvalidInput("Choose at least one role.")
    days = {"30": 30, "90": 90, "365": 365}.get(visit.sent["days"])
    # To the day, so that asking twice is one request.
    ends = days and (visit.now + timedelta(days=days)).replace(hour=23, minute=59, second=59, microsecond=0)
    return visit.sent.parse(tokens.NewToken, name=name, roles=roles, expires_at=ends)
