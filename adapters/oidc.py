"""Checks the tokens that an OpenID Connect provider signs."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

import jwt
import structlog

from adapters import web
from application.principals.authentication import Claims
from domain.model import storable
from domain.refusals import Unauthenticated, Unavailable

log = structlog.get_logger()

FRESH_SECONDS = 300
RETRY_SECONDS = 10
USABLE_SECONDS = 24 * 3600
"""How long keys outlast an outage of the provider."""

TIMEOUT_SECONDS = 5
_MAX_BYTES = 1024 * 1024
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}

Jwk = dict[str, Any]

MAX_TOKEN_LENGTH = 32 * 1024
CLOCK_SKEW_SECONDS = 60
# Asymmetric only: with HS256, anyone could sign with the public key as the secret.
_KEY_TYPES = {
    **dict.fromkeys(("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"), "RSA"),
    **dict.fromkeys(("ES256", "ES384", "ES512"), "EC"),
    "EdDSA": "OKP",
}


class ProviderUnavailable(Unavailable):
    pass


def parse_provider_url(text: str) -> str:
    """Whoever can change the keys on their way can sign in as anyone."""
    parts = urlsplit(text)
    schemes = {"https", "http"} if parts.hostname in _LOOPBACK else {"https"}
    if not parts.hostname or parts.scheme not in schemes:
        raise ValueError("must be an https URL; http is for localhost only")
    return text


class SigningKeys:
    """The provider's keys, cached. No token can make us fetch them often, or from another place."""

    def __init__(self, issuer: str, url: str | None, timer: Callable[[], float] = time.monotonic) -> None:
        self._issuer, self._url, self._timer = issuer, url, timer
        self._keys: list[Jwk] = []
        self._fetched_at = self._tried_at = float("-inf")
        self._fetching = Lock()

    def named(self, key_id: str | None) -> list[Jwk]:
        """All keys, for a token that names none."""
        known, age = self._matching(key_id), self._timer() - self._fetched_at
        if known and age < FRESH_SECONDS:
            return known
        # While a fetch hangs, strangers' tokens must not tie up the server's threads.
        if self._fetching.acquire(timeout=0 if known and age < USABLE_SECONDS else self._patience()):
            try:
                self._refresh()
            finally:
                self._fetching.release()
        if self._timer() - self._fetched_at >= USABLE_SECONDS:
            raise ProviderUnavailable("The identity provider's keys cannot be fetched. The log says why.")
        return self._matching(key_id)

    def _patience(self) -> float:
        """A fetch is waited for during its first two seconds."""
        return max(0.0, 2 - (self._timer() - self._tried_at))

    def _matching(self, key_id: str | None) -> list[Jwk]:
        return [key for key in self._keys if key_id is None or key.get("kid") == key_id]

    def _refresh(self) -> None:
        if self._timer() - self._tried_at < RETRY_SECONDS:
            return
        self._tried_at = self._timer()
        try:
            keys = _fetch(self._url or parse_provider_url(str(discover(self._issuer).get("jwks_uri")))).get(
                "keys"
            )
            if not isinstance(keys, list):
                raise ValueError("the answer is no JSON Web Key Set")
        except (web.NoAnswer, ValueError, RecursionError) as error:
            log.warning("oidc_keys_not_fetched", cause=str(error)[:200])
            return
        self._keys = [key for key in keys if isinstance(key, dict) and key.get("use", "sig") == "sig"]
        self._fetched_at = self._timer()


def discover(issuer: str) -> dict[str, Any]:
    found = _fetch(f"{issuer.rstrip('/')}/.well-known/openid-configuration")
    if found.get("issuer") != issuer:
        raise ValueError(f"the discovery document names another issuer, {found.get('issuer')}")
    return found


def _fetch(url: str) -> dict[str, Any]:
    headers = {"Accept": "application/json"}
    answer = web.request("GET", url, timeout=TIMEOUT_SECONDS, limit=_MAX_BYTES, headers=headers)
    if answer.status >= 300:
        raise ValueError(f"the provider answered {answer.status}")
    document = json.loads(answer.body)
    if not isinstance(document, dict):
        raise ValueError("the answer is no JSON object")
    return document


@dataclass
class OidcProvider:
    issuer: str
    audience: str
    keys: SigningKeys
    roles_claim: str = "roles"
    role_names: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """The roles that each value of the claim stands for. If empty, the values are the roles."""
    registers_newcomers: bool = False

    def verify(self, token: str, now: datetime, nonce: str | None = None) -> Claims:
        """An ID token carries the `nonce` of the sign-in that it answers."""
        try:
            payload = self._decoded(token)
            self._require_audience(payload)
        except jwt.InvalidIssuerError:
            raise Unauthenticated("This token is from another issuer.") from None
        except jwt.MissingRequiredClaimError as error:
            raise Unauthenticated(f"This token lacks the claim {error.claim}.") from None
        except (jwt.PyJWTError, ValueError, TypeError, RecursionError):
            raise Unauthenticated("This token is not a well-formed JSON Web Token.") from None
        if nonce and (payload.get("nonce") != nonce or payload.get("azp", self.audience) != self.audience):
            raise Unauthenticated("This token answers another sign-in.")
        _require_current(payload, now.timestamp())
        subject = payload["sub"]
        if not 0 < len(subject) <= 255 or storable(subject) != subject:
            raise Unauthenticated("This token's subject is not a text of 1 to 255 characters.")
        name = _text(payload.get("name")) or _text(payload.get("preferred_username"))
        return Claims(subject, self._roles(payload), name, _text(payload.get("email")))

    def _decoded(self, token: str) -> dict[str, Any]:
        if len(token) > MAX_TOKEN_LENGTH:
            raise Unauthenticated(f"A token has at most {MAX_TOKEN_LENGTH:,} characters.")
        header = jwt.get_unverified_header(token)
        if (algorithm := header.get("alg")) not in _KEY_TYPES:
            raise Unauthenticated(f"A token must be signed with one of {', '.join(_KEY_TYPES)}.")
        for key in self.keys.named(header.get("kid")):
            if key.get("kty") != _KEY_TYPES[algorithm] or key.get("alg", algorithm) != algorithm:
                continue
            with suppress(jwt.InvalidSignatureError, jwt.InvalidKeyError, jwt.PyJWKError):
                return jwt.decode(
                    token,
                    jwt.PyJWK(key, algorithm),
                    [algorithm],
                    # Times are checked against the ledger's clock instead.
                    {
                        "require": ["exp", "iss", "sub"],
                        "verify_aud": False,
                        "verify_exp": False,
                        "verify_nbf": False,
                        "verify_iat": False,
                        "enforce_minimum_key_length": True,
                    },
                    issuer=[self.issuer],
                )
        raise Unauthenticated("None of the identity provider's keys signed this token.")

    def _require_audience(self, payload: dict[str, Any]) -> None:
        named = payload.get("aud")
        # Cognito's access tokens name their client, and have no audience.
        if named is None and payload.get("token_use") == "access":
            named = payload.get("client_id")
        if not named:
            raise jwt.MissingRequiredClaimError("aud")
        if self.audience not in (named if isinstance(named, list) else [named]):
            raise Unauthenticated("This token is for another audience.")

    def _roles(self, payload: dict[str, Any]) -> frozenset[str]:
        claimed = _at(payload, self.roles_claim)
        if isinstance(claimed, str):
            claimed = [claimed] if claimed in self.role_names else claimed.split()
        names = (
            [name for name in claimed if isinstance(name, str)] if isinstance(claimed, list | dict) else []
        )
        if not self.role_names:
            return frozenset(name.lower() for name in names)
        return frozenset(role for name in names for role in self.role_names.get(name, ()))


def _at(claims: Any, path: str) -> Any:
    """A claim's own name may hold dots, as in https://example.com/roles."""
    if not isinstance(claims, dict):
        return None
    if path in claims:
        return claims[path]
    outer = max((name for name in claims if path.startswith(f"{name}.")), key=len, default=None)
    return None if outer is None else _at(claims[outer], path[len(outer) + 1 :])


def _require_current(payload: dict[str, Any], now: float) -> None:
    ends, starts = payload["exp"], payload.get("nbf", 0)
    if not all(isinstance(time, int | float) and abs(time) < 1e12 for time in (ends, starts)):
        raise Unauthenticated("This token's exp and nbf must be seconds since 1970.")
    if ends <= now - CLOCK_SKEW_SECONDS:
        raise Unauthenticated("This token has expired. Get a new one from the identity provider.")
    if starts > now + CLOCK_SKEW_SECONDS:
        raise Unauthenticated("This token is not valid yet.")


def _text(value: Any) -> str | None:
    return storable(value).strip()[:500] or None if isinstance(value, str) else None
