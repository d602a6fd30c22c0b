from datetime import datetime, timedelta
from uuid import UUID

import structlog

from application.audit.access_log import COUNT_ATTEMPTS, close_tally
from application.audit.ports import Notary
from application.audit.verification import CheckpointSchedule
from application.jobs import handles
from application.ledger.job_queue import Job
from application.ledger.use_cases import Call

log = structlog.get_logger()


@handles("keep_checkpoint", every=timedelta(hours=1))
def keep_checkpoint(call: Call, _: Job) -> datetime | None:
    every, now = call.ledger.ports[CheckpointSchedule].every, call.ledger.clock()
    if every is None:
        return None
    if checkpoint := call.ledger.ports[Notary].keep_checkpoint(now):
        # Logs are usually shipped off the machine, which makes this line a copy kept elsewhere.
        log.info("checkpoint_kept", position=checkpoint.position, note=checkpoint.note)
    return now + every


@handles(COUNT_ATTEMPTS)
def count_refused_attempts(call: Call, job: Job) -> None:
    close_tally(call, UUID(job.key))
