from datetime import datetime, timedelta
from itertools import islice

from application.jobs import handles
from application.ledger.job_queue import Job
from application.ledger.use_cases import Call
from application.ledger.work_tables import steps_to_catch_up

_STEPS_AT_ONCE = 3


@handles("keep_work_current", every=timedelta(seconds=30))
def keep_work_current(call: Call, _: Job) -> datetime | None:
    """Spares the next reader the wait after a large import. It stops often, so that a worker can end."""
    steps = sum(1 for _ in islice(steps_to_catch_up(call.ledger), _STEPS_AT_ONCE))
    return call.ledger.clock() if steps == _STEPS_AT_ONCE else None
