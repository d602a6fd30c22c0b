"""The real server, spoken to over a socket."""

import json
import socket
from contextlib import closing, contextmanager, suppress
from http.client import HTTPResponse
from urllib.parse import urlsplit

import pytest

from api.http_protocol import MAX_HEAD_BYTES
from tests.support.fixtures import sqlite_only
from tests.support.serving import serving

pytestmark = sqlite_only

H2C = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
BODY = '{"name": "Harbour"}'
SIZED = f"Content-Length: {len(BODY)}\r\n\r\n{BODY}"
CHUNKED = f"Transfer-Encoding: chunked\r\n\r\n{len(BODY):x}\r\n{BODY}\r\n0\r\n"


@pytest.fixture
def post(api):
    return f"POST /v1/accounts HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {api.agent.token}\r\n"


def socket_to(origin):
    return socket.create_connection(("127.0.0.1", urlsplit(origin).port), 30)


@contextmanager
def connected(ledger):
    def ask(*pieces):
        # The server may answer and hang up before it has heard everything.
        with suppress(ConnectionError):
            for piece in pieces:
                client.sendall(piece.encode())
        answer = HTTPResponse(client)
        answer.begin()
        return answer.status, answer.read().decode()

    with (
        serving(ledger) as origin,
        socket_to(origin) as client,
    ):
        yield ask


@pytest.mark.parametrize("rest", [SIZED, f"{CHUNKED}\r\n"], ids=["sized", "chunked"])
def test_a_client_that_offers_http_2_is_served_on_http_1_with_its_body(api, post, rest):
    with connected(api.ledger) as ask:
        assert ask(post + H2C + rest)[0] == 201
        assert json.loads(ask(*(post + H2C + rest))[1])["outcome"] == "unchanged"
        assert ask(f"GET /healthz HTTP/1.1\r\nHost: test\r\n{H2C}\r\n")[0] == 200


@pytest.mark.parametrize(
    "respell",
    [
        lambda request: request.replace("\r\n", "\n"),
        lambda request: request.replace("HTTP/1.1", "HTTP/1.0"),
        lambda request: request.replace("Content-Length", f"Content-Length: {len(BODY)}\r\nContent-Length"),
        lambda request: request.replace("Host: test", "Host: test\r\nAccept: text/html,\r\n */*"),
        lambda request: request.replace("Host: test\r\n", f"Host: test\r\n{H2C}"),
    ],
    ids=["bare line feeds", "HTTP/1.0", "a repeated length", "a folded header", "an offer of HTTP/2"],
)
def test_an_unusual_spelling_is_served_also_after_a_plain_request(api, post, respell):
    with connected(api.ledger) as ask:
        assert ask(post + SIZED)[0] == 201
        assert json.loads(ask(respell(post + SIZED))[1])["outcome"] == "unchanged"


def test_an_http_1_0_client_gets_a_stream_without_chunks(api):
    request = f"GET /v1/events/stream HTTP/1.0\r\nAuthorization: Bearer {api.auditor.token}\r\n\r\n"
    with serving(api.ledger) as origin, socket_to(origin) as client:
        client.sendall(request.encode())
        with closing(HTTPResponse(client)) as answer:
            answer.begin()
            assert (answer.getheader("Transfer-Encoding"), answer.read(6)) == (None, b"retry:")


def test_long_headers_and_a_long_body_are_served(api, post):
    body = json.dumps({"name": "Harbour"}) + " " * 4 * MAX_HEAD_BYTES
    cookie = f"Cookie: a={'b' * (MAX_HEAD_BYTES - 1000)}\r\n"
    with connected(api.ledger) as ask:
        assert [ask(f"{post}{cookie}Content-Length: {len(body)}\r\n\r\n{body}")[0] for _ in range(2)] == [
            201,
            200,
        ]


@pytest.mark.parametrize(
    "rest",
    [
        f"Cookie: {'b' * MAX_HEAD_BYTES}\r\n{SIZED}",
        f"Cookie: {'b' * 8 * MAX_HEAD_BYTES}",
        "A: b\r\n" * MAX_HEAD_BYTES,
        f"{CHUNKED}Trailer: {'b' * 8 * MAX_HEAD_BYTES}",
    ],
    ids=["just over", "endless", "many", "endless trailer"],
)
def test_headers_past_the_limit_are_refused(api, post, rest):
    before = api.position
    with connected(api.ledger) as ask:
        assert ask(post + rest) == (400, "The headers are over the limit of 128 KiB.")
    assert api.position == before


def test_a_trailer_is_not_taken_for_a_header(api):
    start = "POST /v1/accounts HTTP/1.1\r\nHost: test\r\n"
    with connected(api.ledger) as ask:
        assert ask(f"{start}{CHUNKED}Authorization: Bearer {api.agent.token}\r\n\r\n")[0] == 401


def test_what_is_not_http_is_refused(ledger):
    with connected(ledger) as ask:
        assert ask("EHLO there\r\n\r\n") == (400, "Invalid HTTP request received.")
