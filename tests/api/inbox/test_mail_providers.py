"""Microsoft 365, Gmail, NetEase, Yahoo and Amazon SES, each where it departs from a plain mail server."""

import pytest
import trustme

from adapters.mail.imap import TRIES
from adapters.mail.receiving import MICROSOFT, proof_of
from application.inbox.mailbox import fetch_mail
from tests.support.channels import mail
from tests.support.fixtures import sqlite_only
from tests.support.imap_server import TOKEN, ImapServer
from tests.support.mail_providers import SECRET, ImapFront, TokenServer
from tests.support.replies import path, queued
from tests.support.smtp_server import SmtpServer

TO = "bo@alder.example"
EXCHANGE = (
    "spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=b.example; dkim=none (message not signed)"
    " header.d=none;dmarc={} action=none header.from=b.example;compauth=pass reason=100"
)


@pytest.fixture(scope="module")
def tokens_only():
    with ImapServer(oauth=True) as server:
        yield server


@sqlite_only
@pytest.mark.parametrize("provider", ["microsoft", "service_account", "authorized_user"])
class TestOAuth:
    @pytest.fixture
    def certificate(self, tokens_only, tmp_path, monkeypatch):
        authority, trusted = trustme.CA(), tmp_path / "trusted.pem"
        trusted.write_bytes(authority.cert_pem.bytes() + tokens_only.ca_file.read_bytes())
        for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
            monkeypatch.setenv(name, str(trusted))
        return authority.issue_cert("127.0.0.1")

    @pytest.fixture
    def issuer(self, certificate):
        with TokenServer(certificate, TOKEN) as server:
            yield server

    @pytest.fixture
    def folder(self, tokens_only):
        return tokens_only.folder()

    @pytest.fixture
    def smtp(self, certificate, folder):
        with SmtpServer(certificate, bearer=(folder.user, TOKEN)) as server:
            yield server

    @pytest.fixture
    def more_settings(self, provider, issuer, folder, smtp, tmp_path):
        sending = smtp.url.replace("//", f"//{folder.user.replace('@', '%40')}@")
        urls = {"IMAP_URL": folder.url, "SMTP_URL": sending}
        return smtp.settings | urls | issuer.settings(provider, tmp_path)

    def test_one_token_reads_and_sends(self, api, channels, provider, issuer, folder, smtp):
        forged = mail("Forged", "al@b.example", Authentication_Results=EXCHANGE.format("fail"))
        genuine = mail("Genuine", "al@b.example", Authentication_Results=EXCHANGE.format("pass"))
        for one in (forged, genuine):
            folder.deliver(one)
            fetch_mail(api.operator)
        queued(api, api.case(), "We are on it.", to=TO)
        api.work()
        assert channels.inbox("proof") == ["failed", "identified" if provider == "microsoft" else "unchecked"]
        assert (len(smtp.mailbox(TO)), issuer.granted) == (1, 1)
        assert issuer.subjects == [folder.user] * (provider == "service_account")

    def test_a_refusal_is_named_and_tells_no_secret(self, api, cli, issuer, smtp):
        issuer.token = "not-for-this-mailbox"
        assert "imap_login_refused" in cli("mail", "fetch", status=1).err
        reply = queued(api, api.case(), "We are on it.", to=TO)
        api.work()
        assert (api.agent.get(path(reply))["status"], smtp.mails) == ("queued", [])
        issuer.grants = False
        error = cli("mail", "fetch", status=1).err
        assert "imap_oauth_refused" in error
        assert SECRET not in error


@sqlite_only
def test_half_of_the_oauth_settings_is_refused_by_name(cli, monkeypatch):
    monkeypatch.setenv("CASELEDGER_MAIL_MICROSOFT_TENANT", "ovens.example")
    assert "CASELEDGER_MAIL_MICROSOFT_CLIENT_ID" in cli("inbox", "list", status=None).err


def test_exchanges_nameless_verdict_passes_a_sender_only_where_exchange_is_our_server():
    verdicts = [
        proof_of(EXCHANGE.format("pass"), server, "al@b.example") for server in (MICROSOFT, "mx.test", None)
    ]
    assert verdicts == ["identified", "unchecked", "unchecked"]


@sqlite_only
class TestRefusedMail:
    @pytest.fixture
    def front(self, dovecot):
        with ImapFront(dovecot) as server:
            yield server

    @pytest.fixture
    def more_settings(self, folder, front):
        return folder.settings | {"IMAP_URL": front.url(folder)}

    def test_it_blocks_no_other_is_listed_and_is_taken_once_given(self, api, channels, folder, front):
        for text in ("One", "Two", "Three"):
            folder.deliver(mail(text))
        front.withheld = {2}
        assert (fetch_mail(api.operator), channels.inbox(), channels.kept()) == (2, ["One", "Three"], [])
        for _ in range(TRIES + 1):
            fetch_mail(api.operator)
        assert channels.kept() == ["refused"]
        front.withheld = set()
        assert [fetch_mail(api.operator) for _ in range(2)] == [1, 0]
        assert channels.inbox() == ["One", "Three", "Two"]


@sqlite_only
class TestPlainServers:
    @pytest.fixture
    def more_settings(self, folder, smtp):
        return folder.settings | smtp.settings

    def test_mail_over_which_dovecot_hangs_up_blocks_no_other(self, api, channels, folder):
        for text in ("One", "Unreadable", "Three"):
            folder.deliver(mail(text))
        [file] = (one for one in folder.files() if b"Unreadable" in one.read_bytes())
        file.chmod(0)
        for _ in range(TRIES):
            fetch_mail(api.operator)
        assert (channels.inbox(), channels.kept()) == (["One", "Three"], ["refused"])

    @pytest.mark.parametrize("relay", ["ses", "silent"])
    def test_answer_finds_its_case_though_the_relay_replaced_the_id(self, api, channels, folder, smtp, relay):
        account = api.account(contacts=[{"name": "Bo Lind", "email": TO}])
        _, case = api.case(account), api.case(account)
        given = "0102019a7c3e5f10-5d2f7b1c-9a44-4e0b-8c11-0a1b2c3d4e5f-000000"
        smtp.acceptance = f"250 Ok {given}" if relay == "ses" else "250 Queued"
        queued(api, case, "We are on it.", to=TO, subject="Your oven")
        api.work()
        new_id, [sent] = f"<{given}@eu-west-1.amazonses.com>", smtp.mailbox(TO)
        references = None if relay == "ses" else f"{sent['References']} {new_id}"
        folder.deliver(mail("When?", TO, In_Reply_To=new_id, References=references))
        fetch_mail(api.operator)
        assert channels.on(case) == ["When?"]

    def test_reply_waits_out_a_sending_quota(self, api, smtp):
        smtp.answer_next("550 5.4.5 Daily user sending limit exceeded.")
        reply = queued(api, api.case(), "We are on it.", to=TO)
        api.work()
        assert api.agent.get(path(reply))["status"] == "queued"
        api.ledger.clock.advance(hours=2)
        api.work()
        assert (api.agent.get(path(reply))["status"], len(smtp.mails)) == ("sent", 1)
