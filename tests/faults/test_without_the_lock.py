"""The suite is worth something only if it can fail."""

import pytest

from tests.faults.fleet import PATIENCE_SECONDS, fleet_on, wait_until
from tests.faults.promises import under_load
from tests.faults.races import overlapping, race_for_the_limit

pytestmark = pytest.mark.faults

# Each process takes a lock that no other wants.
NO_LOCK = """
import os
from adapters.ledger import store
assert store.LOCK_KEY
store.LOCK_KEY = os.getpid()
"""


@pytest.fixture(scope="module")
def fleet(pair, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unlocked")
    # A command that gave up waiting would miss the race.
    patient = dict.fromkeys(("LOCK_TIMEOUT", "IDLE_TRANSACTION_TIMEOUT"), PATIENCE_SECONDS)
    with fleet_on(
        pair.primary.url, folder / "home", folder, workers=0, prelude=NO_LOCK, **patient
    ) as started:
        yield started


def test_primary_key_still_keeps_the_limit_but_with_a_server_error(fleet, pair):
    assert race_for_the_limit(fleet, pair.primary.url) == (["approved", "escalated"], [500])


def test_suite_fails_when_the_ledger_lock_is_taken_out(fleet, pair):
    def has_collided():
        # Two commands may deadlock instead, which is an allowed 503.
        with overlapping(fleet, pair.primary.url):
            return load.surprises

    with pytest.raises(AssertionError, match=r"was answered \d{3}"), under_load(fleet) as load:
        wait_until(has_collided, "two commands collide")
