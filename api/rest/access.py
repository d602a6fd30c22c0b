"""From a request's bearer token to a call that may run a use case."""

from typing import Any

from fastapi import Request

from application.ledger.ledger import Ledger
from application.ledger.use_cases import Call, UseCase
from application.principals.tokens import authenticate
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
    call = Call(ledger, authenticate(ledger, token.strip(), "rest"))
    request.state.principal_id = call.caller.principal_id
    use_case.authorise(call)
    return call
