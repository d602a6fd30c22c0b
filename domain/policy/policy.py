from collections.abc import Iterator
from typing import Any
from uuid import UUID

from domain.policy.events import PolicyChanged
from domain.policy.rules import Rules
from domain.streams import Stream

POLICY_ID = UUID("00000000-0000-4000-8000-000000000001")


class Policy(Stream, kind="policy"):
    """A ledger has one, under `POLICY_ID`."""

    @property
    def rules(self) -> Rules:
        return self.entries(PolicyChanged)[-1].event.rules


def changes_between(old: Rules, new: Rules) -> tuple[str, ...]:
    """The settings that differ, as dotted paths."""
    return tuple(_differences(old.model_dump(), new.model_dump(), ""))


def _differences(old: Any, new: Any, path: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key, ...), new.get(key, ...), f"{path}.{key}" if path else key)
    elif old != new:
        yield path
