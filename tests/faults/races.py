"""Makes commands on different nodes overlap, however fast or slow the machine is."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from uuid import uuid4

import psycopg

from tests.faults.databases import ask
from tests.faults.fleet import wait_until
from tests.faults.load import LIMIT
from tests.support.compensation import proposal

_WAITING = "SELECT application_name FROM pg_stat_activity WHERE wait_event_type = 'Lock'"


@contextmanager
def overlapping(fleet, url):
    """No event can be written until the block has ended and each node has a command waiting.

    All but one wait for the ledger lock. Without it, all have decided on the same state.
    """
    names = {node.name for node in fleet.apis}
    with psycopg.connect(url) as connection:
        connection.execute("LOCK TABLE events IN SHARE MODE")
        yield
        wait_until(lambda: names <= set(ask(url, _WAITING)), "each node has a command waiting")


def race_for_the_limit(fleet, url):
    """Each node gets a proposal of one account's whole limit. Gives their statuses, and errors but 503."""
    account = fleet.client.post("/accounts", {"name": f"Bakery {uuid4().hex}"})["id"]
    cases = [fleet.client.post("/cases", {"account_id": account, "title": node.name}) for node in fleet.apis]
    errors = []

    def propose(node, case):
        headers = {"Authorization": f"Bearer {fleet.token}", "Idempotency-Key": uuid4().hex}
        # The server may close a connection after a 500, just as the next attempt takes it.
        headers["Connection"] = "close"

        def status():
            address = f"{node.url}/v1/cases/{case['id']}/compensations"
            answer = fleet.http.post(address, json=proposal(LIMIT), headers=headers)
            if answer.is_success:
                return answer.json()["status"]
            if answer.status_code != 503:
                errors.append(answer.status_code)
            return None

        return wait_until(status, f"{node.name} decides")

    with ThreadPoolExecutor(len(cases)) as pool, overlapping(fleet, url):
        statuses = pool.map(propose, fleet.apis, cases)
    return sorted(statuses), errors
