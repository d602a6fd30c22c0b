"""Ledgers with no event yet, copied from one that was migrated, as migrating costs more than most tests."""

import shutil
import sqlite3
from contextlib import closing
from uuid import uuid4

import psycopg
import pytest

from adapters.ledger.store import SqlStore
from application.ledger.ledger import Ledger
from tests.support.postgres import fresh_database


def _migrate(url):
    with closing(SqlStore(url)) as store:
        Ledger(store).rebuild_if_outdated()


def _give_its_own_id(connection):
    with closing(connection):
        changed = connection.execute(f"UPDATE bookmarks SET value = '{uuid4()}' WHERE name = 'ledger_id'")
        assert changed.rowcount == 1
        connection.commit()


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "ledger.sqlite3"
    _migrate(f"sqlite:///{path}")
    return path


@pytest.fixture(scope="session")
def postgresql_template(postgres_server):
    with fresh_database(postgres_server) as url:
        _migrate(url)
        yield psycopg.conninfo.conninfo_to_dict(url)["dbname"]


@pytest.fixture
def blank_sqlite(sqlite_template, tmp_path):
    path = shutil.copy(sqlite_template, tmp_path)
    _give_its_own_id(sqlite3.connect(path))
    return f"sqlite:///{path}"


@pytest.fixture
def blank_postgresql(postgres_server, postgresql_template):
    with fresh_database(postgres_server, postgresql_template) as url:
        _give_its_own_id(psycopg.connect(url))
        yield url
