"""The provider's signing keys, cached. No token can make us fetch them often, or from another place."""

import json
import time
from collections.abc import Callable
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

import structlog

from adapters import web
from domain.refusals import Unavailable

log = structlog.get_logger()

FRESH_SECONDS = 300
RETRY_SECONDS = 10
USABLE_SECONDS = 24 * 3600
"""How long keys outlast an outage of the provider."""

_TIMEOUT_SECONDS = 5
_MAX_BYTES = 1024 * 1024
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}

Jwk = dict[str, Any]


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
            keys = _fetch(self._url or self._discover()).get("keys")
            if not isinstance(keys, list):
                raise ValueError("the answer is no JSON Web Key Set")
        except (web.NoAnswer, ValueError, RecursionError) as error:
            log.warning("oidc_keys_not_fetched", cause=str(error)[:200])
            return
        self._keys = [key for key in keys if isinstance(key, dict) and key.get("use", "sig") == "sig"]
        self._fetched_at = self._timer()

    def _discover(self) -> str:
        found = _fetch(f"{self._issuer.rstrip('/')}/.well-known/openid-configuration")
        if found.get("issuer") != self._issuer:
            raise ValueError(f"the discovery document names another issuer, {found.get('issuer')}")
        return parse_provider_url(str(found.get("jwks_uri")))


def _fetch(url: str) -> dict[str, Any]:
    headers = {"Accept": "application/json"}
    answer = web.request("GET", url, timeout=_TIMEOUT_SECONDS, limit=_MAX_BYTES, headers=headers)
    if answer.status >= 300:
        raise ValueError(f"the provider answered {answer.status}")
    document = json.loads(answer.body)
    if not isinstance(document, dict):
        raise ValueError("the answer is no JSON object")
    return document
