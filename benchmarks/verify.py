"""`audit verify`, against only reading and hashing the same rows.

    python -m benchmarks.verify [--tickets N] [--database-url URL]

The database must be empty. Each ticket has a case of its own, which gives two events and three texts.
"""

import argparse
import tracemalloc
from collections.abc import Callable
from hashlib import sha256
from tempfile import TemporaryDirectory
from time import process_time
from typing import cast

from sqlalchemy import Engine

from adapters.audit.snapshot import snapshot
from adapters.ledger.store import SqlStore
from api.composition import open_ledger
from api.settings import Settings
from application.accounts.matching import account_named
from application.audit.ports import Notary
from application.cases.ticket_intake import take_ticket
from application.ledger.callers import FEEDERS, Caller
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from domain.signals import Topics
from domain.sla.tickets import Ticket

BATCH, ROUNDS = 500, 5


@command(*FEEDERS)
def fill(tx: Transaction, numbers: range) -> Receipt:
    account = account_named(tx, "Harbour Bakeries")
    for number in numbers:
        facts = {"issue": f"Oven {number} loses heat during the night bake", "resolution": "Valve replaced"}
        ticket = Ticket.model_validate(facts | {"ticket_id": number, "opened_at": "2026-05-04T09:00:00Z"})
        take_ticket(tx, account.id, ticket, Topics())
    return Receipt(id=account.id)


def read_and_hash(engine: Engine) -> None:
    with snapshot(engine) as tables:
        head = bytes(32)
        for record, stored in tables.rows("SELECT record, hash FROM events ORDER BY position"):
            head = sha256(head + sha256(record).digest()).digest()
            assert head == stored
        for salt, text in tables.rows("SELECT salt, text FROM vault ORDER BY position, slot"):
            sha256(salt + text.encode()).digest()


def seconds(work: Callable[[], object]) -> float:
    started = process_time()
    work()
    return process_time() - started


def measure(database_url: str, tickets: int = 10_000) -> dict[str, dict[str, float]]:
    """Events for each second of CPU time, in the best round of each."""
    with TemporaryDirectory() as home:
        settings = Settings({"CASELEDGER_HOME": home, "CASELEDGER_DATABASE_URL": database_url})
        with open_ledger(settings) as ledger:
            call, notary = Call(ledger, Caller.operator("benchmark"), quiet=True), ledger.ports[Notary]
            for first in range(0, tickets, BATCH):
                fill(call, range(first, min(first + BATCH, tickets)))
            tracemalloc.start()
            result = notary.verify()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            result.require_ok()
            engine = cast(SqlStore, ledger.store).engine
            rounds = [(seconds(lambda: read_and_hash(engine)), seconds(notary.verify)) for _ in range(ROUNDS)]
    bare, full = map(min, zip(*rounds, strict=True))
    print(f"{result.events:,} events and {result.texts:,} texts; CPU time, best of {ROUNDS}")
    print(f"read and hash  {result.events / bare:>9,.0f} events/s")
    print(f"audit verify   {result.events / full:>9,.0f} events/s")
    print(f"ratio {bare / full:.2f}; the verifier's peak allocation is {peak / 1e6:.1f} MB")
    return {
        "caseledger": {"per_second": round(result.events / full)},
        "floor": {"per_second": round(result.events / bare)},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, default=10_000)
    parser.add_argument("--database-url", default="")
    options = parser.parse_args()
    measure(options.database_url, options.tickets)


if __name__ == "__main__":
    main()
