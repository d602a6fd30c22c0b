import hashlib
import hmac
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, select, text
from sqlalchemy.exc import DBAPIError

from adapters.ledger import schema, tables
from adapters.ledger.engines import parse_url
from adapters.ledger.store import SqlStore
from api.composition import open_ledger
from application.accounts.accounts import NewAccount, put_account
from application.ledger.callers import Caller
from application.ledger.use_cases import Call
from domain.refusals import InvalidInput, Unavailable
from tests.support.fixtures import postgres_only, sqlite_only


def rows(ledger, table):
    with ledger.store.reading() as session:
        return session.db.execute(select(table).order_by(*table.primary_key)).all()


def execute(ledger, statement):
    with ledger.store.writing() as session:
        session.db.execute(text(statement))


def test_each_hash_covers_its_record_and_all_before(api):
    api.ticket(api.case())
    previous = bytes(32)
    events = rows(api.ledger, tables.events)
    for position, event in enumerate(events, 1):
        previous = hashlib.sha256(previous + hashlib.sha256(event.record).digest()).digest()
        record = json.loads(event.record)
        assert (event.position, event.hash) == (position, previous)
        assert (record["position"], record["stream"], record["type"]) == (
            position,
            str(event.stream),
            event.type,
        )
    assert events[-1].type == "case.ticket_logged"


def test_personal_text_is_in_the_vault_under_its_digest(api):
    api.account("Harbour Bakeries", terms=None)
    event = rows(api.ledger, tables.events)[-1]
    reference = json.loads(event.record)["data"]["name"]
    [row] = [
        r
        for r in rows(api.ledger, tables.vault)
        if (r.position, r.slot) == (event.position, reference["$vault"])
    ]
    assert b"Harbour" not in event.record
    assert row.text == "Harbour Bakeries"
    assert reference["hmac"] == hmac.new(row.salt, b"Harbour Bakeries", "sha256").hexdigest()


def test_text_missing_from_the_vault_loads_as_erased_and_changes_no_credit(api):
    case = api.case(key="harbour")
    api.ticket(case, issue="No heat")
    rows_before = api.agent.get(f"{case}/sla")["rows"]
    execute(api.ledger, "DELETE FROM vault")
    assert api.agent.get(f"{case}/tickets/T-1")["issue"] == "[erased]"
    assert api.agent.get(case)["key"] == "CL-1"
    assert api.agent.get(f"{case}/sla")["rows"] == rows_before != []


@pytest.mark.parametrize("statement", ["UPDATE events SET type = 'x'", "DELETE FROM events"])
def test_events_cannot_be_changed(api, statement):
    api.account()
    with pytest.raises(Exception, match="append-only"):
        execute(api.ledger, statement)


@postgres_only
def test_events_cannot_be_truncated(api):
    with pytest.raises(DBAPIError, match="append-only"):
        execute(api.ledger, "TRUNCATE events")


@sqlite_only
def test_events_cannot_be_replaced(api):
    api.account()
    with pytest.raises(DBAPIError, match="append-only"):
        execute(api.ledger, "INSERT OR REPLACE INTO events SELECT * FROM events")


def test_writers_on_separate_connections_leave_no_gap_and_no_double(settings):
    def write(_):
        with open_ledger(settings) as ledger:
            call = Call(ledger, Caller.operator("operator"))
            return [put_account(call, NewAccount(name=f"Mill {n}")).outcome for n in range(10)]

    with ThreadPoolExecutor(4) as pool:
        outcomes = [outcome for batch in pool.map(write, range(4)) for outcome in batch]
    with open_ledger(settings) as ledger:
        events = rows(ledger, tables.events)
    assert outcomes.count("created") == 10
    assert [event.position for event in events] == list(range(1, 12))
    assert [event.recorded_at for event in events] == sorted(event.recorded_at for event in events)


def test_recorded_time_never_runs_backwards(api, clock):
    api.account()
    clock.now -= timedelta(days=1)
    api.account("Quayside Mills")
    times = [event.recorded_at for event in rows(api.ledger, tables.events)]
    assert times == sorted(times)


@pytest.mark.parametrize("more_settings", [{"LOCK_TIMEOUT": 0.05}])
def test_lock_held_elsewhere_answers_503_and_reads_go_on(api, database_url):
    case = api.case()
    with closing(SqlStore(database_url)) as other, other.writing():
        problem = api.agent.refused(503, f"{case}/close")
        assert api.agent.get(case)["status"] == "open"
    assert problem["code"] == "ledger_busy"
    api.agent.post(f"{case}/close")


def test_migrations_give_the_tables_that_the_code_uses(ledger):
    with ledger.store.reading() as session:
        context = MigrationContext.configure(
            session.db,
            opts={"include_name": lambda name, *_: not (name or "").startswith("ix_"), "compare_type": False},
        )
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == schema.REVISIONS[-1]


def test_database_from_a_newer_release_is_refused(ledger, database_url):
    execute(ledger, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(schema.UnusableDatabase, match="newer"):
        SqlStore(database_url)


def test_another_programs_database_is_left_alone(database_url):
    engine = create_engine(parse_url(database_url))
    with engine.begin() as db:
        db.execute(text("CREATE TABLE events (id INTEGER)"))
    engine.dispose()
    with pytest.raises(schema.UnusableDatabase, match="not a ledger"):
        SqlStore(database_url)


def test_dropped_indexes_are_rebuilt_on_opening(api, settings):
    case = api.case(key="harbour")
    execute(api.ledger, "DROP TABLE ix_cases")
    with open_ledger(settings):
        assert f"/cases/{api.agent.get('/cases/HARBOUR')['id']}" == case


def test_file_that_is_no_database_is_refused_plainly(tmp_path):
    (tmp_path / "ledger").write_text("not a database, but long enough to be read as a header " * 5)
    with pytest.raises(schema.UnusableDatabase, match="not a database"):
        SqlStore(f"sqlite:///{tmp_path}/ledger")


def test_unreachable_server_is_reported_without_the_password(tmp_path):
    with pytest.raises(Unavailable) as refusal:
        SqlStore(f"postgres://someone:hunter2@/ledger?host={tmp_path}")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("url", ["mysql://localhost/ledger", "nonsense", "sqlite://"])
def test_other_urls_are_refused(url):
    with pytest.raises(InvalidInput, match="postgresql://"):
        SqlStore(url)
