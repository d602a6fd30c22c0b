import pytest

from tests.support.personal_data import complaint


@pytest.fixture
def case(api):
    return complaint(api)


@pytest.fixture
def backup(case, cli, tmp_path_factory):
    path = tmp_path_factory.mktemp("backups") / "backup.zip"
    cli("backup", path)
    return path


@pytest.fixture
def use(monkeypatch, tmp_path_factory):
    """Points the command at another database, or at a new home with a SQLite file in it."""

    def point(url=None, home=None):
        home = home or tmp_path_factory.mktemp("home")
        monkeypatch.setenv("CASELEDGER_HOME", str(home))
        monkeypatch.setenv("CASELEDGER_DATABASE_URL", url or "")
        return home

    return point
