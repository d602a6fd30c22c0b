"""Jobs that gave up, for an admin to look at and try again."""

from pydantic import Field

from application.ledger.callers import ADMINS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, View, command, query
from domain.refusals import NotFound
from projections.paging import Page, Window


class FailedJob(View):
    id: int
    kind: str
    key: str
    attempts: int
    error: str | None = Field(description="A code for the last failure.")


@query(*ADMINS)
def list_failed_jobs(ledger: Reading, window: Window) -> Page[FailedJob]:
    jobs, cursor = ledger.session.jobs.given_up(window)
    return Page(items=[FailedJob.model_validate(job, from_attributes=True) for job in jobs], next=cursor)


@command(*ADMINS)
def retry_job(tx: Transaction, job_id: int) -> Receipt:
    if not tx.session.jobs.revive(job_id, tx.now):
        raise NotFound(f"No job with the id {job_id} has given up.")
    return Receipt(id=tx.by.command_id)
