"""Jobs as rows. One with no `due_at` has given up."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Connection, Insert, Row, and_, or_, select
from sqlalchemy.dialects import postgresql, sqlite

from adapters.ledger.tables import jobs
from adapters.ledger.unwritten import Unwritten
from application.ledger.job_queue import Job
from projections.paging import Window

_FREE = {"leased_until": None, "lease": None}


@cache
def _insert(dialect: str, replace: bool) -> Insert:
    insert = postgresql.insert(jobs) if dialect == "postgresql" else sqlite.insert(jobs)
    if not replace:
        return insert.on_conflict_do_nothing()
    fresh: dict[str, Any] = {name: insert.excluded[name] for name in ("payload", "due_at", "causation_id")}
    fresh |= {"generation": jobs.c.generation + 1, "attempts": 0, "error": None}
    return insert.on_conflict_do_update(index_elements=["kind", "key"], set_=fresh)


@dataclass(frozen=True)
class SqlJobQueue:
    db: Connection
    rows: Unwritten

    def put(
        self, kind: str, key: str, payload: Mapping[str, Any], due_at: datetime, causation_id: UUID | None
    ) -> None:
        row = _new(kind, key, due_at) | {"payload": json.dumps(payload), "causation_id": causation_id}
        self.rows.add(jobs, _insert(self.db.dialect.name, replace=True), (kind, key), row)

    def add_if_absent(self, kind: str, key: str, due_at: datetime) -> None:
        self.db.execute(_insert(self.db.dialect.name, replace=False), _new(kind, key, due_at))

    def cancel(self, kind: str, key: str) -> None:
        self.db.execute(jobs.delete().where(jobs.c.kind == kind, jobs.c.key == key))

    def any_due(self, kinds: Collection[str], now: datetime) -> bool:
        return self.db.scalar(select(jobs.c.id).where(_due(kinds, now)).limit(1)) is not None

    def claim(self, kinds: Collection[str], now: datetime, until: datetime) -> Job | None:
        oldest = select(jobs.c.id).where(_due(kinds, now)).order_by(jobs.c.due_at, jobs.c.id).limit(1)
        if (id := self.db.scalar(oldest.with_for_update(skip_locked=True))) is None:
            return None
        leased = jobs.update().values(leased_until=until, lease=uuid4(), attempts=jobs.c.attempts + 1)
        return _job(self.db.execute(leased.where(jobs.c.id == id).returning(jobs)).one())

    def extend(self, job: Job, until: datetime) -> None:
        self.db.execute(jobs.update().where(_held(job)).values(leased_until=until))

    def finish(self, job: Job, again_at: datetime | None) -> None:
        if again_at is None:
            self.db.execute(jobs.delete().where(_held(job), jobs.c.generation == job.generation))
        self._release(job, due_at=again_at, attempts=0, error=None)

    def fail(self, job: Job, error: str, retry_at: datetime | None) -> None:
        self._release(job, due_at=retry_at, error=error)

    def given_up(self, window: Window) -> tuple[list[Job], str | None]:
        rows, cursor = window.of_rows(self.db, select(jobs).where(jobs.c.due_at.is_(None)), jobs.c.id)
        return [_job(row) for row in rows], cursor

    def revive(self, id: int, now: datetime) -> bool:
        dead = jobs.update().where(jobs.c.id == id, jobs.c.due_at.is_(None))
        return self.db.execute(dead.values(due_at=now, attempts=0)).rowcount > 0

    def _release(self, job: Job, **outcome: Any) -> None:
        # A job that was put again while it ran keeps its newer time and payload.
        held = jobs.update().where(_held(job))
        self.db.execute(held.where(jobs.c.generation == job.generation).values(_FREE | outcome))
        self.db.execute(held.values(_FREE))


def _new(kind: str, key: str, due_at: datetime) -> dict[str, Any]:
    return {"kind": kind, "key": key, "payload": "{}", "due_at": due_at, "attempts": 0, "generation": 0}


def _due(kinds: Collection[str], now: datetime) -> ColumnElement[bool]:
    unleased = or_(jobs.c.leased_until.is_(None), jobs.c.leased_until <= now)
    return and_(jobs.c.due_at <= now, jobs.c.kind.in_(kinds), unleased)


def _held(job: Job) -> ColumnElement[bool]:
    return and_(jobs.c.id == job.id, jobs.c.lease == job.lease)


def _job(row: Row[*tuple[Any, ...]]) -> Job:
    payload = json.loads(row.payload)
    return Job(
        row.id,
        row.kind,
        row.key,
        payload,
        row.attempts,
        row.generation,
        row.lease,
        row.causation_id,
        row.error,
    )
