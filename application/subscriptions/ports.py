"""What webhooks need from the network."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import timedelta
from typing import Protocol

from domain.refusals import InvalidInput


class DestinationNotAllowed(InvalidInput):
    pass


@dataclass(frozen=True)
class Failure:
    code: str
    """Such as `http_503` or `timeout`. It is stored, so it never holds the receiver's own words."""
    wait: timedelta | None = None

    @property
    def is_gone(self) -> bool:
        return self.code == "http_410"


class Poster(Protocol):
    def __call__(self, url: str, secrets: Sequence[str], id: str, body: bytes) -> Failure | None:
        """Signs with each secret, and makes one attempt. None means that the receiver took the event."""


class Webhooks(Protocol):
    def check(self, url: str) -> list[str]:
        """Raises `InvalidInput` for a URL that is malformed or not allowed. Gives any warnings."""

    def connect(self) -> AbstractContextManager[Poster]:
        """The poster keeps its connection open for the length of the block."""


@dataclass(frozen=True)
class Patience:
    give_up_after: timedelta
    """How long one event may fail before it becomes a dead letter."""
