"""Makes commands wait for each other, so that they share a commit in a known order."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from unittest.mock import patch

from adapters.ledger import group


def queued(ledger, first, others):
    """`first(then)` calls `then` under the lock, while the others line up. Gives each result or error."""
    holding, all_wait = Event(), Event()
    with patch.object(group, "MOST_SECONDS", 60), ThreadPoolExecutor(len(others) + 1) as pool:
        runs = [pool.submit(first, lambda _: (holding.set(), all_wait.wait(30)))]
        assert holding.wait(30)
        for number, work in enumerate(others, 1):
            runs.append(pool.submit(work))
            while ledger.store._turns.waiting < number and not runs[-1].done():
                time.sleep(0.001)
        all_wait.set()
    return [one.exception() or one.result() for one in runs]
