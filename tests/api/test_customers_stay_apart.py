import os
import shutil
from collections import Counter

from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from api.composition import open_ledger
from api.settings import Settings
from tests.support.clients import Api, Clock
from tests.support.customers_machine import CustomersMachine

RUNS = int(os.environ.get("CASELEDGER_TEST_RUNS", 8))


def test_no_marker_strays_an_erasure_takes_only_its_own_and_a_hold_loses_nothing(
    sqlite_template, tmp_path_factory, monkeypatch
):
    def open_api(stack):
        home = tmp_path_factory.mktemp("home")
        shutil.copy(sqlite_template, home)
        monkeypatch.setenv("CASELEDGER_HOME", str(home))
        monkeypatch.delenv("CASELEDGER_DATABASE_URL", raising=False)
        return Api(stack.enter_context(open_ledger(Settings(), Clock())), stack)

    seen = Counter()
    runs = settings(max_examples=RUNS, stateful_step_count=25, phases=[Phase.generate])
    run_state_machine_as_test(lambda: CustomersMachine(open_api, seen), settings=runs)
    assert {"merged", "moved", "erased", "refused"} <= set(+seen), seen
