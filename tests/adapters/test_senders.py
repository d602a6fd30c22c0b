import socket
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy

import pytest
import trustme
from hypothesis import example, given, settings
from hypothesis import strategies as st

from adapters.mail import smtp
from adapters.mail.composing import compose_mail, parse_sender
from adapters.slack.sending import SlackPoster
from adapters.telegram.sending import TelegramApi, TelegramPoster
from application.delivery.ports import Envelope, MaybeSent, NotSent, Thread
from tests.support.slack_server import SlackServer
from tests.support.smtp_server import SmtpServer
from tests.support.telegram_server import TelegramServer

SENDER = parse_sender("客服 Desk <support@ovens.example>")
LETTER = Envelope("r1", "ines@harbour.example", "News", "Hello", datetime(2026, 6, 1, tzinfo=UTC))
CHAT = replace(LETTER, to="4821", subject=None)


def mailer(url):
    return smtp.SmtpSender(smtp.SmtpServer.from_url(url), SENDER, timeout=5)


def sender_for(server, url=None):
    if isinstance(server, SmtpServer):
        return mailer(url or server.url), LETTER
    if isinstance(server, SlackServer):
        return SlackPoster(server.token, url or server.url), CHAT
    return TelegramPoster(TelegramApi(server.token, url or server.url)), CHAT


def trouble(sender, envelope):
    with pytest.raises((NotSent, MaybeSent)) as caught:
        sender.send(envelope)
    error = caught.value
    return error.cause, "doubt" if isinstance(error, MaybeSent) else "retry" if error.for_now else "final"


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def trust(authority, monkeypatch, tmp_path):
    def trust():
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    return trust


@pytest.mark.parametrize(
    "serve", [SmtpServer, lambda cert: SmtpServer(cert, implicit_tls=True), SlackServer, TelegramServer]
)
def test_a_certificate_must_be_trusted_and_name_the_host(serve, authority, trust):
    with serve(authority.issue_cert("127.0.0.1")) as right, serve(authority.issue_cert("x.test")) as wrong:
        assert trouble(*sender_for(right)) == ("certificate_not_trusted", "retry")
        trust()
        assert trouble(*sender_for(wrong)) == ("certificate_not_trusted", "retry")
        sender, envelope = sender_for(right)
        assert sender.send(envelope)


@pytest.mark.parametrize("serve", [SmtpServer, SlackServer, TelegramServer])
def test_a_server_that_is_down_is_tried_again(serve):
    with serve() as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"{server.url.partition(':')[0]}://127.0.0.1:{deaf.getsockname()[1]}"
        assert trouble(*sender_for(server, url)) == ("unreachable", "retry")


def test_a_login_goes_over_tls(authority, trust):
    trust()
    with SmtpServer(authority.issue_cert("127.0.0.1"), login=("me@x", "p:/w")) as server:
        assert trouble(mailer(server.url), LETTER) == ("smtp_530", "retry")
        assert trouble(mailer(server.url.replace("//", "//me:no@")), LETTER) == ("login_refused", "retry")
        mailer(server.url.replace("//", "//me%40x:p%3A%2Fw@")).send(LETTER)
        assert len(server.mails) == 1


def test_mail_leaves_the_machine_in_the_clear_only_when_asked(monkeypatch):
    monkeypatch.setattr(smtp.SmtpServer, "is_loopback", False)
    with SmtpServer() as server:
        assert trouble(mailer(server.url), LETTER) == ("tls_not_offered", "retry")
        mailer(server.url + "?starttls=off").send(LETTER)
        assert len(server.mails) == 1


def test_a_mail_arrives_as_written_under_a_stable_id():
    text = "您好\n.\nFrom here on = fine \n" + "long " * 400
    thread = Thread("<c@h.example>", "<b@h.example>", "<a@h.example>")
    with SmtpServer() as server:
        server.answer_next("452 Full")
        server.answer_next("554 Spam")
        assert [trouble(mailer(server.url), LETTER) for _ in range(2)] == [
            ("smtp_452", "retry"),
            ("smtp_554", "final"),
        ]
        id = mailer(server.url).send(replace(LETTER, text=text, thread=thread, to="inês@bäckerei.example"))
    [mail] = server.mails
    assert mail.get_content() == text + "\n"
    assert mail.recipients == ["inês@xn--bckerei-5wa.example"]
    assert mail["Message-ID"] == id == "<r1@ovens.example>"
    assert mail["References"].split() == ["<a@h.example>", "<b@h.example>", "<c@h.example>"]
    assert mail["From"].addresses[0].display_name == "客服 Desk"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=300))
@example("Hello\r\nBcc: eve@evil.example")
@example("=?utf-8?q?Hello=0D=0ABcc:_eve@evil.example?=")
def test_whatever_a_subject_or_message_id_holds_adds_no_header(text):
    raw = compose_mail(replace(LETTER, subject=text, thread=Thread(text, text, text)), SENDER)
    mail = message_from_bytes(raw, policy=policy.default)
    usual = message_from_bytes(compose_mail(LETTER, SENDER), policy=policy.default)
    assert set(mail.keys()) - {"In-Reply-To", "References"} == set(usual.keys()) - {"References"}
    assert mail["Subject"] == " ".join(text.split())
    assert raw.isascii()


def test_slack_markup_stays_text_and_a_thread_is_named_by_its_first_message():
    thread = Thread("C1:17.000200", "C1:17.000100")
    with SlackServer() as slack:
        poster = sender_for(slack)[0]
        poster.send(replace(CHAT, text="<!channel> R&D <@U1> *now*", thread=thread))
        poster.send(replace(CHAT, text="<" * 2000, internal=True, decision="a:b"))
    plain, long = slack.posts
    assert plain["text"] == "&lt;!channel&gt; R&amp;D &lt;@U1&gt; *now*"
    assert (plain["mrkdwn"], plain["link_names"], plain["thread_ts"]) == (False, False, "17.000100")
    assert long["blocks"][0]["text"]["text"].endswith("&lt;…")


@pytest.mark.parametrize(
    ("serve", "body", "status", "expected"),
    [
        (SlackServer, {"ok": False, "error": "channel_not_found"}, 200, ("channel_not_found", "final")),
        (SlackServer, {"ok": False, "error": "invalid_auth"}, 200, ("invalid_auth", "retry")),
        (SlackServer, {"ok": False, "error": "fatal_error"}, 200, ("fatal_error", "doubt")),
        (SlackServer, b"<html>", 200, ("unreadable_answer", "doubt")),
        (SlackServer, b"<html>", 502, ("http_502", "doubt")),
        (SlackServer, b"<html>", 429, ("rate_limited", "retry")),
        (TelegramServer, {"ok": False}, 403, ("blocked_by_recipient", "final")),
        (TelegramServer, {"ok": False}, 401, ("token_refused", "retry")),
        (TelegramServer, b"<html>", 403, ("http_403", "retry")),
        (TelegramServer, b"<html>", 200, ("unreadable_answer", "doubt")),
        (TelegramServer, b"<html>", 504, ("http_504", "doubt")),
    ],
)
def test_each_answer_is_final_worth_a_retry_or_a_doubt(serve, body, status, expected):
    with serve() as server:
        server.answer_next(body, status)
        assert trouble(*sender_for(server)) == expected
        assert len(server.requests) == 1


@pytest.mark.parametrize(("asked", "seconds"), [(7, 7), (0, 1), ("soon", 30), ("nan", 30), (1e12, 86_400)])
def test_a_wait_that_makes_no_sense_is_bounded(asked, seconds):
    with TelegramServer() as server, pytest.raises(NotSent) as caught:  # noqa: PT012
        server.rate_limit_next(asked)
        sender_for(server)[0].send(CHAT)
    assert caught.value.wait == timedelta(seconds=seconds)


def test_telegram_follows_a_group_that_moved_and_shortens_only_what_is_internal():
    with TelegramServer() as telegram:
        telegram.migrated[-5] = -1005
        poster = sender_for(telegram)[0]
        assert poster.send(replace(CHAT, to="-5", text="<b>x</b>", thread=Thread("-5:9"))) == "-1005:501"
        poster.send(replace(CHAT, text="😀" * 3000, internal=True))
        assert trouble(poster, replace(CHAT, text="😀" * 3000)) == ("bad_request", "final")
    assert not {"parse_mode", "reply_parameters"} & telegram.messages[0].keys()
    assert telegram.messages[1]["text"] == "😀" * 2047 + "…"
