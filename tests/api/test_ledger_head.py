import asyncio
from itertools import count
from threading import Event

import pytest

from api.rest import ledger_head
from api.rest.ledger_head import read_head
from domain.refusals import Unavailable


class SlowLedger:
    """Its first look lasts until it is let go. Each look gives its number."""

    def __init__(self, first_fails=False):
        self.store, self._numbers, self._first_fails = self, count(1), first_fails
        self.is_looking, self.let_go = Event(), Event()

    def known_head(self):
        if (number := next(self._numbers)) == 1:
            self.is_looking.set()
            assert self.let_go.wait(30)
            if self._first_fails:
                raise Unavailable("The database is gone.")
        return number


async def arrive(ledger, requests):
    tasks = [asyncio.create_task(read_head(ledger)) for _ in range(requests)]
    await asyncio.to_thread(ledger.is_looking.wait, 30)
    return tasks


@pytest.mark.parametrize("first_fails", [False, True])
def test_requests_share_a_look_but_never_one_that_began_before_they_came(monkeypatch, first_fails):
    async def run():
        ledger = SlowLedger(first_fails)
        tasks = await arrive(ledger, 2) + await arrive(ledger, 2) + await arrive(ledger, 1)
        ledger.let_go.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    monkeypatch.setattr(ledger_head, "PATIENCE_SECONDS", 30)
    seen = ["refused" if isinstance(one, Unavailable) else one for one in asyncio.run(run())]
    assert seen == (["refused"] * 2 if first_fails else [1, 1]) + [2, 2, 2]


def test_a_look_that_hangs_holds_up_only_its_own_requests():
    async def run():
        ledger = SlowLedger()
        [hanging] = await arrive(ledger, 1)
        later = await asyncio.wait_for(read_head(ledger), 20)
        ledger.let_go.set()
        return await hanging, later

    assert asyncio.run(run()) == (1, 2)


def test_a_request_that_is_cancelled_leaves_the_look_to_the_others():
    async def run():
        ledger = SlowLedger()
        gone, staying = await arrive(ledger, 2)
        gone.cancel()
        await asyncio.sleep(0)
        ledger.let_go.set()
        return await staying

    assert asyncio.run(run()) == 1
