"""Every name here resolves, through a fake resolver, to the test's own receiver."""

import socket

import pytest
import trustme

from adapters.subscriptions.destinations import AllowList, Guard
from adapters.subscriptions.webhooks import HttpWebhooks
from tests.support.receiver import DRIP, HANG, Receiver

SECRET = "whsec_" + "A" * 32


def webhooks(allowed="hooks.example", resolve=lambda _: ["127.0.0.1"], timeout=20):
    return HttpWebhooks(Guard(AllowList.parse(allowed), resolve), timeout)


def failure_of(sender, url):
    with sender.connect() as post:
        failure = post(url, [SECRET], "evt_1", b"{}")
    return failure and failure.code


def test_the_address_is_checked_again_when_connecting():
    answers = {}

    def resolve(host):
        if host not in answers:
            raise socket.gaierror
        return answers[host]

    with Receiver() as receiver:
        sender, url = webhooks("", resolve), f"http://hooks.example:{receiver.port}/"
        assert "does not resolve" in sender.check(url)[0]
        assert failure_of(sender, url) == "unknown_host"
        answers["hooks.example"] = ["127.0.0.1"]
        assert failure_of(sender, url) == "destination_not_allowed"
    assert receiver.deliveries == []


def test_the_certificate_is_checked_against_the_name(tmp_path, monkeypatch):
    authority = trustme.CA()
    with Receiver(authority.issue_cert("hooks.example")) as receiver:
        url = f"https://hooks.example:{receiver.port}/"
        assert failure_of(webhooks(), url) == "certificate_not_trusted"
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert failure_of(webhooks("127.0.0.1"), url.replace("hooks", "other")) == "certificate_not_trusted"
        assert failure_of(webhooks(), url) is None
    assert [delivery.headers["host"] for delivery in receiver.deliveries] == [
        f"hooks.example:{receiver.port}"
    ]


@pytest.mark.parametrize("manner", [HANG, DRIP])
def test_the_timeout_covers_the_whole_attempt(manner):
    with Receiver() as receiver:
        receiver.usual = manner
        assert failure_of(webhooks("127.0.0.1", timeout=0.3), receiver.url) == "timeout"
