import pytest

from tests.support.receiver import Receiver


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running
