from datetime import timedelta

from application.jobs.queue import Job
from application.jobs.worker import handles
from application.ledger.use_cases import KEYS_KEPT, Call


@handles("expire_receipts", every=timedelta(hours=1))
def expire_receipts(call: Call, _: Job) -> None:
    with call.ledger.store.housekeeping() as session:
        session.receipts.expire(call.ledger.clock() - KEYS_KEPT)
