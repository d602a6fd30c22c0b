"""Rate limits and the identity provider. Faulty settings stop the program at its start."""

from adapters.oidc import parse_provider_url
from api.rates import Buckets, RateLimits
from api.setting_values import parsed
from api.settings import PREFIX, Settings
from application.ledger.ledger import Ledger
from application.principals.ports import IdentityProvider
from domain.actors import TOKEN_ROLES
from domain.refusals import InvalidInput

_SWITCH = {"": False, "false": False, "no": False, "0": False, "true": True, "yes": True, "1": True}


def wire(ledger: Ledger, settings: Settings) -> None:
    limits = RateLimits(
        Buckets(settings.number("RATE_PER_SECOND", 2_000), settings.number("RATE_BURST", 10_000)),
        Buckets(settings.number("FAILED_AUTH_PER_SECOND", 20), settings.number("FAILED_AUTH_BURST", 2_000)),
    )
    ledger.ports.provide(RateLimits, lambda: limits)
    if any(settings.get(name) for name in ("OIDC_ISSUER", "OIDC_AUDIENCE", "OIDC_JWKS_URL")):
        _wire_provider(ledger, settings)


def _wire_provider(ledger: Ledger, settings: Settings) -> None:
    issuer = parsed(settings, "OIDC_ISSUER", parse_provider_url)
    if not (audience := settings.get("OIDC_AUDIENCE") or ""):
        raise InvalidInput("must be set, or tokens for other services would do", f"{PREFIX}OIDC_AUDIENCE")
    keys_url = parsed(settings, "OIDC_JWKS_URL", lambda url: url and parse_provider_url(url)) or None
    role_names = parsed(settings, "OIDC_ROLE_MAP", _parse_role_map)
    registers = parsed(settings, "OIDC_REGISTER", _parse_switch)

    def provider() -> IdentityProvider:
        from adapters.oidc import OidcProvider, SigningKeys

        claim = settings.get("OIDC_ROLES_CLAIM") or "roles"
        return OidcProvider(issuer, audience, SigningKeys(issuer, keys_url), claim, role_names, registers)

    ledger.ports.provide(IdentityProvider, provider)


def _parse_role_map(text: str) -> dict[str, frozenset[str]]:
    roles: dict[str, frozenset[str]] = {}
    for pair in filter(str.strip, text.split(",")):
        name, _, role = (part.strip() for part in pair.rpartition("="))
        if not name or role not in TOKEN_ROLES:
            raise ValueError(
                f"must be like support=agent,leads=manager, with roles among {', '.join(TOKEN_ROLES)}"
            )
        roles[name] = roles.get(name, frozenset()) | {role}
    return roles


def _parse_switch(text: str) -> bool:
    if text.lower() not in _SWITCH:
        raise ValueError("must be true or false")
    return _SWITCH[text.lower()]
