"""The base of every aggregate: a stream of entries, folded into state."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any, ClassVar, Generic, Self, TypeVar, cast
from uuid import UUID, uuid4

from eventsourcing.domain import BaseAggregate

from domain.actors import Stamp
from domain.events import Entry, Event

STREAM_KINDS: dict[str, type["Stream"]] = {}

E = TypeVar("E", bound=Event)
F = TypeVar("F", bound=Callable[..., None])


class _Concerns(dict[type[Event], bool]):
    """Whether an `apply` does anything with a type of event."""

    def __init__(self, *kinds: type[Event]) -> None:
        self._kinds = kinds

    def __missing__(self, kind: type[Event]) -> bool:
        return self.setdefault(kind, issubclass(kind, self._kinds))


_EVERYTHING = _Concerns(Event)
_CONCERNS: dict[object, _Concerns] = {}


def folds(*kinds: type[Event]) -> Callable[[F], F]:
    """Names the events that an `apply` cares for, so that a replay passes over the others."""

    def declare(apply: F) -> F:
        _CONCERNS[apply] = _Concerns(*kinds)
        return apply

    return declare


class _Kind:
    # Apart from `Stream`, because the library makes a dataclass of an aggregate with annotations.
    kind: ClassVar[str]


class Stream(_Kind, BaseAggregate[UUID]):
    """A command checks its guards and calls `record`. `apply` runs again on replay, so it never refuses."""

    def __init_subclass__(cls, kind: str) -> None:
        super().__init_subclass__()
        cls.kind = kind
        STREAM_KINDS[kind] = cls

    @classmethod
    def start(cls, event: Event, by: Stamp, occurred_at: date | None = None, id: UUID | None = None) -> Self:
        stream = cls._empty(id or uuid4(), by)
        stream.record(event, by, occurred_at)
        return stream

    @staticmethod
    def replay(entries: Iterable[Entry[Event]]) -> "Stream | None":
        stream = None
        for entry in entries:
            if stream is None:
                kind = STREAM_KINDS[entry.event.event_type.partition(".")[0]]
                stream = kind._empty(entry.originator_id, entry.stamp)
            stream._advance(entry)
        return stream

    def record(self, event: E, by: Stamp, occurred_at: date | None = None) -> Entry[E]:
        if event.event_type.partition(".")[0] != self.kind:
            raise TypeError(f"{event.event_type} does not belong in the stream of a {self.kind}")
        entry = Entry(self.id, self.version + 1, event, by, occurred_at or by.occurred_at or by.recorded_at)
        self._advance(entry)
        self.pending_events.append(cast(Any, entry))
        return entry

    def _reset(self) -> None:
        self.history: list[Entry[Event]] = []
        self.parts: dict[type, Part[Any]] = {}
        type(self).__init__(self)

    def redraft(self, events: Sequence[Event | None]) -> None:
        """Replaces the unsaved events, one for one. None drops an event."""
        drafts = cast(list[Entry[Event]], list(self.collect_events()))
        saved, parts = self.history[: len(self.history) - len(drafts)], self.parts
        self._reset()
        self.version, self.parts = 0, parts
        for part in parts.values():
            type(part).__init__(part, self)
        for entry in saved:
            self._advance(entry)
        for entry, event in zip(drafts, events, strict=True):
            if event is not None:
                entry.event, entry.originator_version = event, self.version + 1
                self._advance(entry)
                self.pending_events.append(cast(Any, entry))

    def apply(self, entry: Entry[Any]) -> None:
        """Folds an entry into the state. A stream that is only a log has none."""

    def entries(self, kind: type[E]) -> list[Entry[E]]:
        return [cast(Entry[E], entry) for entry in self.history if isinstance(entry.event, kind)]

    @classmethod
    def _empty(cls, id: UUID, first: Stamp) -> Self:
        stream = object.__new__(cls)
        stream.__base_init__(id, 0, first.recorded_at)
        stream._reset()
        return stream

    def _advance(self, entry: Entry[Event]) -> None:
        self.version = entry.originator_version
        self.modified_on = entry.recorded_at
        self.history.append(entry)
        if _CONCERNS.get(type(self).apply, _EVERYTHING)[type(entry.event)]:
            self.apply(entry)
        for part in self.parts.values():
            part.apply(entry)


S = TypeVar("S", bound=Stream)


class Part(Generic[S]):
    """One concern of an aggregate, such as a case's tickets. It is folded when first asked for."""

    def __init__(self, stream: S) -> None:
        self.stream = stream

    @classmethod
    def of(cls, stream: S) -> Self:
        if cls not in stream.parts:
            part, concerns = cls(stream), _CONCERNS.get(cls.apply, _EVERYTHING)
            for entry in stream.history:
                if concerns[type(entry.event)]:
                    part.apply(entry)
            stream.parts[cls] = part
        return cast("Self", stream.parts[cls])

    def apply(self, entry: Entry[Any]) -> None:
        raise NotImplementedError
