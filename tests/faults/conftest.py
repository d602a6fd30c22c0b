import os

import pytest

from tests.faults.databases import Pair, missing
from tests.support.postgres import find_binaries

pytest.register_assert_rewrite("tests.faults.promises")


@pytest.fixture(scope="session")
def rounds():
    """Once is the short form. More rounds strike at more moments."""
    return range(max(1, int(os.environ.get("CASELEDGER_TEST_FAULT_ROUNDS") or 1)))


@pytest.fixture(scope="module")
def pair():
    if not find_binaries():
        missing("PostgreSQL's server programs")
    with Pair() as started:
        yield started
