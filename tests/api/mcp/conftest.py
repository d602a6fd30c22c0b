import pytest

from tests.support.assistant import connected
from tests.support.serving import serving


@pytest.fixture
def address(ledger):
    with serving(ledger) as address:
        yield address


@pytest.fixture
def transport():
    return "http"


@pytest.fixture
def assistant(api, address, transport):
    with connected(address, api.agent.token, transport) as assistant:
        yield assistant
