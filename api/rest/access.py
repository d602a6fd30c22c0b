"""From a request's bearer token to a call that may run a use case."""

from collections.abc import Hashable
from typing import Any

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from api.rates import RateLimits
from api.rest.ledger_head import read_head
from api.rest.problems import TooManyRequests
from application.ledger.ledger import Ledger
from application.ledger.use_cases import Call, UseCase
from application.principals.authentication import identify
from application.principals.tokens import recognise
from domain.refusals import Unauthenticated


def ledger_of(request: Request) -> Ledger:
    ledger: Ledger = request.app.state.ledger
    return ledger


def admit(request: Request, use_case: UseCase[Any, Any], channel: str = "rest") -> Call:
    """Runs before the body is read, so a stranger's upload costs nothing."""
    ledger = ledger_of(request)
    call = _counted(request, Call(ledger, identify(ledger, _token_of(request), channel)))
    use_case.authorise(call)
    return call


async def admit_promptly(request: Request, use_case: UseCase[Any, Any]) -> Call:
    """As `admit`, on the event loop. A token that is remembered and allowed needs no thread of its own."""
    ledger, token = ledger_of(request), _token_of(request)
    known_head = await read_head(ledger)
    caller = recognise(ledger, token, "rest", known_head)
    if caller is None or caller.roles.isdisjoint(use_case.roles):
        return await run_in_threadpool(admit, request, use_case)
    return _counted(request, Call(ledger, caller, known_head=known_head))


def count_request(ledger: Ledger, sender: Hashable) -> None:
    """Only after authentication, so that no stranger can spend a sender's allowance."""
    allowance = ledger.ports[RateLimits].requests
    if wait := allowance.spend(sender):
        limit = f"{allowance.per_second:g} requests a second, after a burst of {allowance.burst:g}"
        raise TooManyRequests(f"You are over the limit of {limit}. Retry in {wait} s.", wait)


def _token_of(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthenticated("Send the header Authorization: Bearer <token>.")
    return token.strip()


def _counted(request: Request, call: Call) -> Call:
    # A stream is admitted again and again, and counts as one request.
    if not hasattr(request.state, "principal_id"):
        request.state.principal_id = call.caller.principal_id
        count_request(call.ledger, call.caller.principal_id)
    return call
