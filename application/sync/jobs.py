"""Runs each configured sync on its schedule."""

from datetime import datetime, timedelta

from application.jobs import RetryLater, handles
from application.ledger.job_queue import Job
from application.ledger.use_cases import Call
from application.sync.ports import Link, NotionLink, SheetsLink, SourceName, SourceUnavailable
from application.sync.syncing import SyncRequest, sync

# The longest wait after a failure, and how soon a schedule that was switched on is noticed.
_LONGEST_PAUSE = timedelta(minutes=5)


@handles("sync_notion", every=_LONGEST_PAUSE, needs=NotionLink)
def sync_notion(call: Call, _: Job) -> datetime | None:
    return _run(call, "notion", call.ledger.ports[NotionLink])


@handles("sync_sheets", every=_LONGEST_PAUSE, needs=SheetsLink)
def sync_sheets(call: Call, _: Job) -> datetime | None:
    return _run(call, "sheets", call.ledger.ports[SheetsLink])


def _run(call: Call, source: SourceName, link: Link) -> datetime | None:
    if link.every is None:
        return None
    try:
        sync(call, source, SyncRequest())
    except SourceUnavailable as trouble:
        raise RetryLater(trouble.code, trouble.wait) from None
    return call.ledger.clock() + link.every
