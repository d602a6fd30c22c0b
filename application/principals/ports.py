from dataclasses import dataclass
from datetime import datetime
from typing import Protocol


@dataclass(frozen=True)
class Claims:
    subject: str
    roles: frozenset[str]
    name: str | None = None
    email: str | None = None


class IdentityProvider(Protocol):
    registers_newcomers: bool

    def verify(self, token: str, now: datetime) -> Claims:
        """Raises `Unauthenticated`, or `Unavailable` if the provider's keys cannot be had."""
