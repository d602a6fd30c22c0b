import pytest

from api.settings import Settings
from domain.refusals import InvalidInput


def test_a_blank_value_counts_as_not_set_and_others_are_trimmed():
    settings = Settings({"CASELEDGER_LOCK_TIMEOUT": "  ", "CASELEDGER_MAIL_FROM": " a@example.com\n"})
    assert (settings.lock_timeout, settings.mail_from) == (10, "a@example.com")


def test_given_variables_replace_those_of_the_process(monkeypatch):
    monkeypatch.setenv("CASELEDGER_RATE_BURST", "7")
    assert (Settings().rate_burst, Settings({}).rate_burst) == (7, 10_000)


def test_the_ledger_is_in_the_home_by_default_whatever_its_name(tmp_path):
    settings = Settings({"CASELEDGER_HOME": f"{tmp_path}/50%?"})
    assert settings.database_url == f"sqlite:///{tmp_path}/50%25%3F/ledger.sqlite3"


def test_no_secret_is_shown():
    settings = Settings({"CASELEDGER_IMAP_PASSWORD": "hunter2"})
    with pytest.raises(InvalidInput) as refused:
        Settings({"CASELEDGER_SLACK_BOT_TOKEN": "'hunter2'"})
    assert "hunter2" not in f"{settings} {settings!r} {refused.value}"
