import json
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Thread

import httpx2 as httpx
import pytest
import uvicorn

from api.rest.event_stream import Streams
from api.server import address_of, listen
from tests.support.fixtures import sqlite_only
from tests.support.processes import process_group
from tests.support.receiver import eventually


@pytest.fixture
def more_settings():
    return {"STREAM_KEEP_ALIVE_SECONDS": 0.5}


@pytest.fixture
def address(api):
    """The test client waits for the end of an answer, so a stream needs a real server."""
    with listen("127.0.0.1", 0) as listener:
        server = uvicorn.Server(uvicorn.Config(api.http.app, log_config=None, timeout_graceful_shutdown=1))
        thread = Thread(target=server.run, args=([listener],))
        url = address_of(listener)
        thread.start()
        yield url
        server.should_exit = True
        thread.join()


@pytest.fixture
def http():
    with httpx.Client(trust_env=False, timeout=60) as client:
        yield client


@contextmanager
def following(http, address, client, last_id=None, **params):
    """Gives the frames, each as a dict. A comment is under the empty key."""
    headers = {"Authorization": f"Bearer {client.token}"} | ({"Last-Event-ID": last_id} if last_id else {})
    with http.stream("GET", f"{address}/v1/events/stream", headers=headers, params=params) as answer:
        assert answer.headers["content-type"].startswith("text/event-stream")
        yield _frames(answer.iter_lines())


def _frames(lines):
    frame = {}
    for count, line in enumerate(lines):
        assert count < 300, "the stream went on for too long"
        if line:
            name, _, value = line.partition(": ")
            frame[name] = value
        else:
            yield frame
            frame = {}


def next_event(frames):
    return next(frame for frame in frames if "data" in frame)


def test_a_stream_resumes_from_the_last_event_id(api, http, address):
    case = api.case()
    api.ticket(case, "T-0")
    with following(http, address, api.auditor, type="case.ticket_*") as frames:
        api.ticket(case, "T-1", issue="Ines is cross")
        first = next_event(frames)
    api.ticket(case, "T-2")
    api.ticket(case, "T-3")
    with following(http, address, api.auditor, first["id"], type="case.ticket_*", after=0) as frames:
        seen = [first, next_event(frames), next_event(frames)]
    assert [json.loads(frame["data"])["data"]["ticket_id"] for frame in seen] == ["T-1", "T-2", "T-3"]
    assert first["event"] == "case.ticket_logged"
    assert "Ines" not in first["data"]


@sqlite_only
def test_a_backlog_comes_whole_across_batches(api, http, address, monkeypatch):
    monkeypatch.setattr("application.subscriptions.views._BATCH", 2)
    api.ticket(api.case())
    with following(http, address, api.agent, after=0) as frames:
        positions = [int(next_event(frames)["id"]) for _ in range(api.position)]
    assert positions == list(range(1, api.position + 1))


@sqlite_only
def test_idle_streams_are_kept_alive_and_hold_no_thread_or_connection(api, http, address):
    # More than the server has threads (40) or database connections (24).
    with ExitStack() as stack:
        streams = [stack.enter_context(following(http, address, api.agent)) for _ in range(50)]
        for frames in streams:
            assert next(frames)["id"] == str(api.position)
            assert next(frames)[""] == "keep-alive"
        api.account(terms=None)
        assert {next_event(frames)["event"] for frames in streams} == {"account.opened"}
    eventually(lambda: api.ledger.ports[Streams].open == 0)


@sqlite_only
@pytest.mark.parametrize("ending", ["revoked", "expired"])
def test_a_stream_ends_with_its_token(api, http, address, clock, ending):
    request = {"name": "Dana", "roles": ["auditor"], "expires_at": "2026-06-02T00:00:00Z"}
    issued = api.admin.post("/tokens", request)
    with following(http, address, type(api.admin)(api.http, issued["token"])) as frames:
        if ending == "revoked":
            api.admin.post(f"/principals/{issued['principal_id']}/tokens/{issued['id']}/revoke")
        else:
            clock.advance(days=2)
        api.account()
        assert not [frame for frame in frames if "data" in frame]


@sqlite_only
def test_a_stream_ends_cleanly_when_the_server_stops(api, http):
    command = [sys.executable, "-m", "api.cli", "serve", "--port", "0", "--no-worker"]
    with process_group(command, cwd=Path(__file__).parents[2], stderr=subprocess.PIPE) as server:
        address = next(line for line in server.stderr if line.startswith("Serving on")).split()[-1]
        with following(http, address, api.agent) as frames:
            server.terminate()
            # A stream that was cut off would raise here, for its unfinished body.
            assert all("data" not in frame for frame in frames)
        assert server.wait(60) == 0


@sqlite_only
def test_a_faulty_request_is_refused_before_the_stream_starts(api):
    def status(client, headers=None, **params):
        return client.request("GET", "/events/stream", headers=headers, params=params).status_code

    assert (status(api.stranger), status(api.bridge)) == (401, 403)
    assert {status(api.agent, {"Last-Event-ID": id}) for id in ("x", "-1", "999999")} == {422}
    assert status(api.agent, type="case.nothing") == 422
