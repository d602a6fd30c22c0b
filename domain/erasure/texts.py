"""The personal texts of any event, found by their type, so that no event needs code of its own here."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from domain.events import Event
from domain.model import ERASED

LOOKUP_FIELDS = frozenset({"fingerprint", "sha256"})
"""Digests by which a repeat is told."""
PARTY_FIELDS = frozenset({"sender", "to", "address"})
"""A message, a reply or a binding with the person's identifier in one of these is theirs, whole."""
EXCERPT_FIELDS = frozenset({"quote", "deadline"})
"""Pieces of another text of the same event."""

_SECRET_WORDS = ("secret", "token", "password", "credential")


def is_secret(event_type: str, field: str) -> bool:
    """Such a text is never exported."""
    kind = event_type.partition(".")[0]
    if kind == "principal":
        return field != "name"
    if kind == "erasure":
        return field != "reason"
    if kind == "subscription":
        return field != "description"
    return any(word in field for word in _SECRET_WORDS)


def fields_by_slot(data: Any) -> dict[int, str]:
    """The name of the field that holds each vault reference in a record's data."""
    return dict(_references(data, ""))


class Texts:
    """An event's texts and their fields, by slot."""

    def __init__(self, event: Event) -> None:
        self.by_slot: dict[int, str] = {}
        self._kind = type(event)
        self._data = event.model_dump(mode="json", context={"seal": self._seal})

    @property
    def fields(self) -> Mapping[int, str]:
        return fields_by_slot(self._data)

    def event_without(self, slots: Collection[int]) -> Event:
        kept = {slot: text for slot, text in self.by_slot.items() if slot not in slots}
        unseal = {"unseal": lambda reference: kept.get(reference["$vault"], ERASED)}
        return self._kind.model_validate(self._data, context=unseal)

    def _seal(self, text: str) -> dict[str, int]:
        self.by_slot[len(self.by_slot)] = text
        return {"$vault": len(self.by_slot) - 1}


def _references(value: Any, field: str) -> Iterator[tuple[int, str]]:
    if isinstance(value, list):
        for item in value:
            yield from _references(item, field)
    elif isinstance(value, dict) and isinstance(value.get("$vault"), int):
        yield value["$vault"], field
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _references(item, name)
