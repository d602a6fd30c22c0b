"""Checks a JSON Web Token's signature and claims."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import jwt

from adapters.oidc.keys import SigningKeys
from application.principals.ports import Claims
from domain.model import storable
from domain.refusals import Unauthenticated

MAX_TOKEN_LENGTH = 32 * 1024
CLOCK_SKEW_SECONDS = 60

# Asymmetric only: with HS256, anyone could sign with the public key as the secret.
_KEY_TYPES = {
    **dict.fromkeys(("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"), "RSA"),
    **dict.fromkeys(("ES256", "ES384", "ES512"), "EC"),
    "EdDSA": "OKP",
}


@dataclass
class OidcProvider:
    issuer: str
    audience: str
    keys: SigningKeys
    roles_claim: str = "roles"
    role_names: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """The roles that each value of the claim stands for. If empty, the values are the roles."""
    registers_newcomers: bool = False

    def verify(self, token: str, now: datetime) -> Claims:
        try:
            payload = self._decoded(token)
        except jwt.InvalidAudienceError:
            raise Unauthenticated("This token is for another audience.") from None
        except jwt.InvalidIssuerError:
            raise Unauthenticated("This token is from another issuer.") from None
        except jwt.MissingRequiredClaimError as error:
            raise Unauthenticated(f"This token lacks the claim {error.claim}.") from None
        except (jwt.PyJWTError, ValueError, TypeError, RecursionError):
            raise Unauthenticated("This token is not a well-formed JSON Web Token.") from None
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
                        "require": ["exp", "iss", "aud", "sub"],
                        "verify_exp": False,
                        "verify_nbf": False,
                        "verify_iat": False,
                        "enforce_minimum_key_length": True,
                    },
                    audience=self.audience,
                    issuer=[self.issuer],
                )
        raise Unauthenticated("None of the identity provider's keys signed this token.")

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
