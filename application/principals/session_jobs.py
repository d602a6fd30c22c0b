from application.jobs.queue import Job
from application.jobs.worker import handles
from application.ledger.use_cases import Call
from application.principals.sessions import FORGET_SECRET


@handles(FORGET_SECRET)
def forget_secret(call: Call, job: Job) -> None:
    with call.ledger.store.housekeeping() as session:
        session.bookmarks.drop(job.key)
