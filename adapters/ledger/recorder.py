"""Appends records to the hash chain, and reads them back with their vault text."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, cast
from uuid import UUID

from eventsourcing.persistence import ApplicationRecorder, Notification, StoredEvent, Subscription
from sqlalchemy import ColumnElement, CompoundSelect, Connection, Select, bindparam, null, select, union_all

from adapters.ledger.records import GENESIS, LoadedRecord, NewRecord, chained, decode
from adapters.ledger.tables import events, vault
from application.ledger.ports import Head
from domain.events import Entry, Event

_STREAMS_AT_ONCE = 500
_EMPTY = Head(0, GENESIS, None)

_HEADS = select(events.c.position, events.c.hash, events.c.recorded_at).limit(1)
_HEAD = _HEADS.order_by(events.c.position.desc())


def _records_and_texts(condition: ColumnElement[bool]) -> CompoundSelect[*tuple[Any, ...]]:
    """One round trip, without a join that would repeat each record for each of its texts."""
    e, v = events.c, vault.c
    return union_all(
        select(e.position, e.version, e.stream, e.type, e.record, null()).where(condition),
        select(v.position, v.slot, null(), null(), null(), v.text)
        .join_from(events, vault, v.position == e.position)
        .where(condition),
    )


_OF_STREAM = _records_and_texts(events.c.stream == bindparam("stream"))
_OF_STREAMS = _records_and_texts(events.c.stream.in_(bindparam("streams", expanding=True)))


class Recorder(ApplicationRecorder):
    """Works in one transaction. To append, that transaction holds the ledger lock."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._head: Head | None = None

    def head(self) -> Head:
        if self._head is None:
            self._head = self._first_head(_HEAD)
        return self._head

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> Sequence[int]:
        records = cast(Sequence[NewRecord], stored_events)
        head, rows = self.head(), []
        for record in records:
            if record.id != head.position + 1:
                raise RuntimeError(f"position {record.id} does not follow {head.position}")
            head = Head(record.id, chained(head.hash, record.state), record.stamp.recorded_at)
            rows.append(
                {
                    "position": record.id,
                    "stream": record.originator_id,
                    "version": record.originator_version,
                    "type": record.topic,
                    "command_id": record.stamp.command_id,
                    "recorded_at": head.recorded_at,
                    "record": record.state,
                    "hash": head.hash,
                }
            )
        self._db.execute(events.insert(), rows)
        if texts := [
            {"position": record.id, "slot": slot, "salt": sealed.salt, "text": sealed.text}
            for record in records
            for slot, sealed in enumerate(record.vault)
        ]:
            self._db.execute(vault.insert(), texts)
        self._head = head
        return [record.id for record in records]

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        records = [
            record
            for record in _assemble(self._db.execute(_OF_STREAM, {"stream": originator_id}).all())
            if (gt or 0) < record.originator_version and (lte is None or record.originator_version <= lte)
        ]
        return (records[::-1] if desc else records)[:limit]

    def select_notifications(
        self,
        start: int | None,
        limit: int,
        stop: int | None = None,
        topics: Sequence[str] = (),
        *,
        inclusive_of_start: bool = True,
    ) -> Sequence[Notification]:
        after = (start or 0) - inclusive_of_start
        wanted = _range(after, limit, self.head().position if stop is None else stop, topics)
        positions = self._db.scalars(wanted.with_only_columns(events.c.position)).all()
        return _assemble(self._db.execute(_records_and_texts(events.c.position.in_(positions))).all())

    def max_notification_id(self) -> int | None:
        return self.head().position or None

    def subscribe(
        self, gt: int | None = None, topics: Sequence[str] = ()
    ) -> Subscription[ApplicationRecorder]:
        raise NotImplementedError("a recorder lives for one transaction; poll `entries_after` instead")

    def entries_of(self, streams: Collection[UUID], up_to: int) -> list[Entry[Event]]:
        ids, rows = list(streams), list[Sequence[Any]]()
        for start in range(0, len(ids), _STREAMS_AT_ONCE):
            rows += self._db.execute(_OF_STREAMS, {"streams": ids[start : start + _STREAMS_AT_ONCE]}).all()
        return [decode(record.state, record.texts) for record in _assemble(rows) if record.id <= up_to]

    def entries_after(
        self, position: int, limit: int, up_to: int, types: Collection[str] = ()
    ) -> list[tuple[Entry[Event], bytes]]:
        rows = self._db.execute(_range(position, limit, up_to, types))
        return [(decode(record, {}), digest) for record, digest in rows]

    def stream_ids(self) -> Iterator[list[UUID]]:
        firsts = select(events.c.position, events.c.stream).where(events.c.version == 1)
        firsts, after = firsts.order_by(events.c.position).limit(100), 0
        while rows := self._db.execute(firsts.where(events.c.position > after)).all():
            yield [row.stream for row in rows]
            after = rows[-1].position

    def whole_command_at(self, point: int | datetime) -> Head:
        if isinstance(point, datetime):
            latest = _HEADS.order_by(events.c.recorded_at.desc(), events.c.position.desc())
            return self._first_head(latest.where(events.c.recorded_at <= point))
        following = self._db.scalar(select(events.c.command_id).where(events.c.position == point + 1))
        earlier = _HEAD.where(events.c.position <= point)
        return self._first_head(earlier.where(events.c.command_id != following) if following else earlier)

    def _first_head(self, query: Select[*tuple[Any, ...]]) -> Head:
        row = self._db.execute(query).first()
        return Head(*row) if row else _EMPTY


def _range(after: int, limit: int, up_to: int, types: Collection[str]) -> Select[bytes, bytes]:
    query = select(events.c.record, events.c.hash).where(events.c.position.between(after + 1, up_to))
    if types:
        query = query.where(events.c.type.in_(types))
    return query.order_by(events.c.position).limit(limit)


def _assemble(rows: Iterable[Sequence[Any]]) -> list[LoadedRecord]:
    texts: dict[int, dict[int, str]] = defaultdict(dict)
    records = []
    for position, number, stream, topic, state, text in rows:
        if state is None:
            texts[position][number] = text
        else:
            records.append(LoadedRecord(stream, number, topic, state, position, texts[position]))
    return sorted(records, key=lambda record: record.id)
