"""The suite is worth something only if it can fail."""

import pytest

from tests.faults.fleet import fleet_on, wait_until
from tests.faults.load import Load
from tests.faults.promises import broken_promises
from tests.support.postgres import fresh_database

pytestmark = pytest.mark.faults

# Each process takes a lock that no other wants.
NO_LOCK = """
import os
from adapters.ledger import store
assert store.LOCK_KEY
store.LOCK_KEY = os.getpid()
"""


def test_suite_fails_when_the_ledger_lock_is_taken_out(pair, tmp_path):
    with (
        fresh_database(pair.primary.url) as url,
        fleet_on(url, tmp_path / "home", tmp_path, workers=0, prelude=NO_LOCK) as fleet,
    ):
        with Load(fleet) as load:
            wait_until(lambda: load.surprises or len(load.receipts) > 500, "the nodes have raced")
        broken = broken_promises(load)
    print({promise: len(breaches) for promise, breaches in broken.items()})
    assert broken
