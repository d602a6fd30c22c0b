"""What someone with the run of a test's own database, or of a bundle, could do to it."""

import zipfile
from contextlib import contextmanager
from hashlib import sha256

from sqlalchemy import select

from adapters.ledger.tables import events


@contextmanager
def unguarded(ledger):
    """A connection on which the append-only triggers are gone."""
    with ledger.store.engine.connect() as db:
        if ledger.store.is_sqlite:
            for name in ("update", "delete", "replace"):
                db.exec_driver_sql(f"DROP TRIGGER IF EXISTS events_refuse_{name}")
        else:
            db.exec_driver_sql("DROP TRIGGER IF EXISTS events_are_append_only ON events")
        yield db


def position_of(db, event_type):
    return db.scalar(select(events.c.position).where(events.c.type == event_type).order_by(events.c.position))


def edit_record(db, position, old, new):
    record = db.scalar(select(events.c.record).where(events.c.position == position))
    assert old in record
    db.execute(events.update().where(events.c.position == position).values(record=record.replace(old, new)))


def rehash(db):
    digest = bytes(32)
    for position, record in db.execute(select(events.c.position, events.c.record).order_by("position")).all():
        digest = sha256(digest + sha256(record).digest()).digest()
        db.execute(events.update().where(events.c.position == position).values(hash=digest))


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(path, contents):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path
