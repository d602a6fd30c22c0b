"""Reads and clears the vault, the files, the answers kept for retries, and jobs."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Connection, Engine, Executable, bindparam, select

from adapters.erasure.file_texts import texts_in
from adapters.erasure.purging import purge
from adapters.ledger.tables import events, files, jobs, receipts, vault
from adapters.staging import sweep
from application.erasure.planning import in_batches
from application.erasure.ports import HeldEvent
from domain.erasure.erasure import ClearedTexts

_AT_ONCE = 500
_ID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_DELETE_TEXT = vault.delete().where(vault.c.position == bindparam("at"), vault.c.slot == bindparam("number"))


@dataclass(frozen=True)
class SqlVault:
    engine: Engine

    def held(self, db: Connection, streams: Collection[UUID] | None = None) -> Iterator[HeldEvent]:
        if streams is not None:
            for batch in in_batches(streams, _AT_ONCE):
                yield from _held(db, events.c.stream.in_(batch))
            return
        last = db.scalar(select(events.c.position).order_by(events.c.position.desc()).limit(1)) or 0
        for first in range(1, last + 1, _AT_ONCE):
            yield from _held(db, events.c.position.between(first, first + _AT_ONCE - 1))

    def file_ids(self, db: Connection, among: Collection[UUID] | None = None) -> list[UUID]:
        if among is None:
            return list(db.scalars(select(files.c.id)))
        batches = in_batches(among, _AT_ONCE)
        return [id for batch in batches for id in db.scalars(select(files.c.id).where(files.c.id.in_(batch)))]

    def texts_in_file(self, content: bytes) -> Iterator[str]:
        return texts_in(content)

    def clear(self, db: Connection, texts: Sequence[ClearedTexts], file_ids: Collection[UUID], /) -> None:
        if rows := [{"at": cleared.position, "number": slot} for cleared in texts for slot in cleared.slots]:
            db.execute(_DELETE_TEXT, rows)
        if file_ids:
            db.execute(files.delete().where(files.c.id.in_(file_ids)))

    def cancel_jobs(self, db: Connection, about: Collection[UUID]) -> int:
        ids = set(about)
        queued = db.execute(select(jobs.c.id, jobs.c.key)) if ids else ()
        cancelled = [id for id, key in queued if not ids.isdisjoint(map(UUID, _ID.findall(key)))]
        for batch in in_batches(cancelled):
            db.execute(jobs.delete().where(jobs.c.id.in_(batch)))
        return len(cancelled)

    def clear_answers(self, db: Connection, ids: Collection[UUID], mentioned: Callable[[str], bool]) -> None:
        doomed: list[Executable] = []
        for principal_id, key, answer in db.execute(
            select(receipts.c.principal_id, receipts.c.key, receipts.c.answer)
        ):
            fields = json.loads(answer)
            # Most answers are only ids and numbers, and go on protecting their retries.
            worded = [text for text in _strings(fields) if not _ID.fullmatch(text)]
            row = (receipts.c.principal_id == principal_id) & (receipts.c.key == key)
            if mentioned(key):
                doomed.append(receipts.delete().where(row))
            elif worded and (any(map(mentioned, worded)) or _is_about(db, fields, ids)):
                # The key stays taken, so a late retry is refused instead of being run a second time.
                doomed.append(receipts.update().where(row).values(fingerprint="erased", answer="{}"))
        for statement in doomed:
            db.execute(statement)

    def purge(self) -> bool:
        return purge(self.engine)


def _held(db: Connection, condition: ColumnElement[bool]) -> list[HeldEvent]:
    texts: dict[int, dict[int, str]] = defaultdict(dict)
    rows = select(vault.c.position, vault.c.slot, vault.c.text).join(
        events, events.c.position == vault.c.position
    )
    for position, slot, text in db.execute(rows.where(condition)):
        texts[position][slot] = text
    e = events.c
    found = db.execute(
        select(e.position, e.stream, e.type, e.command_id, e.record).where(condition).order_by(e.position)
    )
    return [HeldEvent(*row, texts[row.position]) for row in found if row.position in texts]


def _is_about(db: Connection, answer: dict[str, Any], ids: Collection[UUID]) -> bool:
    if UUID(answer["id"]) in ids:
        return True
    return db.scalar(select(events.c.command_id).where(events.c.position == answer["position"])) in ids


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


@dataclass(frozen=True, kw_only=True)
class HomeVault(SqlVault):
    home: Path

    def purge(self) -> bool:
        """Waits for a backup that is under way, since that may yet be killed and leave its copy."""
        is_swept = sweep(self.home)
        return super().purge() and is_swept
