import pytest

from tests.faults.databases import pgbouncer
from tests.faults.fleet import fleet_on
from tests.faults.promises import under_load

pytestmark = pytest.mark.faults


def test_transaction_pooling_keeps_every_promise(pair, tmp_path, rounds):
    with (
        pgbouncer(pair.primary.url, tmp_path) as url,
        fleet_on(url, tmp_path / "home", tmp_path) as fleet,
        under_load(fleet) as load,
    ):
        frozen, other = fleet.apis
        for _ in rounds:
            pair.freeze_holding_the_lock(frozen)
            load.flows(other, commands=3)
            frozen.thaw()
            load.flows()
            pair.primary.restart(crash=True)
            load.flows()
