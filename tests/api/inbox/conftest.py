import pytest

from application.inbox.mailbox import fetch_mail
from tests.support.channels import SECRETS, Channels
from tests.support.imap_server import ImapServer
from tests.support.slack_server import SlackServer
from tests.support.smtp_server import SmtpServer
from tests.support.telegram_server import TelegramServer


@pytest.fixture
def slack():
    with SlackServer() as server:
        yield server


@pytest.fixture
def telegram():
    with TelegramServer() as server:
        yield server


@pytest.fixture(scope="session")
def dovecot():
    with ImapServer() as server:
        yield server


@pytest.fixture
def folder(dovecot, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(dovecot.ca_file))
    return dovecot.folder()


@pytest.fixture
def smtp():
    with SmtpServer() as server:
        yield server


@pytest.fixture
def arrive(api, folder):
    def deliver_and_fetch(*mails):
        for one in mails:
            folder.deliver(one)
        fetched = fetch_mail(api.operator)
        api.work()
        return fetched

    return deliver_and_fetch


@pytest.fixture
def more_settings(slack, telegram):
    return SECRETS | slack.settings | telegram.settings


@pytest.fixture
def channels(api):
    return Channels(api)
