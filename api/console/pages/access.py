"""Signing in and out, and what others did to a person's access."""

import re
from datetime import timedelta

from fastapi import Response
from fastapi.responses import RedirectResponse

from api.console import cookies
from api.console.addresses import ROOT, action, page
from api.console.visits import CHANNEL, Screen, Visit, go_to
from api.rest.problems import count_failure
from application.ledger.callers import READERS, Caller
from application.principals import confirming, sessions
from application.principals.authentication import BrowserSignIn
from application.principals.notices import AccessNotice
from application.principals.principals import list_principals, whoami
from application.principals.tokens import authenticate
from domain.actors import Role
from domain.refusals import Forbidden, Unauthenticated
from projections.paging import WHOLE

_OWN_PAGE = re.compile(rf"{ROOT}(/[\w%-][\w%.~-]*)*(\?[\w%.~=&+-]*)?", re.ASCII)


@page("/sign-in", None)
def sign_in_page(visit: Visit) -> Screen:
    return Screen(
        "sign_in.html",
        next=visit.sent["next"] or visit.asked("next"),
        has_provider=BrowserSignIn in visit.ledger.ports,
    )


@action("/sign-in", None, sign_in_page)
def sign_in(visit: Visit) -> Response:
    token, wanted = visit.sent["token"], visit.sent["next"]
    try:
        caller = authenticate(visit.ledger, token, CHANNEL)
    except Unauthenticated:
        refusal = Unauthenticated("This token is unknown, revoked or expired. Ask an admin for a new one.")
        raise count_failure(visit.request, refusal) from None
    require_console_role(caller)
    return entered(visit, sessions.start_session(visit.ledger, token), wanted)


def require_console_role(caller: Caller) -> None:
    if caller.roles.isdisjoint((*READERS, Role.ADMIN)):
        raise Forbidden(
            "The console is for agents, managers, legal, auditors and admins. You are none of them."
        )


@page("/sign-in/link", None)
def follow_link(visit: Visit) -> Response:
    """Always a redirect, so that the code is never a page's address or anyone's Referer."""
    try:
        return entered(visit, sessions.redeem_link_code(visit.ledger, visit.asked("code")), ROOT)
    except Unauthenticated:
        return go_to("sign_in_page", link="spent")


@action("/sign-out", whoami, sign_in_page)
def sign_out(visit: Visit) -> Response:
    sessions.end_session(visit.ledger, visit.secret)
    response = go_to("sign_in_page", done="signed_out")
    cookies.drop_cookie(visit.request, response, cookies.SESSION)
    return response


def entered(visit: Visit, secret: str, wanted: str) -> Response:
    if visit.is_signed_in:
        sessions.end_session(visit.ledger, visit.secret)
    response = RedirectResponse(wanted if _OWN_PAGE.fullmatch(wanted) else ROOT, 303)
    cookies.set_cookie(visit.request, response, cookies.SESSION, secret)
    return response


_NEWS_FOR = timedelta(days=14)


@page("/access", whoami)
def access_page(visit: Visit) -> Screen:
    return _screen(visit, None)


@action("/access/{position:int}/confirm", confirming.confirm_request, access_page)
def confirm_request(visit: Visit, position: int) -> Screen:
    return _screen(visit, confirming.confirm_request(visit.call, position).token)


def recent_notices(visit: Visit) -> int:
    me = whoami(visit.call)
    return sum(
        visit.now - one.recorded_at < _NEWS_FOR for one in (*me.notices, *me.requests, *_of_others(visit))
    )


def _screen(visit: Visit, token: str | None) -> Screen:
    return Screen("access.html", me=whoami(visit.call), others=_of_others(visit), token=token)


def _of_others(visit: Visit) -> list[AccessNotice]:
    everyone = list_principals(visit.call, WHOLE).items if Role.AUDITOR in visit.call.caller.roles else []
    notices = (notice for one in everyone if one.id != visit.me for notice in (*one.notices, *one.requests))
    return sorted(notices, key=lambda notice: -notice.position)
