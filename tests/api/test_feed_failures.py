"""Feeds under real workers, with receivers that hang or are down."""

import sys
from pathlib import Path

import pytest
from standardwebhooks import Webhook

from application.jobs import Worker
from application.ledger.ledger import system_time
from tests.support.fixtures import sqlite_only
from tests.support.processes import process_group
from tests.support.receiver import HANG, Receiver, eventually

ROOT = Path(__file__).parents[2]


@pytest.fixture
def clock():
    return system_time


@pytest.fixture
def more_settings():
    return {"FEED_ALLOWED_HOSTS": "127.0.0.1", "FEED_TIMEOUT": 120}


def subscribe(api, receiver):
    return api.admin.post("/subscriptions", {"url": receiver.url, "types": ["case.ticket_logged"]})


def worker_process():
    return process_group([sys.executable, "-m", "api.cli", "worker"], cwd=ROOT)


def test_with_the_worker_killed_and_the_receiver_down_every_event_arrives_in_order(api):
    with Receiver() as receiver:
        subscription, case = subscribe(api, receiver), api.case()
        ids = [f"T-{number}" for number in range(8)]
        for ticket_id in ids[:5]:
            api.ticket(case, ticket_id)
        receiver.script += [204, 204, HANG]
        with worker_process() as worker:
            eventually(lambda: len(receiver.deliveries) == 3)
            worker.kill()
        receiver.stop()
        for ticket_id in ids[5:]:
            api.ticket(case, ticket_id)

        def attempts():
            return (api.admin.get(f"/subscriptions/{subscription['id']}")["retrying"] or {}).get(
                "attempts", 0
            )

        # The dead worker's lease has to run out first.
        with worker_process():
            eventually(lambda: attempts() >= 2, pause=0.5)
            receiver.start()
            eventually(lambda: len(receiver.accepted) == len(ids))

    assert [event["data"]["ticket_id"] for event in receiver.accepted] == ids
    cut_off, repeated = receiver.deliveries[2:4]
    assert (cut_off.headers["webhook-id"], cut_off.body) == (repeated.headers["webhook-id"], repeated.body)
    assert int(cut_off.headers["webhook-timestamp"]) < int(repeated.headers["webhook-timestamp"])
    for delivery in receiver.deliveries:
        Webhook(subscription["secret"]).verify(delivery.body, delivery.headers)


@sqlite_only
def test_an_endpoint_that_hangs_delays_no_other(api):
    worker = Worker(api.ledger)
    with Receiver() as stuck, Receiver() as healthy:
        stuck.usual = HANG
        subscribe(api, stuck)
        subscribe(api, healthy)
        case = api.case()
        worker.start()
        try:
            api.ticket(case)
            eventually(lambda: stuck.deliveries)
            api.ticket(case, "T-2")
            eventually(lambda: len(healthy.accepted) == 2)
            assert len(stuck.deliveries) == 1
        finally:
            worker.stop(0)
    worker.stop()
