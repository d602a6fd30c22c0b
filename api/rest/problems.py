"""Turns every refusal into an RFC 9457 problem."""

import json
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from api.rates import RateLimits, network_of
from domain.model import storable
from domain.refusals import (
    Forbidden,
    InvalidInput,
    NotFound,
    Refusal,
    StaleVersion,
    TooLarge,
    Unauthenticated,
    Unavailable,
)

MEDIA_TYPE = "application/problem+json"
_MAX_ERRORS = 20


class BadRequest(Refusal):
    pass


class UnsupportedMediaType(Refusal):
    pass


class TooManyRequests(Refusal):
    def __init__(self, message: str, wait_seconds: int = 1) -> None:
        super().__init__(message)
        self.wait_seconds = wait_seconds


_STATUSES: dict[type[Refusal], int] = {
    BadRequest: 400,
    Unauthenticated: 401,
    Forbidden: 403,
    NotFound: 404,
    StaleVersion: 412,
    TooLarge: 413,
    UnsupportedMediaType: 415,
    InvalidInput: 422,
    TooManyRequests: 429,
    Unavailable: 503,
    Refusal: 409,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "1"}}
_MEANINGS = {
    400: "The request cannot be read, or lacks a header that it needs.",
    401: "The token is missing, unknown, revoked or expired.",
    403: "The caller has the wrong role, or is the wrong person.",
    404: "There is no such thing.",
    409: "A rule refuses this. Nothing was changed.",
    412: "`If-Match` names another version.",
    413: "The body is too large.",
    415: "The body has the wrong media type.",
    422: "A field is malformed.",
    429: "Too many requests. Wait for `Retry-After`.",
    503: "The ledger is busy or out of reach. Retry with the same `Idempotency-Key`.",
}


class FieldError(BaseModel):
    field: str = Field(examples=["opened_at"])
    message: str = Field(examples=["Field required"])


class Problem(BaseModel):
    type: str = Field(examples=["urn:caseledger:problem:invalid_input"])
    title: str = Field(examples=["Invalid input"])
    status: int = Field(examples=[422])
    detail: str = Field(description="The cause, and the way forward.", examples=["opened_at: Field required"])
    code: str = Field(description="Stable: branch on this.", examples=["invalid_input"])
    errors: list[FieldError] = Field(description="The fields at fault, if any.")


def status_of(refusal: Refusal) -> int:
    return next(_STATUSES[kind] for kind in type(refusal).__mro__ if kind in _STATUSES)


def problem(
    status: int, code: str, detail: str, errors: Sequence[FieldError] = (), headers: Mapping[str, str] = {}
) -> Response:
    body = Problem(
        type=f"urn:caseledger:problem:{code}",
        title=code.replace("_", " ").capitalize(),
        status=status,
        detail=storable(detail),
        code=code,
        errors=list(errors),
    )
    return Response(body.model_dump_json(), status, {**_HEADERS.get(status, {}), **headers}, MEDIA_TYPE)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI document swaps each for a reference to the one `described`."""
    return {status: {"description": _MEANINGS[status], "content": {MEDIA_TYPE: {}}} for status in statuses}


def described(status: int) -> dict[str, Any]:
    kind = next(kind for kind, own in _STATUSES.items() if own == status)
    example = json.loads(bytes(problem(status, kind.code, _MEANINGS[status]).body))
    content = {"schema": {"$ref": "#/components/schemas/Problem"}, "example": example}
    return {"description": _MEANINGS[status], "content": {MEDIA_TYPE: content}}


def install_problems(app: FastAPI) -> None:
    app.exception_handler(Refusal)(_refused)
    app.exception_handler(RequestValidationError)(_malformed)
    app.exception_handler(HTTPException)(_from_framework)


async def _refused(request: Request, refusal: Refusal) -> Response:
    if isinstance(refusal, Unauthenticated):
        refusal = count_failure(request, refusal)
    request.state.refusal = refusal.code
    errors = []
    if isinstance(refusal, InvalidInput) and refusal.field:
        errors = [FieldError(field=refusal.field, message=storable(refusal.reason))]
    headers = {"Retry-After": str(refusal.wait_seconds)} if isinstance(refusal, TooManyRequests) else {}
    return problem(status_of(refusal), refusal.code, str(refusal), errors, headers)


def count_failure(request: Request, refusal: Unauthenticated) -> Refusal:
    """Only a failure is ever turned away, so a valid token works from an address that is over the limit."""
    failures = request.app.state.ledger.ports[RateLimits].failures
    if wait := failures.spend(network_of(request.client.host if request.client else "")):
        return TooManyRequests(f"Too many failed authentications from this address. {refusal}", wait)
    return refusal


async def _malformed(request: Request, error: RequestValidationError) -> Response:
    request.state.refusal = InvalidInput.code
    errors = [
        FieldError(
            field=".".join(str(step)[:100] for step in cause["loc"][1:]) or "body",
            message=storable(cause["msg"].removeprefix("Value error, ")),
        )
        for cause in error.errors()[:_MAX_ERRORS]
    ]
    return problem(422, InvalidInput.code, "; ".join(f"{e.field}: {e.message}" for e in errors), errors)


async def _from_framework(_: Request, error: HTTPException) -> Response:
    code = HTTPStatus(error.status_code).name.lower()
    return problem(error.status_code, code, str(error.detail), headers=error.headers or {})
