"""A fresh ledger for each test, on each database, reached as its users reach it."""

import os
from contextlib import ExitStack

import pytest

from api.composition import open_ledger
from api.settings import PREFIX, Settings
from tests.support.clients import Api, Cli, Clock

sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
postgres_only = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """Empty, unless the test opens it anyway through `ledger`."""
    if "ledger" in request.fixturenames:
        return request.getfixturevalue(f"blank_{request.param}")
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'ledger.sqlite3'}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def more_settings():
    """Override it to add settings, named without their prefix."""
    return {}


@pytest.fixture
def settings(database_url, tmp_path, more_settings, monkeypatch):
    for name in [name for name in os.environ if name.startswith(PREFIX) and "_TEST_" not in name]:
        monkeypatch.delenv(name)
    for name, value in ({"HOME": tmp_path, "DATABASE_URL": database_url} | more_settings).items():
        monkeypatch.setenv(PREFIX + name, str(value))
    return Settings()


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ledger(settings, clock):
    with open_ledger(settings, clock) as opened:
        yield opened


@pytest.fixture
def api(ledger):
    with ExitStack() as stack:
        yield Api(ledger, stack)


@pytest.fixture
def cli(settings, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return Cli(capsys)
