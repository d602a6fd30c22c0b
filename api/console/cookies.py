"""The session's cookie, and the CSRF token that is derived from it."""

import hmac
import re

from fastapi import Request, Response

from api.console.addresses import ROOT
from domain.refusals import Forbidden

SESSION = "caseledger_session"
STRANGER = "caseledger_sign_in"
"""Protects the sign-in form, which comes before any session."""
ATTEMPT = "caseledger_attempt"
"""Holds a sign-in while the browser is at the identity provider."""
ZONE = "caseledger_zone"
"""The reader's time zone, which the console's script sets."""

_LOOPBACK = frozenset({"localhost", "127.0.0.1", "::1"})
_TRUSTS_LOOPBACK = re.compile(r"(Chrome|Firefox)/")


class ForgedForm(Forbidden):
    pass


def set_cookie(
    request: Request, response: Response, name: str, secret: str, seconds: int | None = None
) -> None:
    # Lax, so that a link in a briefing opens its case. No GET changes a case.
    response.set_cookie(
        name, secret, seconds, path=ROOT, secure=_can_be_secure(request), httponly=True, samesite="lax"
    )


def drop_cookie(request: Request, response: Response, name: str) -> None:
    response.delete_cookie(name, path=ROOT, secure=_can_be_secure(request), httponly=True, samesite="lax")


def csrf_token(secret: str) -> str:
    return hmac.new(secret.encode(errors="replace"), b"csrf", "sha256").hexdigest()


def require_own_site(request: Request) -> None:
    if request.headers.get("sec-fetch-site", "none") not in {"same-origin", "none"}:
        raise ForgedForm("This form was sent from another site, so nothing was changed.")


def require_csrf_token(secret: str, offered: str) -> None:
    if not secret or not hmac.compare_digest(csrf_token(secret).encode(), offered.encode()):
        raise ForgedForm(
            "This form belongs to an earlier sign-in, or cookies are off. Send it from a fresh page."
        )


def _can_be_secure(request: Request) -> bool:
    """A header that lies can only make the cookie stricter, so none needs a trusted proxy."""
    headers = request.headers
    said = (request.url.scheme, headers.get("x-forwarded-proto", ""), headers.get("origin", ""))
    if any(scheme.lower().startswith("https") for scheme in said):
        return True
    # Over plain HTTP, Safari and most libraries drop a Secure cookie even on loopback.
    return request.url.hostname in _LOOPBACK and bool(_TRUSTS_LOOPBACK.search(headers.get("user-agent", "")))
