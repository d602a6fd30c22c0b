from typing import Annotated

from fastapi import Path

from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application.jobs import failures
from application.jobs.failures import FailedJob
from application.ledger.use_cases import Receipt
from projections.paging import Page

routes = Routes("Background work")


@routes.read("/jobs/failed", failures.list_failed_jobs)
def list_failed_jobs(call: Calling, window: Paging) -> Page[FailedJob]:
    """Jobs that gave up after their retries."""
    return failures.list_failed_jobs(call, window)


@routes.write("/jobs/{job_id}/retry", failures.retry_job)
def retry_job(call: Calling, job_id: Annotated[int, Path(ge=1, le=2**53)]) -> Receipt:
    """Queues a failed job again."""
    return failures.retry_job(call, job_id)
