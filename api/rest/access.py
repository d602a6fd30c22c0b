"""From a request's bearer token to a call that may run a use case."""

from collections.abc import Hashable
from typing import Any

from fastapi import Request

from api.rates import RateLimits
from api.rest.problems import TooManyRequests
from application.ledger.ledger import Ledger
from application.ledger.use_cases import Call, UseCase
from application.principals.authentication import identify
from domain.refusals import Unauthenticated


def ledger_of(request: Request) -> Ledger:
    ledger: Ledger = request.app.state.ledger
    return ledger


def admit(request: Request, use_case: UseCase[Any, Any]) -> Call:
    """Runs before the body is read, so a stranger's upload costs nothing."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthenticated("Send the header Authorization: Bearer <token>.")
    ledger = ledger_of(request)
    call = Call(ledger, identify(ledger, token.strip(), "rest"))
    # A stream is admitted again and again, and counts as one request.
    if not hasattr(request.state, "principal_id"):
        request.state.principal_id = call.caller.principal_id
        count_request(ledger, call.caller.principal_id)
    use_case.authorise(call)
    return call


def count_request(ledger: Ledger, sender: Hashable) -> None:
    """Only after authentication, so that no stranger can spend a sender's allowance."""
    allowance = ledger.ports[RateLimits].requests
    if wait := allowance.spend(sender):
        limit = f"{allowance.per_second:g} requests a second, after a burst of {allowance.burst:g}"
        raise TooManyRequests(f"You are over the limit of {limit}. Retry in {wait} s.", wait)
