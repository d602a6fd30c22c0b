"""Sessions, roles, limits, CSRF, idempotency and refusals happen here, once."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import cache
from inspect import signature
from typing import Any
from urllib.parse import quote

import structlog
from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from api.console import cookies, repeats
from api.console.addresses import ADDRESSES, ROOT, Address, Handler
from api.console.forms import CSRF, KEY, VERSION, Submission, read_form
from api.console.pages import (
    access,
    accounts,
    audit,
    bookings,
    case_outages,
    cases,
    casework,
    company_sign_in,
    compensation,
    complaints,
    corrections,
    credit_runs,
    escalations,
    evidence,
    home,
    imports,
    inbox,
    intake,
    marks,
    outages,
    people,
    policy,
    privacy,
    profiles,
    replies,
    reports,
    terms,
    tickets,
    transactions,
)
from api.console.rendering import HEADERS, render, static_file
from api.console.visits import CHANNEL, Screen, Visit, go_to
from api.logs import failure
from api.rest.access import count_request
from api.rest.bodies import MAX_JSON_BYTES, MAX_UPLOAD_BYTES
from api.rest.problems import BadRequest, TooManyRequests, status_of
from api.rest.routing import MAX_KEY_LENGTH
from application.ledger.use_cases import Call
from application.principals.sessions import resume_session
from domain.refusals import Forbidden, NotFound, Refusal, TooLarge, Unauthenticated

PAGES = (
    access,
    accounts,
    audit,
    bookings,
    case_outages,
    cases,
    casework,
    company_sign_in,
    compensation,
    complaints,
    corrections,
    credit_runs,
    escalations,
    evidence,
    home,
    imports,
    inbox,
    intake,
    marks,
    outages,
    people,
    policy,
    privacy,
    profiles,
    replies,
    reports,
    terms,
    tickets,
    transactions,
)
"""Importing one declares its addresses."""

MAX_STRANGER_BYTES = 1024 * 1024

log = structlog.get_logger()

_OUR_FAULT = (
    "Something went wrong on our side. If you sent a form, see whether it was recorded before you repeat it."
)


class OurFault(Refusal):
    pass


@cache
def console_router() -> APIRouter:
    router = APIRouter(include_in_schema=False)
    router.add_api_route(ROOT + "/static/{name}", static_file)
    for address in ADDRESSES.values():
        router.add_api_route(address.path, _endpoint(address), methods=[address.method])
    for address in ADDRESSES.values():
        # A refused form leaves its action in the address bar, from where it may be opened again.
        if address.form_on:
            router.add_api_route(address.path, _redirect_to(address.form_on))
    router.add_api_route(ROOT + "/", _redirect_to(home.home), methods=["GET", "POST"])
    nowhere = _endpoint(Address("GET", ROOT, _nowhere, None))
    for path in (ROOT, ROOT + "/{rest:path}"):
        router.add_api_route(path, nowhere, methods=["GET", "POST"])
    return router


def _redirect_to(page: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def redirect(request: Request) -> Response:
        return go_to(page.__name__, **_arguments(page, request.path_params))

    return redirect


def _nowhere(visit: Visit) -> Response:
    raise NotFound("There is no page at this address.")


def _arguments(handler: Handler, in_path: Mapping[str, Any]) -> dict[str, Any]:
    return {name: in_path[name] for name in signature(handler).parameters if name in in_path}


def _endpoint(address: Address) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        visit = Visit(request, Submission(request.url.path))
        try:
            await _admit(visit, address)
            response = await run_in_threadpool(_run, visit, address.handler)
        except Refusal as refusal:
            request.state.refusal, visit.sent.refusal = refusal.code, refusal
            response = await run_in_threadpool(_refused, visit, address, refusal)
            if isinstance(refusal, TooManyRequests):
                response.headers["Retry-After"] = str(refusal.wait_seconds)
        except ClientDisconnect:
            raise
        except Exception as error:
            log.error("request_failed", **failure(error))
            visit.sent.refusal = OurFault(_OUR_FAULT)
            response = await run_in_threadpool(render, visit, Screen("refused.html", status=500), 500)
        repeats.remember(visit, response)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return answer


async def _admit(visit: Visit, address: Address) -> None:
    request, sent, posts = visit.request, visit.sent, address.method == "POST"
    if posts:
        cookies.require_own_site(request)
    try:
        await run_in_threadpool(_identify, visit, address)
    except Unauthenticated:
        if posts and not address.is_upload:
            # So that a session which ends during a long draft does not take the draft with it.
            await read_form(request, sent, MAX_STRANGER_BYTES)
        raise
    if not posts:
        return
    if address.use_case is None:
        await read_form(request, sent, MAX_STRANGER_BYTES)
        cookies.require_csrf_token(visit.secret, sent[CSRF])
        return
    await read_form(
        request, sent, MAX_UPLOAD_BYTES if address.is_upload else MAX_JSON_BYTES, address.is_upload
    )
    cookies.require_csrf_token(visit.secret, sent[CSRF])
    if not 0 < len(sent[KEY]) <= MAX_KEY_LENGTH:
        raise BadRequest("This form lacks its idempotency key. Send it again.")
    await run_in_threadpool(repeats.require_new, visit)
    visit.call = replace(
        visit.call,
        idempotency_key=sent[KEY],
        fingerprint=await run_in_threadpool(lambda: sent.fingerprint),
        expected_versions=frozenset({int(sent[VERSION][:18])}) if sent[VERSION].isdecimal() else None,
    )


def _identify(visit: Visit, address: Address) -> None:
    """Runs before the body is read, so a stranger's upload costs nothing."""
    secret = visit.request.cookies.get(cookies.SESSION, "")
    try:
        visit.call = Call(visit.ledger, resume_session(visit.ledger, secret, CHANNEL))
    except Unauthenticated:
        visit.secret = visit.request.cookies.get(cookies.STRANGER, "")
        if address.use_case:
            raise
        return
    visit.secret, visit.is_signed_in, visit.request.state.principal_id = secret, True, visit.me
    count_request(visit.ledger, visit.me)
    if address.use_case:
        address.use_case.authorise(visit.call)


def _run(visit: Visit, handler: Handler, status: int = 200) -> Response:
    answer: Screen | Response = handler(visit, **_arguments(handler, visit.request.path_params))
    if isinstance(answer, Screen):
        return render(visit, answer, status)
    return answer


def _refused(visit: Visit, address: Address, refusal: Refusal) -> Response:
    request, status = visit.request, status_of(refusal)
    if address.method == "GET" and isinstance(refusal, Unauthenticated):
        wanted = f"{quote(request.url.path)}?{request.url.query}".removesuffix("?")
        return go_to("sign_in_page", next=None if wanted == ROOT else wanted)
    if address.handler is home.home and isinstance(refusal, Forbidden) and visit.may("people_page"):
        return go_to("people_page")
    # A forged form is not filled in again: that would leave it one click from being sent.
    is_own = not isinstance(refusal, cookies.ForgedForm) and (visit.is_signed_in or address.use_case is None)
    was_read = visit.sent.fields or isinstance(refusal, TooLarge)
    if address.form_on and is_own and was_read:
        try:
            return _run(visit, address.form_on, status)
        except Refusal:
            visit.sent.is_redrawn = False
    return render(visit, Screen("refused.html", status=status), status)
