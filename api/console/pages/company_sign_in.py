"""Signing in with the company's identity provider."""

import secrets
from urllib.parse import quote, unquote

from fastapi import Response
from fastapi.responses import RedirectResponse

from api.console import cookies
from api.console.addresses import page, url
from api.console.pages.access import entered, require_console_role
from api.console.visits import CHANNEL, Visit
from api.rest.problems import count_failure
from application.principals import sessions
from application.principals.authentication import BrowserSignIn, caller_for
from domain.refusals import Forbidden, NotFound, Unauthenticated

_ATTEMPT_SECONDS = 600


@page("/sign-in/company", None)
def begin_sign_in(visit: Visit) -> Response:
    attempt = secrets.token_urlsafe(32)
    response = RedirectResponse(_flow(visit).address(attempt, _callback(visit)), 303)
    kept = f"{attempt}.{quote(visit.asked('next')[:500], safe='')}"
    cookies.set_cookie(visit.request, response, cookies.ATTEMPT, kept, _ATTEMPT_SECONDS)
    return response


@page("/sign-in/callback", None)
def finish_sign_in(visit: Visit) -> Response:
    flow, asked = _flow(visit), visit.asked
    attempt, _, wanted = visit.request.cookies.get(cookies.ATTEMPT, "").partition(".")
    if not asked("code"):
        raise Forbidden("The identity provider did not sign you in.")
    try:
        claims = flow.finish(attempt, _callback(visit), asked("state"), asked("code"), visit.now)
    except Unauthenticated as refusal:
        # Shown, since a redirect to the sign-in page would hide the cause.
        counted = count_failure(visit.request, refusal)
        raise Forbidden(str(refusal)) if counted is refusal else counted from None
    caller = caller_for(visit.ledger, claims, CHANNEL, flow.registers_newcomers)
    if not caller.roles:
        raise Forbidden("Your company's sign-in gives you no role here. Ask an admin.")
    require_console_role(caller)
    response = entered(
        visit, sessions.start_provider_session(visit.ledger, caller, claims.subject), unquote(wanted)
    )
    cookies.drop_cookie(visit.request, response, cookies.ATTEMPT)
    return response


def _flow(visit: Visit) -> BrowserSignIn:
    if BrowserSignIn not in visit.ledger.ports:
        raise NotFound("No identity provider is set up. Sign in with a token.")
    flow: BrowserSignIn = visit.ledger.ports[BrowserSignIn]
    return flow


def _callback(visit: Visit) -> str:
    return str(visit.request.base_url).rstrip("/") + url("finish_sign_in")
