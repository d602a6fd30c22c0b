"""An event is a fact's data. An entry is that event in its place in the ledger."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, ClassVar, Generic, TypeVar
from uuid import UUID

from domain.actors import Actor, Stamp
from domain.model import Model

EVENT_TYPES: dict[str, type["Event"]] = {}


class Event(Model):
    """Declare one as `class CaseOpened(Event, name="case.opened")`, in a module that the registry lists.

    The name, which starts with its stream's kind, and the fields are stored for ever. A new field needs
    a default; any other change needs a new `schema_version` and an `upcast`.
    """

    event_type: ClassVar[str]
    schema_version: ClassVar[int] = 1

    def __init_subclass__(cls, name: str | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if name is not None:
            if EVENT_TYPES.setdefault(name, cls) is not cls:
                raise TypeError(f"two events are named {name}")
            cls.event_type = name

    @classmethod
    def upcast(cls, version: int, data: dict[str, Any]) -> dict[str, Any]:
        """Turns the stored data of `version` into that of the next."""
        raise TypeError(f"{cls.event_type} has no version {version}")

    def describe(self) -> str:
        """A line for timelines and feeds, so it holds no personal text."""
        return self.event_type.replace(".", " ").replace("_", " ").capitalize()

    def excerpt(self) -> str | None:
        """The personal text that a case's timeline shows after `describe`."""
        return None


E = TypeVar("E", bound=Event, covariant=True)


@dataclass(slots=True, eq=False)
class Entry(Generic[E]):
    originator_id: UUID
    originator_version: int
    event: E
    stamp: Stamp
    occurred_at: date
    position: int = 0
    """Zero until the entry is saved."""

    @property
    def actor(self) -> Actor:
        return self.stamp.actor

    @property
    def recorded_at(self) -> datetime:
        return self.stamp.recorded_at


class Source(Model):
    """Where in a file a fact was read."""

    evidence_id: UUID
    row: int | None = None
    page: int | None = None
